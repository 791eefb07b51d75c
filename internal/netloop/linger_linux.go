package netloop

import (
	"time"

	"golang.org/x/sys/unix"
)

// A lingerer polls for a moment before its loop sleeps. Waking a thread takes longer
// than serving a request, and the client that sends pays part of that.
type lingerer struct {
	// After polling in vain it sits out some waits, twice as many each time.
	penalty, sittingOut int
}

func (g *lingerer) linger(epoll int, events []unix.EpollEvent) (n int, err error) {
	const (
		// About what sleeping and waking cost, so polling in vain no more than doubles that.
		longest    = 20 * time.Microsecond
		maxPenalty = 64
	)
	if g.sittingOut > 0 {
		g.sittingOut--
		return 0, nil
	}
	if n, err = pollNow(epoll, events); n != 0 {
		return n, err
	}
	if n, err = pollFor(epoll, events, longest); n != 0 {
		g.penalty /= 2
	} else {
		g.sittingOut, g.penalty = g.penalty, min(2*g.penalty+1, maxPenalty)
	}
	return n, err
}

func pollFor(epoll int, events []unix.EpollEvent, longest time.Duration) (n int, err error) {
	for start := time.Now(); n == 0 && time.Since(start) < longest; {
		n, err = pollNow(epoll, events)
	}
	return n, err
}
