package replication

import (
	"slices"
	"strings"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
)

// A failover pauses writes until a replica has them all, and then follows that
// replica, asking it in the handshake to take over.
type failover struct {
	target   config.Address
	targeted bool // or else it goes to whichever is first
	force    bool
	deadline int64
}

func parseFailover(c *engine.Call) (f failover, err error) {
	for i := 1; i < len(c.Args) && err == nil; i++ {
		var n int64
		switch {
		case c.Is(i, "timeout") && i+1 < len(c.Args) && f.deadline == 0:
			i++
			if n, err = c.Int(i); err == nil && n <= 0 {
				err = engine.Error("ERR FAILOVER timeout must be greater than 0")
			} else if err == nil {
				f.deadline, err = c.Deadline(i)
			}
		case c.Is(i, "to") && i+2 < len(c.Args) && !f.targeted:
			n, err = c.Int(i + 2)
			f.target, f.targeted, i = config.Address{Host: string(c.Args[i+1]), Port: int(n)}, true, i+2
		case c.Is(i, "force") && !f.force:
			f.force = true
		default:
			err = engine.ErrSyntax
		}
	}
	return f, err
}

func (f *failover) accepts(r *replica) bool {
	return !f.targeted || strings.EqualFold(r.host, f.target.Host) && r.port == f.target.Port
}

func (n *Node) failoverCommand(c *engine.Call) error {
	c.Reply.OK()
	if len(c.Args) == 2 && c.Is(1, "abort") {
		if n.failover == nil {
			return engine.Error("ERR No failover in progress.")
		}
		n.abortFailover("a client asked")
		return nil
	}
	f, err := parseFailover(c)
	target := slices.IndexFunc(n.replicas, f.accepts)
	switch {
	case err != nil:
		return err
	case n.failover != nil:
		return engine.Error("ERR FAILOVER already in progress.")
	case !n.leading:
		return engine.Error("ERR FAILOVER is not valid when server is a replica.")
	case len(n.replicas) == 0:
		return engine.Error("ERR FAILOVER requires connected replicas.")
	case f.force && (f.deadline == 0 || !f.targeted):
		return engine.Error("ERR FAILOVER with force option requires both a timeout and target HOST and IP.")
	case target < 0:
		return engine.Error("ERR FAILOVER target HOST and PORT is not a replica.")
	case f.targeted && n.replicas[target].state != online:
		return engine.Error("ERR FAILOVER target replica is not online.")
	}
	n.failover = &f
	n.engine.PauseWrites(engine.ReasonRole, true)
	n.engine.Logger.Info("pausing writes for a failover")
	return nil
}

func (n *Node) advanceFailover() {
	f := n.failover
	if f == nil || !n.leading {
		return
	}
	// Asking would add to the stream, so a replica that is not prompt acknowledges in its own time.
	ready := slices.IndexFunc(n.replicas, func(r *replica) bool { return f.accepts(r) && r.state == online && r.acked == n.backlog.end })
	switch expired := f.deadline != 0 && f.deadline <= n.engine.Keyspace.Now(); {
	// Replies that other replicas still hold back would be lost with their connections.
	case ready >= 0 && !slices.ContainsFunc(n.replicas, func(r *replica) bool { return r.gating && r.position < n.engine.Position() }):
		n.follow(config.Address{Host: n.replicas[ready].host, Port: n.replicas[ready].port}, true)
	case expired && f.force:
		n.follow(f.target, true)
	case expired:
		n.abortFailover("no replica caught up in time")
	}
}

func (n *Node) endFailover() {
	n.failover = nil
	n.engine.PauseWrites(engine.ReasonRole, false)
}

func (n *Node) abortFailover(why string) {
	if n.failover != nil {
		n.engine.Logger.Warn("the failover is called off", "why", why)
		n.lead()
		n.endFailover()
	}
}
