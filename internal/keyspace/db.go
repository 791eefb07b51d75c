package keyspace

import (
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/memory"
	"github.com/redpoll/redpoll/internal/table"
)

// A DB is one numbered database.
type DB struct {
	Index int
	ks    *Keyspace
	*contents
}

// contents is what FLUSHDB detaches and SWAPDB exchanges.
type contents struct {
	index           table.Table // names each key's record
	deadlines       int
	deadlineSeconds int64 // their sum, for the average
}

func (ks *Keyspace) newContents() *contents { return &contents{index: table.New(ks.heap)} }

// Len returns the number of keys, counting expired ones that are not swept yet.
func (db *DB) Len() int { return db.index.Len() }

// Peek looks a key up and leaves no trace of that. The Entry is valid until the
// command ends, or the same key is changed through another one.
func (db *DB) Peek(key Key) *Entry {
	e := db.lend(key)
	for _, slot := range db.index.Find(key.Hash) {
		ref := memory.Ref(slot.Name())
		r := record(db.ks.heap.At(ref))
		start, end := r.keyBounds()
		if string(r[start:end]) != string(key.Name) {
			continue
		}
		if e.bind(ref, r, end); r.expiredAt(db.ks.Now) {
			e.expire()
		}
		break
	}
	return e
}

// Write looks a key up in order to change it.
func (db *DB) Write(key Key) *Entry {
	e := db.Peek(key)
	if e.Exists() {
		e.record.touch(db.ks.Now)
	}
	return e
}

// Read looks a key up in order to read it, which counts as a hit or a miss.
func (db *DB) Read(key Key) *Entry {
	e := db.Write(key)
	e.CountRead()
	return e
}

// CountRead counts the lookup that gave this entry as a hit or a miss.
func (e *Entry) CountRead() {
	if e.Exists() {
		e.db.ks.Stats.Hits++
		return
	}
	e.db.ks.Stats.Misses++
	e.Notify(Event{config.EventsKeyMiss, "keymiss"})
}

// Draft returns a value that belongs to no key yet. It must be passed to
// Entry.Take or deleted before the command ends.
func (db *DB) Draft() *Entry {
	e := db.lend(Key{})
	e.draft = true
	return e
}

func (db *DB) lend(key Key) (e *Entry) {
	if ks := db.ks; ks.entriesLent < len(ks.entries) {
		e = &ks.entries[ks.entriesLent]
		ks.entriesLent++
	} else {
		e = new(Entry)
	}
	e.db, e.key, e.draft = db, key, false
	e.unbind()
	return e
}

// Done says that the entry is no longer needed, which spares a command that
// looks up many keys in turn an allocation for each.
func (e *Entry) Done() {
	if ks := e.db.ks; ks.entriesLent > 0 && e == &ks.entries[ks.entriesLent-1] {
		e.key.Name = nil
		ks.entriesLent--
	}
}

// Flush removes every key. Their memory is freed later, by Tidy.
func (db *DB) Flush() {
	db.ks.Changes++
	if db.Len() > 0 {
		db.detach()
	}
}

// Swap exchanges the keys of two databases.
func (db *DB) Swap(other *DB) {
	db.ks.Changes++
	db.contents, other.contents = other.contents, db.contents
}

// Scan visits about count keys from a cursor on, and returns the next cursor, or
// 0 at the end. A key that exists from the first call to the last is visited once.
func (db *DB) Scan(cursor uint64, count int, visit func(key []byte, kind Kind)) uint64 {
	var buffer [80]table.Slot
	for {
		step, slots := min(count, 64), buffer[:0]
		cursor = db.index.Scan(cursor, step, func(slot table.Slot) {
			slots = append(slots, slot)
			db.ks.prefetchRecord(slot)
		})
		for _, slot := range slots {
			if r := db.liveRecord(slot); r != nil {
				visit(r.key(), r.kind())
			}
		}
		if count -= len(slots); cursor == 0 || count <= 0 {
			return cursor
		}
	}
}

// RandomKey returns a key, each with equal chance.
func (db *DB) RandomKey() (key []byte, found bool) {
	for db.Len() > 0 {
		if r := db.liveRecord(db.index.Random(db.ks.Store.Random)); r != nil {
			return r.key(), true
		}
	}
	return nil, false
}
