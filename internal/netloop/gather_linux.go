package netloop

import (
	"time"

	"golang.org/x/sys/unix"
)

// gathering is the time from a write until the lull at which its sync starts.
type gathering struct {
	since time.Time // zero between two
	// Connections that were read in this one, and in the one before.
	joined, joinedBefore int
}

// gather returns events that may bring more writes for the coming sync, or none if it should start.
func (l *loop) gather(events []unix.EpollEvent) (n int, err error) {
	const (
		longest = 2 * time.Millisecond
		// Clients that were answered a moment ago are about to write again. Were they to miss
		// this sync, the crowd would split into two that take turns, and pay for twice the syncs.
		crowd    = 4
		patience = 40 * time.Microsecond
	)
	g, now := &l.gathering, time.Now()
	if g.since.IsZero() {
		g.since = now
	}
	if l.lane.Wrote() && now.Sub(g.since) < longest {
		if n, err = pollNow(l.epoll, events); n == 0 && max(g.joined, g.joinedBefore) >= crowd {
			n, err = pollFor(l.epoll, events, patience)
		}
	}
	if g.joined += n; n == 0 {
		*g = gathering{joinedBefore: g.joined}
	}
	return n, err
}
