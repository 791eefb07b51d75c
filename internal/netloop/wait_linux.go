package netloop

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// wait returns the events that are ready, once there are some.
//
// A goroutine that sleeps in a system call keeps its processor until the runtime's
// monitor notices, which can take milliseconds. So while other goroutines have
// work, the loop parks in the runtime's own poller instead. That costs a second
// call for each wake-up, which a lone client would feel.
func (l *loop) wait(events []unix.EpollEvent) (n int, err error) {
	e := l.transport.engine
	if e.LullWanted() {
		if n, err = l.gather(events); n != 0 {
			return n, err
		}
		e.Lull()
	}
	// The runtime's monitor takes the processor from a goroutine whose time slice is 10 ms
	// old, and then wakes every 20 µs for a while. A new slice costs far less.
	if e.Yield(); time.Since(l.sliceBegan) > 4*time.Millisecond {
		l.sliceBegan = time.Now()
		runtime.Gosched()
	}
	timeout := l.timeoutMillis()
	if timeout < 0 && e.HasBackground() && l.parker.open(l.epoll) {
		return l.parker.park(l.epoll, events, e.IsComputing())
	}
	if l.parker.rest(); timeout < 0 {
		if n, err = l.lingerer.linger(l.epoll, events); n != 0 {
			return n, err
		}
	}
	return unix.EpollWait(l.epoll, events, timeout)
}

func (l *loop) timeoutMillis() int {
	switch {
	case l.lane.Pending():
		return 0
	case !l.acceptor.retrying():
		return -1
	case l.acceptor.crowded:
		return int(crowdedRetry.Milliseconds())
	}
	return int(acceptRetry.Milliseconds())
}
