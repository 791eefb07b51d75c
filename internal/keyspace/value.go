package keyspace

import (
	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/memory"
)

// MaxValueBytes bounds a string or an element, so that sizes fit in 32 bits even
// where two lie together.
const MaxValueBytes = 2000 << 20

func (e *Entry) payload() []byte {
	return e.record[e.payloadAt : e.payloadAt+e.record.payloadSize()]
}

func (e *Entry) flags() byte {
	if !e.Exists() {
		return byte(e.kind)
	}
	return e.record[0]
}

func (e *Entry) externalBlock() (block memory.Ref) {
	if e.flags()&flagExternal != 0 {
		block, _ = external(e.payload())
	}
	return block
}

// Bytes returns a string or a packed collection, and nil if there is no key.
// They are valid until the key changes, and only Splice may be written through.
func (e *Entry) Bytes() []byte {
	if !e.Exists() {
		return nil
	}
	if e.record.has(flagExternal) {
		return e.db.ks.heap.Bytes(external(e.payload()))
	}
	return e.payload()
}

// Contents implements datatypes.Cell.
func (e *Entry) Contents() ([]byte, datatypes.Large) {
	if e.flags()&flagLarge != 0 {
		return nil, e.large()
	}
	return e.Bytes(), nil
}

// large returns the value of a key whose record has flagLarge.
func (e *Entry) large() datatypes.Large {
	return e.db.ks.larges.get(e.record[e.payloadAt : e.payloadAt+largeBytes])
}

// reshape gives the key a record with these flags and deadline, and room for a
// payload, which is left arbitrary. If that is a new block it returns the old
// one, for the caller to copy from and then free.
func (e *Entry) reshape(flags byte, payloadSize int, deadline int64) (stale memory.Ref) {
	const layout = flagDeadline | flagExternal | flagLarge
	flags = withDeadline(flags, deadline)&^flagStamp | e.db.ks.stamp
	payloadAt := payloadOffset(flags, e.name, deadline)
	if !e.Exists() || (flags^e.record[0])&layout != 0 || payloadAt != e.payloadAt ||
		memory.Round(payloadAt+e.record.payloadSize()) != memory.Round(payloadAt+payloadSize) {
		stale = e.ref
		e.newRecord(flags, payloadAt, payloadSize)
	}
	e.record[0], e.record[payloadSizeAt], e.kind = flags, byte(payloadSize), Kind(flags&kindMask)
	if deadline != NoDeadline {
		e.record.putDeadline(deadline)
	}
	return stale
}

func (e *Entry) newRecord(flags byte, payloadAt, payloadSize int) {
	ks, old := e.db.ks, e.ref
	ref := ks.heap.Alloc(payloadAt + payloadSize)
	r := record(ks.heap.At(ref))
	r.init(flags, e.name, payloadAt)
	if old == 0 {
		r.touch(ks.firstUse())
	} else {
		r.touch(e.record.lastUsed())
	}
	e.bind(ref, r, payloadAt)
	switch {
	case e.draft:
	case old != 0:
		ks.epoch++
		e.db.index.Rename(e.hash, uint64(old), uint64(ref))
	default:
		e.db.index.Insert(e.hash, uint64(ref))
		e.Notify(Event{config.EventsNew, "new"})
	}
}

// resize makes room for size bytes of value, with spare more if it must
// allocate. It returns the room and the blocks that the old value may lie in,
// for the caller to copy from and then free.
func (e *Entry) resize(flags byte, size, spare int, deadline int64) (room []byte, staleRecord, staleBlock memory.Ref) {
	heap, block := e.db.ks.heap, e.externalBlock()
	if size <= maxInlineBytes {
		staleRecord = e.reshape(flags&^flagExternal, size, deadline)
		return e.payload(), staleRecord, block
	}
	if block == 0 || size > heap.Size(block) || size < heap.Size(block)*3/4 || e.db.ks.isPinned(block) {
		block, staleBlock = heap.Alloc(size+spare), block
	}
	staleRecord = e.reshape(flags|flagExternal, externalBytes, deadline)
	putExternal(e.payload(), block, size)
	return heap.Bytes(block, size), staleRecord, staleBlock
}

func (e *Entry) free(staleRecord, staleBlock memory.Ref) {
	if staleRecord|staleBlock != 0 {
		e.db.ks.heap.Free(staleRecord)
		e.db.ks.freeBlock(staleBlock)
	}
}

// Splice replaces remove bytes at an offset of a string or a packed collection
// with a gap of insert bytes, and returns the whole value for the caller to edit.
func (e *Entry) Splice(at, remove, insert int) []byte {
	old, flags, spare := e.Bytes(), e.flags(), 0
	if e.kind == String {
		flags |= flagEdited
		spare = min(len(old)/4, MaxValueBytes/4) // a string that has grown once will again
	}
	if e.Exists() && remove == insert && (len(old) <= maxCopiedBytes || e.db.ks.snapshot == nil) {
		e.record[0] = flags
		return old
	}
	value, staleRecord, staleBlock := e.resize(flags, len(old)-remove+insert, spare, e.Deadline())
	copy(value[at+insert:], old[at+remove:])
	copy(value, old[:at])
	e.free(staleRecord, staleBlock)
	return value
}

// Edited reports whether a string was changed by Splice since it was last set.
func (e *Entry) Edited() bool { return e.flags()&flagEdited != 0 }

// SetString replaces the key's value, of whatever kind, and its deadline. The
// value must not lie in the key's own.
func (e *Entry) SetString(value []byte, deadline int64) {
	old, flags := e.Deadline(), withDeadline(byte(String), deadline)|e.db.ks.stamp
	if e.Exists() && e.record[0] == flags && e.record.payloadSize() == len(value) && old == deadline {
		copy(e.record[e.payloadAt:], value)
	} else {
		if e.Timed() {
			e.untime()
		}
		if e.flags()&flagLarge != 0 {
			e.db.ks.freeValue(e.record)
		}
		room, staleRecord, staleBlock := e.resize(flags, len(value), 0, deadline)
		copy(room, value)
		e.free(staleRecord, staleBlock)
	}
	if deadline|old != 0 {
		e.changeDeadline(old, deadline)
	}
}

// SetLarge implements datatypes.Cell.
func (e *Entry) SetLarge(large datatypes.Large) {
	block := e.externalBlock()
	e.free(e.reshape(e.flags()&^flagExternal|flagLarge, largeBytes, e.Deadline()), block)
	e.db.ks.larges.add(e.payload(), large)
}

// Take moves the value and deadline of another key or a draft to this key, in
// place of its own. The source exists before, and no longer after.
func (e *Entry) Take(source *Entry) {
	if e.Timed() {
		e.untime()
	}
	if e.Exists() {
		e.db.ks.freeValue(e.record)
	}
	old := e.Deadline()
	e.free(e.reshape(source.flags(), len(source.payload()), source.Deadline()), 0)
	copy(e.payload(), source.payload())
	e.inheritFields(source)
	e.changeDeadline(old, source.Deadline())
	source.removeRecord()
}

// Clone returns a draft with a copy of the value and deadline of a key that exists.
func (e *Entry) Clone() *Entry {
	draft := e.db.Draft()
	draft.kind = e.kind
	if bytes, large := e.Contents(); large != nil {
		draft.SetLarge(large.Clone())
	} else {
		room, _, _ := draft.resize(e.flags(), len(bytes), 0, NoDeadline)
		copy(room, bytes)
	}
	draft.inheritFields(e)
	draft.SetDeadline(e.Deadline())
	return draft
}
