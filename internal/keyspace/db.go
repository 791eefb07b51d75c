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
	timedHashes     int

	evictionCursor uint64

	snapshotDB int  // its index when the last snapshot started
	inSnapshot bool // which has not walked all of it yet
	flushed    bool
}

func (ks *Keyspace) newContents() *contents { return &contents{index: table.New(ks.heap)} }

// Len returns the number of keys, counting expired ones that are not swept yet.
func (db *DB) Len() int { return db.index.Len() }

// A Purpose is why a key is looked up.
type Purpose uint8

// The purposes. Without ToWrite, a key may only be deleted or have its deadline changed.
const (
	ToPeek  Purpose = iota // leaves no trace
	ToWrite                // counts as a use of the key
	ToRead                 // and as a hit or a miss
)

// Find looks a key up. The hint may be nil. The Entry is valid until the command
// ends, or the same key is changed through another one.
func (db *DB) Find(name []byte, hint *Hint, purpose Purpose) *Entry {
	ks, e := db.ks, db.lend()
	e.name = name
	// What the prefetch found spares a second search, if no record has moved since.
	var ref memory.Ref
	if hint == nil {
		e.hash = ks.Store.Hash(name)
	} else if e.hash = hint.Key; hint.epoch == ks.epoch && hint.DB == db {
		ref = hint.found
	}
	if ref == 0 || !e.match(ref) {
		for _, slot := range db.index.Find(e.hash) {
			if e.match(memory.Ref(slot.Name())) {
				break
			}
		}
	}
	if e.Exists() && e.record.expiredAt(ks.expiredBefore) {
		if ks.passive && purpose != ToWrite {
			e.unbind()
		} else {
			e.expire()
		}
	}
	if e.Timed() {
		e.checkFields(!ks.passive || purpose == ToWrite)
	}
	if purpose != ToPeek && e.Exists() {
		if ks.usage.special {
			ks.noteUse(e.record, purpose)
		} else {
			e.record.touch(ks.second)
		}
		if purpose == ToWrite {
			e.preserve()
		}
	}
	if purpose == ToRead {
		e.CountRead()
	}
	return e
}

// match reports whether a record is that of the entry's key, and if so binds to it.
func (e *Entry) match(ref memory.Ref) bool {
	r := record(e.db.ks.heap.At(ref))
	start, end := r.keyBounds()
	if string(r[start:end]) != string(e.name) {
		return false
	}
	e.bind(ref, r, end)
	return true
}

func (ks *Keyspace) recordOf(slot table.Slot) record { return ks.heap.At(memory.Ref(slot.Name())) }

// entryOf returns the key that a slot names as it lies, expired or not.
func (db *DB) entryOf(slot table.Slot) *Entry {
	e := db.lend()
	e.name, e.hash = db.ks.Store.Scratch.Copy(db.ks.recordOf(slot).key()), slot.Hash()
	e.match(memory.Ref(slot.Name()))
	return e
}

// CountRead counts the lookup that gave this entry as a hit or a miss.
func (e *Entry) CountRead() {
	if e.Exists() {
		e.db.ks.Stats.Hits++
	} else {
		e.countMiss()
	}
}

func (e *Entry) countMiss() {
	e.db.ks.Stats.Misses++
	e.Notify(Event{config.EventsKeyMiss, "keymiss"})
}

// Reserve sizes the index of an empty database for some keys.
func (db *DB) Reserve(keys int) { db.index.Reserve(keys) }

// NewDraft is Draft for a caller that fills it across commands, while loading.
func (db *DB) NewDraft() *Entry { return &Entry{db: db, draft: true} }

// Draft returns a value that belongs to no key yet. It must be passed to
// Entry.Take or deleted before the command ends.
func (db *DB) Draft() *Entry {
	e := db.lend()
	e.name, e.draft = nil, true
	return e
}

func (db *DB) lend() (e *Entry) {
	if ks := db.ks; ks.entriesLent < maxLentEntries {
		e = &ks.entries[ks.entriesLent]
		ks.entriesLent++
	} else {
		e = new(Entry)
	}
	e.db, e.draft, e.ref, e.kind = db, false, 0, None
	return e
}

// Done says that the entry is no longer needed, which spares a command that
// looks up many keys in turn an allocation for each.
func (e *Entry) Done() {
	if ks := e.db.ks; ks.entriesLent > 0 && e == &ks.entries[ks.entriesLent-1] {
		ks.entriesLent--
	}
}

// Flush removes every key. Their memory is freed later, by Tidy.
func (db *DB) Flush() {
	db.ks.countChangeOfAll()
	if db.Len() > 0 {
		db.detach()
	}
}

// Clear is Flush for a caller that puts the same keys back, and so counts as no change.
func (db *DB) Clear() { db.detach() }

// IndexBytes returns the size of the index of keys.
func (db *DB) IndexBytes() int64 { return int64(db.index.Size()) }

// Swap exchanges the keys of two databases.
func (db *DB) Swap(other *DB) {
	db.ks.countChangeOfAll()
	db.ks.epoch++
	db.contents, other.contents = other.contents, db.contents
}

// Scan visits about count keys from a cursor on, and returns the next cursor, or
// 0 at the end. A key that exists from the first call to the last is visited once.
func (db *DB) Scan(cursor uint64, count int, visit func(key []byte, kind Kind)) uint64 {
	var buffer [272]table.Slot
	for {
		var slots []table.Slot
		slots, cursor = db.index.Scan(cursor, min(count, 256), buffer[:0])
		for i, slot := range slots {
			db.ks.prefetchAhead(slots, i)
			if r := db.liveRecord(slot); r != nil {
				visit(r.key(), r.kind())
			}
		}
		if count -= len(slots); cursor == 0 || count <= 0 {
			return cursor
		}
	}
}

// scanSlots is table.Table.Scan for a caller that will read the records.
func (ks *Keyspace) scanSlots(c *contents, cursor uint64, count int, dst []table.Slot) ([]table.Slot, uint64) {
	slots, cursor := c.index.Scan(cursor, count, dst)
	for _, slot := range slots {
		ks.prefetchRecord(slot)
	}
	return slots, cursor
}

// RandomKey returns a key, each with equal chance. Where nearly all have expired
// it looks through a bounded number, and then settles for one that Len still counts.
func (db *DB) RandomKey() (key []byte, found bool) {
	const maxDraws, maxScanned = 100, 1 << 16
	ks := db.ks
	for draws := 0; db.Len() > 0 && draws < maxDraws; draws++ {
		if r := db.liveRecord(db.index.Random(ks.Store.Random)); r != nil {
			return r.key(), true
		}
	}
	var buffer [80]table.Slot
	for cursor, scanned := uint64(0), 0; scanned < maxScanned; {
		var slots []table.Slot
		slots, cursor = ks.scanSlots(db.contents, cursor, 64, buffer[:0])
		for _, slot := range slots {
			if r := ks.recordOf(slot); !r.expiredAt(ks.expiredBefore) && !db.hidesAllFields(slot) {
				return r.key(), true
			}
		}
		if scanned += len(slots); cursor == 0 {
			return nil, false
		}
	}
	return ks.recordOf(db.index.Random(ks.Store.Random)).key(), true
}
