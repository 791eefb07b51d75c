package persistence

import (
	"io/fs"
	"os"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

type osFile struct {
	*os.File
	lastSync time.Time // when it began
}

// Sync leaves out the file's times, which can cost a write of their own.
//
// On one core, the runtime takes about as long to pass the processor to another
// thread and back as a fast disk takes to sync. So while syncs follow each other
// that quickly, the caller keeps the processor. One slow sync ends that.
func (f *osFile) Sync() error {
	const quick, seldom = 2 * time.Millisecond, 500 * time.Millisecond
	call, now := unix.Syscall, time.Now()
	if since := now.Sub(f.lastSync); since < quick && runtime.GOMAXPROCS(0) == 1 {
		call = unix.RawSyscall
	} else if since > seldom {
		defer borrowProcessor()() // Much may have been written since.
	}
	f.lastSync = now
	if _, _, errno := call(unix.SYS_FDATASYNC, f.Fd(), 0, 0); errno != 0 {
		return &fs.PathError{Op: "sync", Path: f.Name(), Err: errno}
	}
	return nil
}

// StartSync leaves any error for Sync to meet.
func (f *osFile) StartSync() { _ = unix.SyncFileRange(int(f.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE) }

// uncache drops a file's cached pages a few at a time. Unlinking it would do that in
// one long call, during which a server on one core answers no one. It is only advice.
func uncache(path string) {
	const stepBytes = 2 << 20
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return
	}
	f, err := os.Open(path)
	if err != nil {
		return
	}
	defer func() { _ = f.Close() }()
	for at := info.Size(); at > stepBytes; at -= stepBytes {
		_ = unix.Fadvise(int(f.Fd()), at&^(stepBytes-1), 0, unix.FADV_DONTNEED)
		runtime.Gosched()
	}
}
