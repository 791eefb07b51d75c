package keyspace

import (
	"math"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/table"
)

// NoDeadline is the deadline of a key that does not expire. Others are Unix
// milliseconds, above zero.
const NoDeadline = 0

func withDeadline(flags byte, deadline int64) byte {
	if deadline == NoDeadline {
		return flags &^ flagDeadline
	}
	return flags | flagDeadline
}

// Deadline returns the key's deadline.
func (e *Entry) Deadline() int64 {
	if !e.Exists() {
		return NoDeadline
	}
	return e.record.deadline()
}

// SetDeadline changes the deadline of a key that exists.
func (e *Entry) SetDeadline(deadline int64) {
	e.preserve()
	old, payload := e.Deadline(), e.payload()
	stale := e.reshape(e.flags(), len(payload), deadline)
	copy(e.payload(), payload)
	e.free(stale, 0)
	e.changeDeadline(old, deadline)
}

// changeDeadline tells the database of a deadline that the record already has.
func (e *Entry) changeDeadline(old, deadline int64) {
	if e.draft || old == deadline {
		return
	}
	e.db.countDeadline(old, -1)
	e.db.countDeadline(deadline, 1)
	if deadline != NoDeadline {
		e.db.index.MarkDue(e.hash, deadline)
	}
}

func (c *contents) countDeadline(deadline int64, sign int) {
	const maxSeconds = 1 << 33 // keeps the sum from overflowing
	if deadline != NoDeadline {
		c.deadlines += sign
		c.deadlineSeconds += int64(sign) * min((deadline>>1+250)/500, maxSeconds)
	}
}

// Deadlines returns how many keys have a deadline, and about how many
// milliseconds they have left on average.
func (db *DB) Deadlines() (count int, averageTTL int64) {
	if db.deadlines == 0 {
		return 0, 0
	}
	return db.deadlines, max(0, db.deadlineSeconds/int64(db.deadlines)*1000-db.ks.now)
}

func (e *Entry) expire() {
	ks := e.db.ks
	e.Delete()
	ks.Stats.Expired++
	ks.observer.KeyExpired(e.db.Index, e.name)
	e.Notify(Event{config.EventsExpired, "expired"})
}

// liveRecord returns the record that a slot names, unless its key has expired.
func (db *DB) liveRecord(slot table.Slot) record {
	r := db.ks.recordOf(slot)
	if !r.expiredAt(db.ks.expiredBefore) && (!r.timed() || !db.hidesAllFields(slot)) {
		return r
	}
	db.Find(db.ks.Store.Scratch.Copy(r.key()), nil, ToPeek).Done()
	return nil
}

type sweeper struct {
	nextDB int
	slots  []table.Slot
	fields [][]byte
}

// Sweep removes the expired keys and some expired fields of one segment of one
// database, and reports whether any segment was due.
func (ks *Keyspace) Sweep() (swept bool) {
	if ks.passive {
		return false
	}
	s := &ks.sweeper
	for range ks.dbs {
		db := &ks.dbs[s.nextDB]
		s.nextDB = (s.nextDB + 1) % len(ks.dbs)
		if s.slots, swept = db.index.TakeDue(ks.expiredBefore, s.slots[:0]); swept {
			db.sweep(s.slots)
			break
		}
	}
	return swept
}

func (db *DB) sweep(slots []table.Slot) {
	earliest, fieldBudget := int64(math.MaxInt64), 512
	var survivor table.Hash
	for i, slot := range slots {
		db.ks.prefetchAhead(slots, i)
		r := db.ks.recordOf(slot)
		next := r.deadline()
		if r.expiredAt(db.ks.expiredBefore) {
			e := db.entryOf(slot)
			e.expire()
			e.Done()
			continue
		}
		if r.timed() {
			if field := db.sweepFields(slot, &fieldBudget); field != NoDeadline && (next == NoDeadline || field < next) {
				next = field
			}
		}
		if next != NoDeadline {
			earliest, survivor = min(earliest, next), slot.Hash()
		}
	}
	// Removals can only merge segments, so the survivors still share one.
	db.index.MarkDue(survivor, earliest)
	db.ks.EndCommand()
}
