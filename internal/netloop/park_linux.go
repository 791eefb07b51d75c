package netloop

import (
	"cmp"
	"errors"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A parker waits for a loop's events in the runtime's poller. It is there only while in
// use, since otherwise each event would also wake a thread of the runtime's for nothing.
type parker struct {
	file     *os.File // a second descriptor of the loop's epoll, or nil
	raw      syscall.RawConn
	deadline time.Time
	unused   int // waits in a row
}

// open reports false if there is no descriptor to spare.
func (p *parker) open(epoll int) bool {
	if p.unused = 0; p.file != nil {
		return true
	}
	fd, err := unix.FcntlInt(uintptr(epoll), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return false
	}
	p.file = os.NewFile(uintptr(fd), "epoll")
	if p.raw, err = p.file.SyscallConn(); err != nil {
		p.close()
	}
	return err == nil
}

// rest counts a wait that did without the parker.
func (p *parker) rest() {
	const keptFor = 256
	if p.unused++; p.unused == keptFor {
		p.close()
	}
}

func (p *parker) close() {
	if p.file != nil {
		_ = p.file.Close() // The descriptor is gone either way.
	}
	*p = parker{}
}

func (p *parker) park(epoll int, events []unix.EpollEvent, computing bool) (n int, err error) {
	// The runtime looks at its poller only every 10 ms while a goroutine is ready to run, but at timers always.
	const lookEvery = 200 * time.Microsecond
	var deadline time.Time
	if computing {
		deadline = time.Now().Add(lookEvery)
	}
	if !deadline.Equal(p.deadline) {
		if err := p.file.SetReadDeadline(deadline); err != nil {
			return 0, err
		}
		p.deadline = deadline
	}
	parkErr := p.raw.Read(func(uintptr) bool {
		n, err = pollNow(epoll, events)
		return n != 0
	})
	if errors.Is(parkErr, os.ErrDeadlineExceeded) {
		return pollNow(epoll, events)
	}
	return n, cmp.Or(parkErr, err)
}
