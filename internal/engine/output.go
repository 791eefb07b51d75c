package engine

import (
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/resp"
)

// Push sends a client a message that answers no request, already encoded. If the
// client's own command is running, the message follows that command's reply.
func (c *Client) Push(message ...[]byte) {
	if c.closing {
		return
	}
	out := &c.Reply.Buffer
	if c == c.engine.running || c.overran {
		out = &c.deferredPushes
	}
	before := out.Len()
	for _, part := range message {
		out.Append(part)
	}
	// Checking costs more than a short message does.
	const checkEveryBytes = 1 << 10
	if c.pushed = true; before == 0 || c.overSoftSince != 0 || before/checkEveryBytes != out.Len()/checkEveryBytes {
		c.checkOutputLimit()
	}
	c.Notice()
}

// Notice says that the client has new output.
func (c *Client) Notice() {
	// A client that is behind comes back by itself once its socket has drained.
	if !c.behind {
		c.lane.attend(c)
	}
}

func (c *Client) flushDeferredPushes() {
	for _, chunk := range c.deferredPushes.Take(nil) {
		c.Reply.Append(chunk)
		c.engine.buffers.Put(chunk)
	}
}

func (c *Client) pendingBytes() int {
	return c.Reply.Len() + c.deferredPushes.Len() + int(c.outboxBytes.Load())
}

func (c *Client) outputLimit() *config.OutputLimit {
	limits := &c.engine.Config().OutputLimits
	switch {
	case c.Subscribed():
		return &limits.PubSub
	case c.Monitoring:
		return &limits.Replica
	}
	return &limits.Normal
}

func (c *Client) checkOutputLimit() {
	e, limit := c.engine, c.outputLimit()
	if c.memoryBytes() > e.clientsLimit() && c.evictable() {
		c.evict()
	}
	if limit.HardBytes == 0 && limit.SoftBytes == 0 && !c.Reply.Overflowed() || c.killed || c.internal || c.Role != RoleNormal {
		return
	}
	pending, now := int64(c.pendingBytes()), e.Keyspace.Now()
	if limit.SoftBytes == 0 || pending < limit.SoftBytes {
		c.overSoftSince = 0
	} else if c.overSoftSince == 0 {
		c.overSoftSince = now
	}
	if c.Reply.Overflowed() || limit.HardBytes > 0 && pending >= limit.HardBytes || c.overSoftSince != 0 && now-c.overSoftSince > limit.SoftSeconds*1000 {
		e.Stats.OutputLimitDrops++
		e.Logger.Warn("closing a client that is past its output buffer limit", "id", c.ID, "addr", c.Peer.Addr, "bytes", pending)
		c.overflowed = true
		c.Kill()
	}
}

// collect moves a client's output to its outbox, with the lock held. While the
// outbox is busy the output stays, where later messages pack in behind it.
func (c *Client) collect() {
	if c.overran {
		c.hold()
		c.throttled = c.inputBytes > maxTurnBytes
		return
	}
	if c.Reply.Overflowed() {
		c.checkOutputLimit()
	}
	if c.overflowed || c.Reply.Overflowed() {
		c.Reply.Clear()
	}
	more := c.Source != nil && !c.closing && (len(c.outbox) > 0 || c.Source(&c.Reply.Buffer))
	size := c.Reply.Len()
	if c.behind = more || size > 0 && len(c.outbox) > 0; size > 0 && len(c.outbox) == 0 {
		c.outbox = c.Reply.Take(c.firstChunks[:0])
		c.outboxBytes.Store(int64(size))
		if c.outboxNeeds = c.needs; c.pushed && !c.engine.safety.lenient {
			c.outboxNeeds = c.engine.Position()
		}
		c.needs, c.pushed = 0, false
		c.Stats.OutputBytes += int64(size)
		if c.engine.Stats.Writes++; c.Role == RoleReplica {
			c.engine.Stats.ReplicaBytes += int64(size)
		} else {
			c.engine.Stats.OutputBytes += int64(size)
		}
	}
	c.hold()
	c.finishing, c.abandoned = c.closing, c.killed
	c.throttled = c.postponed && int64(c.inputBytes) > c.engine.readAheadBytes()
}

// Outbox appends the bytes that the transport should send next, in at most limit
// pieces. They stay valid until Sent covers them.
func (c *Client) Outbox(dst [][]byte, limit int) [][]byte {
	if len(c.outbox) == 0 || c.held {
		return dst
	}
	dst = append(dst, c.outbox[0][c.outboxSent:])
	return append(dst, c.outbox[1:min(limit, len(c.outbox))]...)
}

// Sent says that the transport has sent size bytes from the Outbox.
func (c *Client) Sent(size int) {
	c.outboxBytes.Add(int64(-size))
	for c.outboxSent += size; len(c.outbox) > 0 && c.outboxSent >= len(c.outbox[0]); {
		c.outboxSent -= len(c.outbox[0])
		c.engine.buffers.Put(c.outbox[0])
		c.outbox[0], c.outbox = nil, c.outbox[1:]
	}
	if len(c.outbox) == 0 {
		clear(c.firstChunks[:])
		if c.behind {
			c.lane.revisit(c)
		}
	}
}

// Finished reports whether the transport should close the connection, having sent what it could.
func (c *Client) Finished() bool {
	return c.abandoned || c.finishing && len(c.outbox) == 0 && !c.behind
}

// WantsInput reports whether the transport should read. While a client's writes
// are paused, the rest of what it sends is better left with it.
func (c *Client) WantsInput() bool { return !c.ended && !c.throttled }

// Abandoned reports whether the connection is to close even if it has output left.
func (c *Client) Abandoned() bool { return c.abandoned }

func newWriter(pool *resp.Pool) resp.Writer { return resp.Writer{Buffer: resp.NewBuffer(pool)} }
