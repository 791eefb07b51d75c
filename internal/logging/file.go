package logging

import (
	"os"
	"sync"
)

// A File is a log file that may be renamed, removed or emptied at any time, as
// logrotate does. The next line starts a new one, with no need of a signal.
type File struct {
	path   string
	opened func(*os.File)

	mu   sync.Mutex
	file *os.File
	info os.FileInfo
}

// OpenFile opens a file for appending. opened is told of each file that takes that name.
func OpenFile(path string, opened func(*os.File)) (*File, error) {
	f := &File{path: path, opened: opened}
	return f, f.open()
}

func (f *File) open() error {
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	if f.file != nil {
		_ = f.file.Close() // Nothing is buffered.
	}
	f.file = file
	f.opened(file)
	f.info, err = file.Stat()
	return err
}

func (f *File) Write(line []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if info, err := os.Stat(f.path); err != nil || !os.SameFile(info, f.info) {
		_ = f.open() // Out of descriptors, say: the old file is better than none.
	}
	return f.file.Write(line)
}

// Close must follow the last Write.
func (f *File) Close() error { return f.file.Close() }
