package persistence

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// A Disk is all that the package asks of a file system, so that a test can fail
// any step or cut the power. Nothing written to a file survives that until the
// file is synced, and no change to a directory until the directory is.
type Disk interface {
	// Open opens a file for reading, and Create an empty one for writing.
	// Edit opens one that exists for writing.
	Open(path string) (File, error)
	Create(path string) (File, error)
	Edit(path string) (File, error)
	Stat(path string) (fs.FileInfo, error)
	List(dir string) ([]string, error)
	Rename(from, to string) error
	Remove(path string) error
	Mkdir(path string) error
	SyncDir(dir string) error
	// Lock keeps other servers out of a directory until the result is closed.
	Lock(dir string) (io.Closer, error)
}

// A File is an open file. Sync may run beside WriteAt.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Truncate(size int64) error
	Sync() error
	// StartSync has the disk begin on what is written, and promises nothing.
	StartSync()
}

// OS is the real disk.
type OS struct{}

// The files hold all the data, so only their owner and group may read them.
const (
	fileMode = 0o640
	dirMode  = 0o750
)

func (OS) open(path string, flags int) (File, error) {
	f, err := os.OpenFile(path, flags, fileMode)
	if err != nil {
		return nil, err
	}
	return &osFile{File: f}, nil
}

// Open implements Disk.
func (d OS) Open(path string) (File, error) { return d.open(path, os.O_RDONLY) }

// Create implements Disk.
func (d OS) Create(path string) (File, error) { return d.open(path, os.O_RDWR|os.O_CREATE|os.O_TRUNC) }

// Edit implements Disk.
func (d OS) Edit(path string) (File, error) { return d.open(path, os.O_RDWR) }

// Stat implements Disk.
func (OS) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }

// List implements Disk.
func (OS) List(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

// Rename implements Disk.
func (OS) Rename(from, to string) error {
	uncache(to)
	defer borrowProcessor()()
	return os.Rename(from, to)
}

// Remove implements Disk.
func (OS) Remove(path string) error {
	uncache(path)
	defer borrowProcessor()()
	return os.Remove(path)
}

// Mkdir implements Disk.
func (OS) Mkdir(path string) error { return os.Mkdir(path, dirMode) }

// SyncDir implements Disk.
func (OS) SyncDir(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer borrowProcessor()()
	return errors.Join(f.Sync(), f.Close())
}

// Lock implements Disk. The lock is on the directory itself, so a crash leaves nothing behind.
func (OS) Lock(dir string) (io.Closer, error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err = unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		err = fmt.Errorf("another server is using the directory %s", dir)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return unlocker{f}, nil
}

type unlocker struct{ dir *os.File }

// Close unlocks first, since a child that is being started shares the descriptor.
func (u unlocker) Close() error {
	return errors.Join(unix.Flock(int(u.dir.Fd()), unix.LOCK_UN), u.dir.Close())
}
