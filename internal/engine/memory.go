package engine

import (
	"cmp"
	"math"
	"slices"
	"time"
)

const errFull Error = "OOM command not allowed when used memory > 'maxmemory'."

// evictionSlice is how long a command waits for eviction that earlier writes did not call for,
// as after the limit is lowered. Upkeep does the rest.
const evictionSlice = 500 * time.Microsecond

type memoryLimit struct {
	derived int64 // applies while maxmemory is 0
	// ceiling is what the keyspace may use. It is -1 while full, so that every command looks again.
	ceiling  int64
	room     int64 // the same, but true while full
	settled  int64 // what the keyspace used when eviction last stopped
	clients  int64 // as last counted
	replicas int64
	others   []func() int64
}

// MemoryUse is the bytes that a server holds, by purpose.
type MemoryUse struct{ Data, Clients, Replicas, Other int64 }

// Total returns their sum.
func (u MemoryUse) Total() int64 { return u.Data + u.Clients + u.Replicas + u.Other }

// CountMemory adds to what counts towards the limit.
func (e *Engine) CountMemory(bytes func() int64) { e.memory.others = append(e.memory.others, bytes) }

// DeriveLimit sets the limit that a master keeps to while maxmemory is 0.
func (e *Engine) DeriveLimit(bytes int64) {
	e.memory.derived = bytes
	e.updateCeiling()
}

// MemoryLimit returns the limit in force, or 0.
func (e *Engine) MemoryLimit() int64 {
	switch cfg := e.Config(); {
	case e.admission.follower || e.admission.loading:
		return 0 // The master decides what a replica holds.
	case cfg.MaxMemory > 0:
		return cfg.MaxMemory
	}
	return e.memory.derived
}

// RecountMemory brings MemoryUse and the limit up to date, as every tick does.
func (e *Engine) RecountMemory() {
	e.countClients()
	e.updateCeiling()
}

// MemoryUse has what clients hold as it was last counted.
func (e *Engine) MemoryUse() MemoryUse {
	return MemoryUse{e.Keyspace.Used(), e.memory.clients, e.memory.replicas, e.otherBytes()}
}

func (e *Engine) otherBytes() int64 {
	const entryBytes, idBytes = 96, 8
	bytes := int64(len(e.tracker.readers)*entryBytes + e.tracker.items*idBytes)
	for _, count := range e.memory.others {
		bytes += count()
	}
	return bytes
}

// updateCeiling leaves out replicas' buffers, since evicting would only add to them.
func (e *Engine) updateCeiling() {
	m := &e.memory
	if m.room = math.MaxInt64; e.MemoryLimit() > 0 {
		m.room = e.MemoryLimit() - m.clients - e.otherBytes()
	}
	if m.ceiling = m.room; e.admission.full {
		m.ceiling = -1
	}
}

// makeRoom evicts, between units, until the data fits or this has taken long. It reports whether more is to do.
func (e *Engine) makeRoom() (more bool) {
	m, ks := &e.memory, e.Keyspace
	if e.overrun.busy {
		return false
	}
	full, started := false, time.Time{}
	// Nothing may change during a pause, and nothing is refused for that.
	for steps := 1; ks.Used() > m.room && !e.Paused(); steps++ {
		if full = !ks.Evict(); full {
			break
		}
		if e.log.endUnit(); steps%16 != 0 {
			continue
		}
		if started.IsZero() {
			started = time.Now()
		} else if more = ks.Used() <= m.settled && time.Since(started) > evictionSlice; more {
			e.upkeepBy(ks.Now())
			break
		}
	}
	ks.KeepWithin(m.room)
	if m.settled = ks.Used(); full != e.admission.full {
		e.admission.full = full
		e.updateAdmission()
	}
	if len(e.blocking.ready) > 0 {
		e.retryWaiters()
	}
	return more
}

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
	if c.tx != nil {
		bytes += c.tx.size
	}
	return int64(bytes)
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
