package replication

import (
	"strconv"
	"strings"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/rdb"
)

// Redis and Valkey pass over a command that they do not know, so an old one would
// lose data and say nothing. A snapshot that it cannot load does stop it. So a
// replica that may be old must first meet each novelty in a snapshot.

// A novelty is a kind of data that not every replica can hold.
type novelty int

const (
	timedHashes novelty = iota
	novelStreams
	noveltyCount
)

func (v novelty) String() string {
	return [...]string{"hash fields with deadlines", "streams with features of Redis 8"}[v]
}

func (v novelty) needs() string { return [...]string{"Redis 8 or Valkey 9", "Redis 8.8"}[v] }

func (v novelty) isIn(ks *keyspace.Keyspace) bool {
	if v == timedHashes {
		return ks.TimedHashes() > 0
	}
	return ks.HasNovelStreams()
}

// abilities is what a replica's handshake tells of the data that it can hold.
type abilities struct {
	redpoll     bool
	valkeyMajor int // 0 unless it states a version
	holds       [noveltyCount]bool
}

func (a *abilities) noteCapa(capa string) {
	const sinceRedis8 = "rdb-channel-repl"
	if a.redpoll = a.redpoll || strings.HasPrefix(capa, "redpoll-"); a.redpoll || capa == sinceRedis8 {
		a.holds = [noveltyCount]bool{timedHashes: true, novelStreams: true}
	}
}

func (a *abilities) noteVersion(version string) {
	const firstTimedValkey = 9
	major, _, _ := strings.Cut(version, ".")
	a.valkeyMajor, _ = strconv.Atoi(major)
	a.holds[timedHashes] = a.holds[timedHashes] || a.valkeyMajor >= firstTimedValkey
}

// dialect allows for Redpoll, which states a version to get Valkey's newest format from Valkey.
func (a *abilities) dialect() rdb.Dialect {
	if a.valkeyMajor > 0 && !a.redpoll {
		return rdb.Valkey
	}
	return rdb.Redis
}

// novelties is where the stream last brought in each novelty.
type novelties struct {
	past [noveltyCount]int64 // the lowest offset that is past it

	// The keyspace, as last seen.
	timedEver    int64
	novelStreams bool
}

// noteNovelties comes between a change to the data and its place in the stream.
func (n *Node) noteNovelties() {
	ks, seen := n.engine.Keyspace, &n.novelties
	if ks.TimedEver() != seen.timedEver {
		n.introduce(timedHashes)
	}
	if ks.HasNovelStreams() && !seen.novelStreams {
		n.introduce(novelStreams)
	}
	seen.timedEver, seen.novelStreams = ks.TimedEver(), ks.HasNovelStreams()
}

func (n *Node) introduce(v novelty) {
	n.novelties.past[v] = n.backlog.end + 1
	for _, r := range n.replicas {
		if !r.holds[v] && !r.silent && r.state != awaitingSnapshot {
			n.drop(r, "there are now "+v.String()+", and only a full sync can show whether it takes them")
		}
	}
}

// mayMissNovelty reports whether a replica could lose data by continuing from an offset.
func (n *Node) mayMissNovelty(r *replica, offset int64) bool {
	n.noteNovelties()
	for v := range noveltyCount {
		if !r.holds[v] && offset < n.novelties.past[v] {
			return true
		}
	}
	return false
}

// trustWithNovelties precedes a stream whose replica has the data as it now is, or fails to load it.
func (n *Node) trustWithNovelties(r *replica) {
	n.noteNovelties()
	for v := range noveltyCount {
		if !r.holds[v] && !r.silent && v.isIn(n.engine.Keyspace) {
			r.holds[v] = true
			n.engine.Logger.Warn("the data holds "+v.String()+", which only "+v.needs()+" can follow", "replica", r.address())
		}
	}
}

// checkFormat refuses a full sync that the replica is known to be unable to load.
func (n *Node) checkFormat(r *replica) error {
	for v := range noveltyCount {
		if r.dialect() == rdb.Valkey && !r.withoutKeys && !r.holds[v] && v.isIn(n.engine.Keyspace) {
			why := "the data holds " + v.String() + ", for which Valkey " + strconv.Itoa(r.valkeyMajor) + " has no format"
			n.engine.Logger.Warn("refused a replica", "replica", r.address(), "why", why)
			return engine.Error("ERR " + why)
		}
	}
	return nil
}
