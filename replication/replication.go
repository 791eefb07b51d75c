// Package replication feeds replicas and follows a master, by Redis's PSYNC
// protocol, so that Redis, Valkey and Sentinel can be on either side.
//
// The stream is a sequence of bytes named by an id, and an offset counts them. A
// master makes it from the engine's effects. A replica passes its master's on unchanged.
//
// Invariant: whenever the engine's lock is free, the data is exactly what the
// stream gives up to the offset.
//
// The files named master_* feed replicas, and those named replica_* follow a master.
// A replica that has replicas of its own uses both.
package replication

import (
	"sync"
	"time"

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

// Close drops all links and waits for their goroutines. It takes the lock.
func (n *Node) Close() {
	n.engine.Do(func() {
		n.closed = true
		n.stopFollowing()
		n.dropReplicas()
	})
	n.running.Wait()
}

func (n *Node) tick() {
	n.tendReplicas()
	n.checkSteps()
	n.checkHealthy()
	n.advanceFailover()
}

func (n *Node) timeout() time.Duration {
	return time.Duration(n.engine.Config().TimeoutSeconds) * time.Second
}
