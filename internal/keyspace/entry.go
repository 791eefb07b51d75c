package keyspace

import (
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/memory"
	"github.com/redpoll/redpoll/internal/table"
)

// An Entry is a key of one database, whether or not it exists. Writing a value
// through it creates the key. It is the datatypes.Cell of a collection.
type Entry struct {
	db        *DB
	name      []byte
	hash      table.Hash
	record    record
	ref       memory.Ref // 0 if the key does not exist
	payloadAt int
	kind      Kind // if the key does not exist, the one it will be created with
	draft     bool
}

func (e *Entry) bind(ref memory.Ref, r record, payloadAt int) {
	e.ref, e.record, e.payloadAt, e.kind = ref, r, payloadAt, r.kind()
}

func (e *Entry) unbind() { e.ref, e.kind = 0, None }

// Name returns the key's name.
func (e *Entry) Name() []byte { return e.name }

// Exists reports whether the key exists.
func (e *Entry) Exists() bool { return e.ref != 0 }

// Kind returns the type of the key's value.
func (e *Entry) Kind() Kind {
	if !e.Exists() {
		return None
	}
	return e.kind
}

// Size returns the bytes that a key that exists occupies, with its value.
func (e *Entry) Size() int {
	const slotBytes = 8
	heap := e.db.ks.heap
	size := slotBytes + heap.Size(e.ref)
	if _, large := e.Contents(); large != nil {
		size += large.Size()
	} else if block := e.externalBlock(); block != 0 {
		size += heap.Size(block)
	}
	return size
}

// Delete removes the key, if it exists.
func (e *Entry) Delete() {
	if e.Exists() {
		e.preserve()
		e.db.ks.freeValue(e.record)
		e.removeRecord()
	}
}

func (e *Entry) removeRecord() {
	if e.record.timed() {
		e.untime()
	}
	if !e.draft {
		e.db.ks.epoch++
		e.db.countDeadline(e.record.deadline(), -1)
		e.db.index.Delete(e.hash, uint64(e.ref))
	}
	e.db.ks.heap.Free(e.ref)
	e.unbind()
}

// Empty reports whether the entry has no value, or a collection with nothing in it. A stream is never empty.
func (e *Entry) Empty() bool {
	if !e.Exists() || e.kind == String || e.kind == Stream {
		return !e.Exists()
	}
	if e.record.has(flagLarge) {
		return e.large().Len() == 0
	}
	return e.record.payloadSize() == 0
}

// Changed announces a change to the key. If that left a collection empty, it
// removes the key.
func (e *Entry) Changed(event Event) { e.ChangedFields(event, nil) }

// ChangedFields is Changed for an event that concerns some fields of a hash.
func (e *Entry) ChangedFields(event Event, fields [][]byte) {
	ks := e.db.ks
	ks.countChange(e.hash)
	if ks.Watched {
		ks.observer.KeyChanged(e.db.Index, e.name)
	}
	e.NotifyFields(event, fields)
	if e.kind > String {
		e.settle()
	}
}

// Notify announces an event that is no change of its own.
func (e *Entry) Notify(event Event) { e.NotifyFields(event, nil) }

// NotifyFields is Notify for an event that concerns some fields of a hash.
func (e *Entry) NotifyFields(event Event, fields [][]byte) {
	if ks := e.db.ks; ks.Events&event.Class != 0 {
		ks.observer.KeyEvent(e.db.Index, e.name, event, fields)
	}
}

// NotifyReplaced announces that the value took the place of one of some kind.
func (e *Entry) NotifyReplaced(old Kind) {
	if old == None || e.db.ks.Events == 0 {
		return
	}
	e.Notify(Event{config.EventsOverwritten, "overwritten"})
	if old != e.kind {
		e.Notify(Event{config.EventsTypeChanged, "type_changed"})
	}
}
