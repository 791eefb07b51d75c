package replication

import (
	"strconv"
	"strings"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/rdb"
)

// Redis and Valkey pass over a command that they do not know, so an old one would
// lose field deadlines and say nothing. A snapshot that it cannot load does stop it.
// So a replica that may be old must meet its first deadline in a snapshot.

// abilities is what a replica's handshake tells of the data that it can hold.
type abilities struct {
	redpoll     bool
	valkeyMajor int // 0 unless it states a version
	// holdsTimed is set once it is known to take field deadlines.
	holdsTimed bool
}

func (a *abilities) noteCapa(capa string) {
	const sinceRedis8 = "rdb-channel-repl"
	a.redpoll = a.redpoll || strings.HasPrefix(capa, "redpoll-")
	a.holdsTimed = a.holdsTimed || a.redpoll || capa == sinceRedis8
}

func (a *abilities) noteVersion(version string) {
	major, _, _ := strings.Cut(version, ".")
	a.valkeyMajor, _ = strconv.Atoi(major)
	a.holdsTimed = a.holdsTimed || a.valkeyMajor >= rdb.FirstTimedValkey
}

// dialect allows for Redpoll, which states a version to get Valkey's newest format from Valkey.
func (a *abilities) dialect() rdb.Dialect {
	if a.valkeyMajor > 0 && !a.redpoll {
		return rdb.Valkey
	}
	return rdb.Redis
}

// timedMark is where the stream last gave a hash its first field deadline.
type timedMark struct {
	seen int64 // of keyspace.Keyspace.TimedEver
	past int64 // the lowest offset that is past it
}

// noteTimed comes between a change to the data and its place in the stream.
func (n *Node) noteTimed() {
	if ever := n.engine.Keyspace.TimedEver(); ever != n.timed.seen {
		n.timed = timedMark{ever, n.backlog.end + 1}
		for _, r := range n.replicas {
			if !r.holdsTimed && !r.silent && r.state != awaitingSnapshot {
				n.drop(r, "hash fields now have deadlines, and only a full sync can show whether it takes them")
			}
		}
	}
}

// mayMissTimed reports whether a replica could lose a deadline by continuing from an offset.
func (n *Node) mayMissTimed(r *replica, offset int64) bool {
	n.noteTimed()
	return !r.holdsTimed && offset < n.timed.past
}

// trustWithTimed follows the start of a stream whose replica has the data as it now is, or fails to load it.
func (n *Node) trustWithTimed(r *replica) {
	if n.noteTimed(); !r.holdsTimed && !r.silent && n.engine.Keyspace.TimedHashes() > 0 {
		r.holdsTimed = true
		n.engine.Logger.Warn("hash fields have deadlines, which this replica cannot follow unless it is Redis 8 or Valkey 9", "replica", r.address())
	}
}

// checkFormat refuses a full sync that the replica is known to be unable to load.
func (n *Node) checkFormat(r *replica) error {
	if r.dialect() != rdb.Valkey || r.withoutKeys {
		return nil
	}
	what := rdb.BeyondValkey(n.engine.Keyspace.Outline(), r.valkeyMajor)
	if what == "" {
		return nil
	}
	why := "the data holds " + what + ", for which Valkey " + strconv.Itoa(r.valkeyMajor) + " has no format"
	n.engine.Logger.Warn("refused a replica", "replica", r.address(), "why", why)
	return engine.Error("ERR " + why)
}
