// Package wholefile rewrites the small files that operators also edit.
package wholefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Replace writes a file whole or not at all. It keeps a link to it, its mode, and as far as
// the process may, its owner and group. A file that is new can be read only by its owner.
func Replace(path string, contents []byte) error {
	mode := fs.FileMode(0o600)
	var owner *syscall.Stat_t
	if info, err := os.Stat(path); err == nil {
		owner, _ = info.Sys().(*syscall.Stat_t)
		if mode = info.Mode(); !mode.IsRegular() {
			return &fs.PathError{Op: "replace", Path: path, Err: errors.New("not a regular file")}
		}
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// If a crash leaves it behind, "include *.conf" must not match it.
	temp, err := os.CreateTemp(filepath.Dir(path), ".temp-*")
	if err != nil {
		return err
	}
	if owner != nil && temp.Chown(int(owner.Uid), int(owner.Gid)) != nil {
		_ = temp.Chown(-1, int(owner.Gid)) // Only root can give a file away.
	}
	_, err = temp.Write(contents)
	if err = errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	// The rename is durable only once the directory is synced.
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
