package engine

import (
	"math"
	"time"
)

const errFull Error = "OOM command not allowed when used memory > 'maxmemory'."

// evictionSlice is how long a command waits for eviction that earlier writes did not call for,
// as after the limit is lowered. Upkeep does the rest.
const evictionSlice = 500 * time.Microsecond

type memoryLimit struct {
	derived  int64 // applies while maxmemory is 0
	room     int64 // what the limit leaves for the keyspace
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
	e.updateRoom()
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
	e.updateRoom()
}

// MemoryUse has what clients hold as it was last counted.
func (e *Engine) MemoryUse() MemoryUse {
	return MemoryUse{e.Keyspace.Used(), e.memory.clients, e.memory.replicas, e.otherBytes()}
}

func (e *Engine) otherBytes() int64 {
	bytes := e.tracker.memoryBytes()
	for _, count := range e.memory.others {
		bytes += count()
	}
	return bytes
}

// updateRoom leaves out replicas' buffers, since evicting would only add to them.
func (e *Engine) updateRoom() {
	m := &e.memory
	if m.room = math.MaxInt64; e.MemoryLimit() > 0 {
		m.room = e.MemoryLimit() - m.clients - e.otherBytes()
	}
}

// needsRoom is also true while writes are refused, so that they resume as soon as the data fits.
func (e *Engine) needsRoom() bool { return e.Keyspace.Used() > e.memory.room || e.admission.full }

// makeRoom evicts, between units, until the data fits or this has taken long. It reports whether more is to do.
func (e *Engine) makeRoom() (more bool) {
	m, ks := &e.memory, e.Keyspace
	if e.overrun.busy {
		return false
	}
	full, started := false, time.Time{}
	// Nothing may change during a pause, and nothing is refused for that.
	for steps := 1; ks.Used() > m.room && !e.Paused(); steps++ {
		tracked := e.tracker.memoryBytes()
		if full = !ks.Evict(); full {
			break
		}
		m.room += tracked - e.tracker.memoryBytes() // The key's readers went with it.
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
	e.retryWaiters()
	return more
}
