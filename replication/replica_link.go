package replication

import (
	"context"
	"errors"
	"time"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
)

// The states of a link, as ROLE names them.
const (
	linkWaiting    = "connect"
	linkConnecting = "connecting"
	linkGreeting   = "handshake"
	linkSyncing    = "sync"
	linkUp         = "connected"
)

// A link follows one master, and connects again whenever the connection breaks.
type link struct {
	node   *Node
	master config.Address
	cancel context.CancelFunc
	done   chan struct{}

	// The engine's lock guards these.
	ordered   bool // by REPLICAOF or the like, and so it takes whatever this master holds, until it is up
	state     string
	client    *engine.Client // while it is up
	heard     time.Time
	downSince time.Time // zero if it was never up
	problem   string
	received  struct{ done, total int64 }
}

func (l *link) isUp() bool { return l != nil && l.state == linkUp }

func (n *Node) newLink(master config.Address, ordered bool) *link {
	ctx, cancel := context.WithCancel(context.Background())
	l := &link{node: n, master: master, ordered: ordered, cancel: cancel, done: make(chan struct{}), state: linkWaiting}
	previous := n.lastLinkDone
	n.lastLinkDone = l.done
	n.running.Go(func() {
		defer close(l.done)
		if previous != nil {
			<-previous
		}
		l.run(ctx)
	})
	return l
}

// stopFollowing ends the link. Nothing from its master is applied after.
func (n *Node) stopFollowing() {
	if l := n.link; l != nil {
		if l.cancel(); l.client != nil {
			l.client.Kill()
		}
		n.link = nil
	}
}

// A refusal is a failure that trying again soon would only repeat, at some cost.
type refusal struct{ error }

func (l *link) run(ctx context.Context) {
	const firstPause, usualPause, longestPause = 10 * time.Millisecond, time.Second, time.Minute
	n := l.node
	for pause := firstPause; ; {
		err := l.connect(ctx)
		limit := usualPause
		n.engine.Do(func() {
			if ctx.Err() != nil {
				return
			}
			if errors.As(err, &refusal{}) {
				limit, pause = longestPause, max(pause, usualPause/2)
			} else if l.isUp() {
				pause = firstPause
			}
			if l.isUp() {
				l.downSince = n.engine.Now()
			}
			if err.Error() != l.problem {
				n.engine.Logger.Warn("the link to the master is down", "master", l.master.String(), "error", err)
			}
			l.state, l.client, l.problem = linkWaiting, nil, err.Error()
			n.Reconfigure()
			n.abortFailover("the replica could not be reached, or refused")
		})
		pause = min(2*pause, limit)
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

// update calls f with the lock held, unless the link has been stopped.
func (l *link) update(ctx context.Context, f func()) (err error) {
	l.node.engine.Do(func() {
		if err = ctx.Err(); err == nil {
			f()
		}
	})
	return err
}
