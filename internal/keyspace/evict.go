package keyspace

import (
	"math"
	"slices"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/table"
)

// An evictor goes round the indexes in order of hash, a stretch at a time, and takes the
// coldest few keys of each stretch. Unlike random samples, that prefetches well and
// leaves no cold key unseen.
type evictor struct {
	order    evictionOrder
	volatile bool // only keys with a deadline may go
	compared int  // keys for each victim

	victims []victim // the coldest last
	slots   []table.Slot
}

type evictionOrder uint8

const (
	evictNothing evictionOrder = iota
	evictLongestIdle
	evictLeastUsed
	evictSoonestDue
	evictAtRandom
)

// evictionOrders has the second words of the policies' names.
var evictionOrders = map[string]evictionOrder{
	"lru": evictLongestIdle, "lrm": evictLongestIdle, "lfu": evictLeastUsed, "ttl": evictSoonestDue, "random": evictAtRandom,
}

type victim struct {
	coldness int64
	slot     table.Slot
	db       int32
	used     uint32 // as its record said then
}

// Evict frees a little memory, and reports whether the policy let it.
func (ks *Keyspace) Evict() bool {
	// What was deleted already goes before anything else does.
	if len(ks.garbage) > 0 {
		return ks.Tidy()
	}
	v := &ks.evictor
	for v.order != evictNothing && (len(v.victims) > 0 || ks.chooseVictims()) {
		last := len(v.victims) - 1
		next := v.victims[last]
		if v.victims = v.victims[:last]; ks.dbs[next.db].evict(next) {
			return true
		}
	}
	return false
}

// evict reports whether the victim was still there, and unused since it was chosen.
func (db *DB) evict(v victim) bool {
	ks := db.ks
	if !slices.Contains(db.index.Find(v.slot.Hash()), v.slot) {
		return false
	}
	r := ks.recordOf(v.slot)
	if r.lastUsed() != v.used || ks.evictor.volatile && !r.has(flagDeadline) {
		return false
	}
	e := db.entryOf(v.slot)
	e.Delete()
	ks.Stats.Evicted++
	ks.observer.KeyExpired(db.Index, e.name)
	e.Notify(Event{config.EventsEvicted, "evicted"})
	ks.EndCommand()
	return true
}

func (ks *Keyspace) chooseVictims() (found bool) {
	v := &ks.evictor
	for i := range ks.dbs {
		for db, seen := &ks.dbs[i], len(v.victims); len(v.victims) == seen && db.Len() > 0 && (!v.volatile || db.deadlines > 0); {
			db.gatherVictims()
		}
	}
	v.victims = keepColdest(v.victims, (len(v.victims)+v.compared-1)/v.compared)
	return len(v.victims) > 0
}

// gatherVictims adds the next stretch of keys that may go.
func (db *DB) gatherVictims() {
	const stretch = 160
	ks, v := db.ks, &db.ks.evictor
	if v.volatile {
		v.slots, db.evictionCursor = db.index.NextMarked(db.evictionCursor, v.slots[:0])
	} else {
		v.slots, db.evictionCursor = db.index.Scan(db.evictionCursor, stretch, v.slots[:0])
		// A short last stretch would give up a key however warm.
		if missing := min(stretch, db.Len()) - len(v.slots); missing > 0 {
			v.slots, db.evictionCursor = db.index.Scan(0, missing, v.slots)
		}
	}
	marked := !v.volatile || len(v.slots) == 0
	for i, slot := range v.slots {
		ks.prefetchAhead(v.slots, i)
		r := ks.recordOf(slot)
		marked = marked || r.has(flagDeadline) || r.timed()
		if !v.volatile || r.has(flagDeadline) {
			v.victims = append(v.victims, victim{ks.coldness(r), slot, int32(db.Index), r.lastUsed()})
		}
	}
	if !marked {
		db.index.Unmark(v.slots[0].Hash())
	}
}

func (ks *Keyspace) coldness(r record) int64 {
	switch ks.evictor.order {
	case evictLeastUsed:
		return int64(math.MaxUint8-ks.useCount(r))<<16 | int64(ks.idleMinutes(r))
	case evictSoonestDue:
		return -r.deadline()
	case evictAtRandom:
		return ks.Store.Random.Int64()
	}
	return ks.idleSeconds(r)
}

// keepColdest returns the n coldest, in order, in the same memory.
func keepColdest(victims []victim, n int) []victim {
	kept := victims[:0]
	for _, v := range victims {
		at := len(kept)
		switch {
		case len(kept) < n:
			for kept = kept[:at+1]; at > 0 && kept[at-1].coldness > v.coldness; at-- {
				kept[at] = kept[at-1]
			}
		case v.coldness > kept[0].coldness:
			for at = 0; at+1 < n && kept[at+1].coldness < v.coldness; at++ {
				kept[at] = kept[at+1]
			}
		default:
			continue
		}
		kept[at] = v
	}
	return kept
}
