package replication

import (
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
)

// start takes up the configured role, once the data is loaded.
func (n *Node) start() {
	if master := n.engine.Config().Master; master.Host != "" {
		// A server that was this master's replica before is on its guard; one that was a master is ordered to follow.
		n.follow(master, n.ownWrites)
	} else {
		n.lead()
	}
}

// lead makes the server a master. A replica may be ahead of what a crash left on
// this disk, so even a restarted master takes a new id.
func (n *Node) lead() {
	if n.leading {
		return
	}
	n.stopFollowing()
	if n.leading, n.ownWrites, n.refusedEmpty, n.steps.counting = true, true, false, false; n.streaming {
		n.renameStream(engine.NewID())
		n.engine.SetStream(n.streamEffects)
	}
	n.setMaster(config.Address{})
}

// follow makes the server a replica. If it is ordered to, it takes whatever the master holds.
func (n *Node) follow(master config.Address, ordered bool) {
	e := n.engine
	if n.leading {
		e.SetStream(nil)
		e.Abandon(engine.GateReplicas)
		e.DisconnectBlocked(engine.Error("UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)"))
	}
	n.stopFollowing()
	n.leading, n.link = false, n.newLink(master, ordered)
	n.setMaster(master)
	e.Logger.Info("following a master", "master", master.String())
}

func (n *Node) setMaster(master config.Address) {
	cfg := n.engine.Config().Clone()
	cfg.Master = master
	n.engine.SetConfig(cfg)
	n.Reconfigure()
}

// Reconfigure follows a change of settings or of role.
func (n *Node) Reconfigure() {
	e, cfg := n.engine, n.engine.Config()
	follower := cfg.Master.Host != ""
	e.SetFollower(follower, follower && !cfg.ServeStale && !n.link.isUp())
	var refusal error
	if follower && cfg.ReadOnly {
		refusal = engine.Error("READONLY You can't write against a read only replica.")
	}
	e.RefuseWrites(engine.ReasonRole, refusal)
	n.checkHealthy()
	n.updateGate()
	n.resumeWaiters()
}
