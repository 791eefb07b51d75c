package engine

import (
	"cmp"
	"math"
	"slices"
)

// SpareBytes returns what clients, or a script, can hold beside the data before the system
// would end the process. It reaches into the headroom above the derived limit.
func (e *Engine) SpareBytes() int64 {
	if derived := e.memory.derived; derived > 0 {
		return max(derived-e.Keyspace.Used(), 0) + derived/4
	}
	return math.MaxInt64
}

// clientsLimit returns maxmemory-clients in bytes, or else what can be spared.
func (e *Engine) clientsLimit() int64 {
	const least = 128 << 10
	limit := e.Config().MaxMemoryClients
	if limit < 0 {
		limit = e.Config().MaxMemory / 100 * -limit
	}
	if limit == 0 {
		return e.SpareBytes()
	}
	return max(limit, least)
}

func (c *Client) memoryBytes() int64 {
	const clientBytes, subscriptionBytes, watchBytes = 600, 100, 150
	subs := c.Subscriptions
	bytes := clientBytes + c.inputBytes + c.pendingBytes() + len(c.watched)*watchBytes + (subs.Channels+subs.Patterns+subs.Shards)*subscriptionBytes
	return int64(bytes + c.queuedBytes() + c.prefixBytes)
}

func (c *Client) evictable() bool {
	return c.Role == RoleNormal && !c.NoEvict && !c.internal && !c.killed
}

func (c *Client) evict() {
	c.engine.Stats.EvictedClients++
	c.engine.Logger.Warn("closing a client to keep within maxmemory-clients", "id", c.ID, "addr", c.Peer.Addr, "bytes", c.memoryBytes())
	c.overflowed = true
	c.Kill()
}

// countClients adds up what clients hold, and closes the largest while that is too much.
func (e *Engine) countClients() {
	m, limit := &e.memory, e.clientsLimit()
	m.clients, m.replicas = 0, 0
	for _, c := range e.clients {
		if c.Role == RoleReplica {
			m.replicas += c.memoryBytes()
		} else {
			m.clients += c.memoryBytes()
		}
	}
	if m.clients <= limit {
		return
	}
	largestFirst := e.Clients()
	slices.SortStableFunc(largestFirst, func(a, b *Client) int { return cmp.Compare(b.memoryBytes(), a.memoryBytes()) })
	for _, c := range largestFirst {
		if m.clients > limit && c.evictable() && c != e.running {
			m.clients -= c.memoryBytes()
			c.evict()
		}
	}
}
