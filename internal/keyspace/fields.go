package keyspace

import (
	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/table"
)

// A hash whose fields have deadlines is timed. It shares its key's mark in the
// index, so the sweeper finds it at no further cost in memory.
//
// A lookup removes all the expired fields of a small hash. Of a large one that
// could be a pause, so it only hides them, and a write removes those that it names.

func (r record) timed() bool { return r[0]&(kindMask|flagTimed) == byte(Hash)|flagTimed }

// Timed reports whether the key holds a hash in which some field has a deadline.
func (e *Entry) Timed() bool { return e.Exists() && e.record.timed() }

// TimedHashes returns how many of the database's keys are Timed.
func (db *DB) TimedHashes() int { return db.timedHashes }

// TimedHashes returns how many keys are Timed, in all databases.
func (ks *Keyspace) TimedHashes() (count int) {
	for i := range ks.dbs {
		count += ks.dbs[i].timedHashes
	}
	return count
}

// TimedEver returns how often a key has become Timed.
func (ks *Keyspace) TimedEver() int64 { return ks.timedEver }

func (e *Entry) openHash(h *datatypes.Hash) {
	if h.Open(e.db.ks.Store, e); e.Timed() {
		h.HideExpired(e.db.ks.expiredBefore)
	}
}

// FieldDue implements datatypes.TimedCell.
func (e *Entry) FieldDue(deadline int64) {
	wasTimed := e.record.timed()
	if e.record[0] |= flagTimed; e.draft {
		return
	}
	if e.db.index.MarkDue(e.hash, deadline); !wasTimed {
		e.db.timedHashes++
		e.db.ks.timedEver++
	}
}

// inheritFields follows the taking or copying of another's value.
func (e *Entry) inheritFields(source *Entry) {
	if source.record.timed() {
		e.record[0] &^= flagTimed // so that it is counted
		e.FieldDue(e.db.ks.nextFieldDeadline(source.record))
	}
}

// untime precedes the end of a Timed key's value, or follows that of its last deadline.
func (e *Entry) untime() {
	if e.record[0] &^= flagTimed; !e.draft {
		e.db.timedHashes--
	}
}

// settle follows a change to a collection.
func (e *Entry) settle() {
	if e.Empty() {
		e.Delete()
		e.Notify(Deleted)
	} else if e.record.timed() && e.db.ks.nextFieldDeadline(e.record) == NoDeadline {
		e.untime()
	}
}

// checkFields is the part of a lookup that a Timed key needs.
func (e *Entry) checkFields(mayRemove bool) {
	var h datatypes.Hash
	switch e.openHash(&h); {
	case !h.Small() || !h.Due():
	case mayRemove:
		for e.Exists() && h.Due() {
			e.expireSome(&h)
		}
	case h.Visible(1) == 0:
		e.unbind()
	}
}

// hidesAllFields reports whether a lookup would find nothing left of a hash.
func (db *DB) hidesAllFields(slot table.Slot) bool {
	if !db.ks.recordOf(slot).timed() {
		return false
	}
	e := db.entryOf(slot)
	defer e.Done()
	e.checkFields(false)
	return !e.Exists()
}

// expireSome takes one bounded step, and returns how many fields it read.
func (e *Entry) expireSome(h *datatypes.Hash) (read int) {
	s := &e.db.ks.sweeper
	e.preserve()
	s.fields, read = h.RemoveExpired(s.fields[:0])
	e.fieldsExpired(s.fields)
	clear(s.fields)
	return read
}

func (e *Entry) fieldsExpired(fields [][]byte) {
	if ks := e.db.ks; len(fields) > 0 {
		ks.Stats.ExpiredFields += int64(len(fields))
		ks.observer.FieldsExpired(e.db.Index, e.name, fields)
		e.NotifyFields(Event{config.EventsHash, "hexpired"}, fields)
		e.settle()
	}
}

// HashToWrite is Hash for a command that will change some fields: every step'th
// of names. Those that have expired go first, since whoever repeats the command
// from the log would still see them.
func (e *Entry) HashToWrite(names [][]byte, step int) (datatypes.Hash, error) {
	if e.Timed() {
		e.expireNamed(names, step)
	}
	return e.Hash()
}

func (e *Entry) expireNamed(names [][]byte, step int) {
	var h datatypes.Hash
	e.openHash(&h)
	if !h.Due() {
		return
	}
	var expired [][]byte
	for i := 0; i < len(names); i += step {
		var f datatypes.Field
		if h.Find(&f, names[i]); f.Expired() {
			h.Remove(&f)
			expired = append(expired, names[i])
		}
	}
	e.fieldsExpired(expired)
}

// sweepFields removes expired fields while the budget lasts, and returns when
// the key next needs the sweeper for them.
func (db *DB) sweepFields(slot table.Slot, budget *int) int64 {
	ks := db.ks
	next := ks.nextFieldDeadline(ks.recordOf(slot))
	if next < ks.expiredBefore && *budget > 0 {
		e := db.entryOf(slot)
		defer e.Done()
		var h datatypes.Hash
		for e.openHash(&h); *budget > 0 && e.Exists() && h.Due(); {
			*budget -= 1 + e.expireSome(&h)
		}
		if !e.Timed() {
			return NoDeadline
		}
		next = ks.nextFieldDeadline(e.record)
	}
	// Unfinished work goes behind whatever else is due.
	return max(next, ks.expiredBefore-1)
}

// nextFieldDeadline returns a time before which no field of a record expires, or NoDeadline.
func (ks *Keyspace) nextFieldDeadline(r record) int64 {
	if !r.timed() {
		return NoDeadline
	}
	payload := r.payload()
	switch {
	case r.has(flagLarge):
		return datatypes.NextDeadline(ks.larges.get(payload))
	case r.has(flagExternal):
		payload = ks.heap.Bytes(external(payload))
	}
	return datatypes.Run{Bytes: payload, Packed: true}.NextDeadline()
}
