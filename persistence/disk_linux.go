package persistence

import (
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

type osFile struct{ *os.File }

// Sync leaves out the file's times, which can cost a write of their own.
func (f osFile) Sync() error {
	if err := unix.Fdatasync(int(f.Fd())); err != nil {
		return &fs.PathError{Op: "sync", Path: f.Name(), Err: err}
	}
	return nil
}
