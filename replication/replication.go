// Package replication feeds replicas and follows a master, by Redis's PSYNC
// protocol, so that Redis, Valkey and Sentinel can be on either side.
//
// The stream is a sequence of bytes named by an id, and an offset counts them. A
// master makes it from the engine's effects. A replica passes its master's on unchanged.
//
// Invariant: whenever the engine's lock is free, the data is exactly what the
// stream gives up to the offset.
package replication

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/persistence"
)

// A Node is one server's part in replication. The engine's lock guards it, and
// its exported methods say if they take that themselves.
type Node struct {
	engine  *engine.Engine
	store   *persistence.Manager
	running sync.WaitGroup
	closed  bool

	// history is shared by all servers whose data descends from one empty start.
	history string
	id      string
	// The stream went by formerID up to formerEnd, an offset.
	formerID  string
	formerEnd int64
	backlog   backlog
	streaming bool // the backlog is kept, and so the offset means something
	streamDB  int  // which a master's stream has selected
	// ownWrites is set while the data may hold changes that no master has.
	ownWrites bool

	// As a master.
	leading    bool
	replicas   []*replica
	handshakes map[*engine.Client]*replica
	steps      steps
	waiters    []waiter
	lastPing   time.Time
	largest    struct{ size, end int64 } // of the commands that a replica has yet to read
	aloneSince time.Time
	novelties  novelties
	failover   *failover
	stats      struct{ full, partial, refused int64 }

	// As a replica.
	link *link
	// refusedEmpty is set once the master has been seen to come back empty, until the next REPLICAOF.
	refusedEmpty bool
	lastLinkDone chan struct{}
}

// New registers the commands of replication with an engine. It comes before the store's Recover.
func New(e *engine.Engine, store *persistence.Manager) *Node {
	n := &Node{engine: e, store: store, id: engine.NewID(), history: store.History(), ownWrites: true, handshakes: map[*engine.Client]*replica{}}
	store.Replication = persistence.Replication{Mark: n.mark, Restore: n.restore, Ready: n.start, Synced: n.resumeWaiters}
	n.registerCommands()
	e.OnTick(n.tick)
	e.OnReset(n.forget)
	return n
}

// start takes up the configured role, once the data is loaded.
func (n *Node) start() {
	if master := n.engine.Config().Master; master.Host != "" {
		// A server that was this master's replica before is on its guard; one that was a master is told to follow.
		n.follow(master, n.ownWrites)
	} else {
		n.lead()
	}
}

// Close drops all links and waits for their goroutines. It takes the lock.
func (n *Node) Close() {
	n.engine.Do(func() {
		n.closed = true
		n.stopFollowing()
		n.dropReplicas()
	})
	n.running.Wait()
}

// mark is where the data stands in replication, for the store to keep with it.
func (n *Node) mark() string {
	if !n.streaming && n.history == n.store.History() {
		return ""
	}
	id := ""
	if n.streaming {
		id = n.id
	}
	return fmt.Sprintf("%s,%s,%d,%d,%d,%d", n.history, id, n.backlog.end, n.streamDB, digit(n.ownWrites), digit(n.refusedEmpty))
}

func (n *Node) restore(mark string) {
	n.history = n.store.History()
	fields := strings.Split(mark, ",")
	if len(fields) < 6 {
		return
	}
	offset, _ := strconv.ParseInt(fields[2], 10, 64)
	db, _ := strconv.Atoi(fields[3])
	n.history, n.ownWrites, n.refusedEmpty = fields[0], fields[4] == "1", fields[5] == "1"
	if fields[1] != "" && db < n.engine.Keyspace.Databases() {
		n.id, n.streamDB = fields[1], db
		n.startStream(offset)
	}
}

func (n *Node) startStream(offset int64) {
	n.streaming, n.backlog, n.aloneSince = true, backlog{start: offset, end: offset}, n.engine.Now()
	n.steps.marks, n.lastPing, n.novelties.past = nil, n.engine.Now(), [noveltyCount]int64{}
}

// renameStream goes on under a new id. Those who knew the old one may still join up to here.
func (n *Node) renameStream(id string) {
	n.formerID, n.formerEnd, n.id = n.id, n.backlog.end, id
	n.dropReplicas() // so that they learn it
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
		n.engine.SetStream(n.addUnit)
	}
	n.setMaster(config.Address{})
}

// follow makes the server a replica. If it is told to, it takes whatever the master holds.
func (n *Node) follow(master config.Address, told bool) {
	e := n.engine
	if n.leading {
		e.SetStream(nil)
		e.Abandon(engine.GateReplicas)
		e.DisconnectBlocked(engine.Error("UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)"))
	}
	n.stopFollowing()
	n.leading, n.link = false, n.newLink(master, told)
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

func (n *Node) tick() {
	n.tendReplicas()
	n.checkSteps()
	n.checkHealthy()
	n.advanceFailover()
}
