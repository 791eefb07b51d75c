package keyspace

import (
	"math"
	"strings"

	"github.com/redpoll/redpoll/internal/config"
)

// A record has 24 bits for its use. They are the second of the last one, or under an LFU
// policy 16 bits of its minute and a count that rises ever more slowly.

const firstUseCount = 5 // so that a new key is not the first to go

type usage struct {
	special   bool // one of the next three
	counting  bool
	writes    bool // reads do not count
	untouched bool // nothing does

	decayMinutes, logFactor int
}

// SetPolicy puts the settings of eviction in force.
func (ks *Keyspace) SetPolicy(cfg *config.Config) {
	scope, order, _ := strings.Cut(cfg.MaxMemoryPolicy, "-")
	ks.usage = usage{counting: order == "lfu", writes: order == "lrm", decayMinutes: cfg.LFUDecayMinutes, logFactor: cfg.LFULogFactor}
	ks.SetNoTouch(false)
	ks.evictor = evictor{order: evictionOrders[order], volatile: scope == "volatile", compared: 2 * cfg.MaxMemorySamples}
}

// SetNoTouch stops or restarts the counting of uses.
func (ks *Keyspace) SetNoTouch(on bool) {
	u := &ks.usage
	u.untouched, u.special = on, on || u.counting || u.writes
}

// CountsUses reports whether keys have a UseCount, rather than IdleSeconds.
func (ks *Keyspace) CountsUses() bool { return ks.usage.counting }

func (ks *Keyspace) noteUse(r record, purpose Purpose) {
	switch u := &ks.usage; {
	case u.untouched || u.writes && purpose != ToWrite:
	case u.counting:
		count := ks.useCount(r)
		if odds := max(count-firstUseCount, 0) * u.logFactor; count < math.MaxUint8 && (odds == 0 || ks.Store.Random.IntN(odds+1) == 0) {
			count++
		}
		r.touch(ks.counted(count))
	default:
		r.touch(ks.second)
	}
}

// firstUse is what a new key starts with.
func (ks *Keyspace) firstUse() uint32 {
	if ks.usage.counting {
		return ks.counted(firstUseCount)
	}
	return ks.second
}

func (ks *Keyspace) minute() uint16             { return uint16(ks.now / 60_000) }
func (ks *Keyspace) counted(count int) uint32   { return uint32(ks.minute())<<8 | uint32(count) }
func (ks *Keyspace) idleMinutes(r record) int   { return int(ks.minute() - uint16(r.lastUsed()>>8)) }
func (ks *Keyspace) idleSeconds(r record) int64 { return int64((ks.second - r.lastUsed()) & clockMask) }

func (ks *Keyspace) useCount(r record) int {
	count := int(uint8(r.lastUsed()))
	if ks.usage.decayMinutes == 0 {
		return count
	}
	return max(count-ks.idleMinutes(r)/ks.usage.decayMinutes, 0)
}

// IdleSeconds returns how long ago a key that exists was last used.
func (e *Entry) IdleSeconds() int64 { return e.db.ks.idleSeconds(e.record) }

// UseCount returns how much a key that exists is used, from 0 to 255.
func (e *Entry) UseCount() int { return e.db.ks.useCount(e.record) }

// SetIdleSeconds backdates the last use of a key that exists, as far as its clock reaches.
func (e *Entry) SetIdleSeconds(seconds int64) {
	if ks := e.db.ks; !ks.usage.counting {
		e.record.touch((ks.second - uint32(min(seconds, clockMask))) & clockMask)
	}
}

// SetUseCount sets that of a key that exists, if uses are counted.
func (e *Entry) SetUseCount(count int) {
	if ks := e.db.ks; ks.usage.counting {
		e.record.touch(ks.counted(count))
	}
}
