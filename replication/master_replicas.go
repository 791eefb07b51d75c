package replication

import (
	"slices"
	"time"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/resp"
)

type replicaState int

const (
	greeting replicaState = iota
	awaitingSnapshot
	receivingSnapshot
	online
)

// A replica is a connection that this server feeds.
type replica struct {
	client *engine.Client
	state  replicaState

	// From its handshake.
	host                         string
	port                         int
	knowsIDs, promotable, prompt bool // prompt is set if it acknowledges each batch unasked
	silent                       bool // it came by SYNC, and never acknowledges
	snapshotOnly, withoutKeys    bool
	withoutLibraries             bool
	abilities

	// sent is the offset of the next byte that it needs from the backlog.
	sent     int64
	transfer *transfer // until it reads from the backlog

	heard           time.Time
	acked           int64
	position        int64 // of the last change that it has applied
	durablePosition int64 // and that it has synced to its AOF
	overSoftSince   time.Time
	step
}

// pumpBytes is how much of the backlog a replica's connection takes at a time.
const pumpBytes = 512 << 10

// attach turns a client into a replica. It reads no replies from then on.
func (n *Node) attach(r *replica) {
	delete(n.handshakes, r.client)
	n.replicas, r.heard = append(n.replicas, r), n.engine.Now()
	r.position, r.durablePosition = -1, -1
	r.client.Role = engine.RoleReplica
	r.client.SetReplyMode(engine.ReplyOff)
	r.client.Source = func(out *resp.Buffer) bool {
		if r.transfer != nil {
			r.transfer.pump(out)
			return false
		}
		if n.engine.Config().SyncReplicas > 0 && !r.prompt && r.position < n.engine.Position() {
			n.solicit()
		}
		r.sent = n.backlog.read(r.sent, pumpBytes, out.Append)
		n.steps.frozen = max(n.steps.frozen, r.sent)
		return r.sent < n.backlog.end
	}
}

// forget follows the end of any client.
func (n *Node) forget(c *engine.Client) {
	delete(n.handshakes, c)
	if i := slices.IndexFunc(n.replicas, func(r *replica) bool { return r.client == c }); i >= 0 {
		n.drop(n.replicas[i], "it disconnected")
	}
}

func (n *Node) drop(r *replica, why string) {
	n.engine.Logger.Info("lost a replica", "replica", r.address(), "why", why)
	// A new slice, since callers may be walking the old one.
	n.replicas = slices.DeleteFunc(slices.Clone(n.replicas), func(other *replica) bool { return other == r })
	if r.transfer != nil {
		r.transfer.cancel()
	}
	r.client.Source, n.aloneSince = nil, n.engine.Now()
	r.client.Kill()
	if !n.closed { // Otherwise what is held stays so.
		n.updateGate()
	}
}

func (n *Node) dropReplicas() {
	for _, r := range n.replicas {
		n.drop(r, "the stream has changed or ended")
	}
}

// checkLag drops a replica that is past its buffer limit. The largest command does
// not count, or one that is larger than the limit could never be sent.
func (n *Node) checkLag(r *replica) {
	if r.state == awaitingSnapshot {
		return
	}
	cfg, now := n.engine.Config(), n.engine.Now()
	lag, limit := n.backlog.end-r.sent, cfg.OutputLimits.Replica
	if r.transfer != nil {
		if lag > n.spillBytes() {
			r.transfer.nudge()
		}
		return
	}
	if lag -= min(n.largest.size, max(n.largest.end-r.sent, 0)); limit.SoftBytes == 0 || lag < limit.SoftBytes {
		r.overSoftSince = now
	}
	// What the backlog keeps anyway costs nothing.
	if limit.HardBytes > 0 && lag > max(limit.HardBytes, cfg.BacklogBytes) || now.Sub(r.overSoftSince).Seconds() > float64(limit.SoftSeconds) {
		n.engine.Stats.OutputLimitDrops++
		n.drop(r, "it is past its output buffer limit")
	}
}

// solicit asks every replica to acknowledge now.
func (n *Node) solicit() {
	if n.leading && len(n.replicas) > 0 && n.steps.solicited != n.backlog.end {
		n.steps.frozen = n.backlog.end
		// Prompt ones need no asking, and one that missed the question at a shutdown could not continue after.
		if slices.ContainsFunc(n.replicas, func(r *replica) bool { return !r.prompt }) {
			n.extendStream([]byte("*3\r\n$8\r\nREPLCONF\r\n$6\r\nGETACK\r\n$1\r\n*\r\n"))
		}
		n.steps.solicited = n.backlog.end
	}
}

func (n *Node) tendReplicas() {
	e, now, cfg := n.engine, n.engine.Now(), n.engine.Config()
	for _, r := range n.replicas {
		if n.checkLag(r); r.state == online && !r.silent && now.Sub(r.heard) > n.timeout() {
			n.drop(r, "it timed out")
		}
	}
	switch n.trim(); {
	case !n.leading || !n.streaming:
	case len(n.replicas) == 0:
		if n.lastPing = now; cfg.BacklogSeconds > 0 && now.Sub(n.aloneSince).Seconds() > float64(cfg.BacklogSeconds) {
			e.SetStream(nil)
			n.disownStream()
			n.backlog = backlog{start: n.backlog.end, end: n.backlog.end}
		}
	// While paused, the offset stands still so that replicas can reach it.
	case now.Sub(n.lastPing).Abs().Seconds() >= float64(cfg.PingSeconds) && !e.Paused():
		n.lastPing = now
		n.extendStream([]byte("*1\r\n$4\r\nPING\r\n"))
	}
}

// healthy counts the replicas that min-replicas-to-write does.
func (n *Node) healthy() (count int) {
	for _, r := range n.replicas {
		if r.state == online && n.lagSeconds(r) <= int64(n.engine.Config().MaxLagSeconds) {
			count++
		}
	}
	return count
}

func (n *Node) lagSeconds(r *replica) int64 { return int64(n.engine.Now().Sub(r.heard).Seconds()) }

func (n *Node) checkHealthy() {
	var refusal error
	if cfg := n.engine.Config(); n.leading && cfg.MaxLagSeconds > 0 && n.healthy() < cfg.MinReplicas {
		refusal = engine.Error("NOREPLICAS Not enough good replicas to write.")
	}
	n.engine.RefuseWrites(engine.ReasonReplicas, refusal)
}
