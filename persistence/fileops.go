package persistence

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
)

// exists reports whether there is a file at a path, and if so describes it.
func exists(disk Disk, path string) (fs.FileInfo, bool, error) {
	info, err := disk.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	return info, err == nil, err
}

// writeFile creates a file from a reader and syncs it.
func writeFile(disk Disk, path string, contents io.Reader) error {
	f, err := disk.Create(path)
	if err != nil {
		return err
	}
	if _, err = io.Copy(io.NewOffsetWriter(f, 0), contents); err == nil {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}

// publish gives a synced file its name. The rename is durable only once the
// directory is synced; until then a power cut could bring back what it replaced.
func publish(disk Disk, from, to string) error {
	if err := disk.Rename(from, to); err != nil {
		return err
	}
	return disk.SyncDir(filepath.Dir(to))
}

// withFile opens a file for reading while use runs.
func withFile(disk Disk, path string, use func(*io.SectionReader) error) error {
	info, err := disk.Stat(path)
	if err != nil {
		return err
	}
	f, err := disk.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(use(io.NewSectionReader(f, 0, info.Size())), f.Close())
}

// unusedName returns the first of path.suffix-1, path.suffix-2 and so on that is free.
func unusedName(disk Disk, path, suffix string) (string, error) {
	for n := 1; ; n++ {
		name := fmt.Sprintf("%s.%s-%d", path, suffix, n)
		if _, found, err := exists(disk, name); !found {
			return name, err
		}
	}
}

// setAside renames a file or a directory that is no longer to be used, and returns its new path.
func setAside(disk Disk, path, suffix string) (kept string, err error) {
	if kept, err = unusedName(disk, path, suffix); err != nil {
		return "", err
	}
	return kept, publish(disk, path, kept)
}

// cutFile shortens a file, having saved what it cuts beside it. It returns where.
func cutFile(disk Disk, path string, size int64) (kept string, err error) {
	if kept, err = unusedName(disk, path, "cut"); err != nil {
		return "", err
	}
	err = withFile(disk, path, func(r *io.SectionReader) error {
		return writeFile(disk, kept, io.NewSectionReader(r, size, r.Size()-size))
	})
	if err == nil {
		err = disk.SyncDir(filepath.Dir(path))
	}
	if err != nil {
		_ = disk.Remove(kept) // It is of no use half written.
		return "", err
	}
	f, err := disk.Edit(path)
	if err != nil {
		return "", err
	}
	return kept, errors.Join(f.Truncate(size), f.Sync(), f.Close())
}

func tempPath(path string) string {
	return filepath.Join(filepath.Dir(path), tempPrefix+filepath.Base(path))
}
