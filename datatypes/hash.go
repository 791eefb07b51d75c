package datatypes

import (
	"github.com/redpoll/redpoll/internal/pack"
	"github.com/redpoll/redpoll/internal/table"
)

const maxPackedFields = 512

// A Hash maps fields to values. Packed, it is a run of field and value in turn,
// in order of insertion. Its large form is a dict.
type Hash struct {
	store *Store
	small packed
	large *dict
}

// OpenHash returns the hash in a cell.
func OpenHash(store *Store, cell Cell) Hash {
	bytes, contents := cell.Contents()
	large, _ := contents.(*dict)
	return Hash{store, packed{cell, bytes}, large}
}

// Len returns the number of fields.
func (h *Hash) Len() int {
	if h.large != nil {
		return h.large.Len()
	}
	return h.small.count()
}

// Compact reports whether Redis would hold this hash in its compact form.
func (h *Hash) Compact() bool { return h.large == nil && !hasLongItem(h.small.body()) }

// A Field is the result of looking a field up, whether or not it exists. It is
// valid until the hash changes.
type Field struct {
	name   []byte
	item   pack.Item
	value  []byte // encoded, and running on past its end; nil if the field is absent
	offset int    // in the packed form
	place  place  // in the large form
	hash   table.Hash
}

// Exists reports whether the hash has the field.
func (f *Field) Exists() bool { return f.value != nil }

// Find looks a field up.
func (h *Hash) Find(f *Field, name []byte) {
	f.name, f.value = name, nil
	f.item.Encode(name)
	var entry []byte
	if h.large != nil {
		f.hash = h.store.Hash(name)
		f.place, entry = h.large.find(f.hash, &f.item)
	} else if f.offset = f.item.Find(h.small.body(), true); f.offset >= 0 {
		entry = h.small.body()[f.offset:]
	}
	if entry != nil {
		f.value = entry[f.item.Size():]
	}
}

// Value returns the value of a field that exists.
func (h *Hash) Value(f *Field) []byte {
	value, _ := pack.Next(f.value, &h.store.Scratch)
	return value
}

// Put gives a field a value.
func (h *Hash) Put(f *Field, value []byte) {
	if h.large == nil && (!f.Exists() && h.Len() == maxPackedFields || !h.small.admits(max(len(f.name), len(value)))) {
		h.enlarge()
		h.Find(f, f.name)
	}
	var item pack.Item
	item.Encode(value)
	nameSize, valueSize := f.item.Size(), item.Size()
	switch {
	case h.large == nil && f.Exists():
		item.Put(h.small.splice(f.offset+nameSize, pack.Size(f.value), valueSize, 0))
	case h.large == nil:
		item.Put(f.item.Put(h.small.splice(len(h.small.body()), 0, nameSize+valueSize, 1)))
	case f.Exists() && pack.Size(f.value) == valueSize:
		item.Put(h.large.nodes.Edit(f.place.node())[f.place.offset()+nameSize:])
	default:
		if f.Exists() {
			h.large.remove(f.hash, f.place)
		}
		item.Put(f.item.Put(h.large.add(f.hash, nameSize+valueSize)))
	}
}

func (h *Hash) enlarge() {
	large := newDict(h.store, true)
	for run := h.small.body(); len(run) > 0; {
		run = run[copy(large.add(large.hashOf(run), large.entrySize(run)), run):]
	}
	h.small.replace(large)
	h.large = large
}

// Get returns a field's value.
func (h *Hash) Get(name []byte) (value []byte, found bool) {
	var f Field
	if h.Find(&f, name); !f.Exists() {
		return nil, false
	}
	return h.Value(&f), true
}

// Set gives a field a value, and reports whether the field is new.
func (h *Hash) Set(name, value []byte) (added bool) {
	var f Field
	h.Find(&f, name)
	added = !f.Exists()
	h.Put(&f, value)
	return added
}

// Delete removes a field, and reports whether it was there.
func (h *Hash) Delete(name []byte) bool {
	var f Field
	switch h.Find(&f, name); {
	case !f.Exists():
		return false
	case h.large != nil:
		h.large.remove(f.hash, f.place)
	default:
		h.small.splice(f.offset, f.item.Size()+pack.Size(f.value), 0, -1)
	}
	return true
}

func (h *Hash) decode(entry []byte) (name, value, rest []byte) {
	name, rest = pack.Next(entry, &h.store.Scratch)
	value, rest = pack.Next(rest, &h.store.Scratch)
	return name, value, rest
}

// All yields every field and its value.
func (h *Hash) All(yield func(name, value []byte) bool) {
	if h.large != nil {
		h.large.each(func(entry []byte) bool {
			name, value, _ := h.decode(entry)
			return yield(name, value)
		})
	}
	for run := h.small.body(); len(run) > 0; {
		var name, value []byte
		if name, value, run = h.decode(run); !yield(name, value) {
			return
		}
	}
}

// Scan visits about count fields from a cursor on, and returns the next cursor,
// or 0 at the end. A packed hash is visited whole.
func (h *Hash) Scan(cursor uint64, count int, visit func(name, value []byte)) uint64 {
	if h.large == nil {
		for name, value := range h.All {
			visit(name, value)
		}
		return 0
	}
	return h.large.scan(cursor, count, func(entry []byte) {
		name, value, _ := h.decode(entry)
		visit(name, value)
	})
}

// Sample yields count random fields. If distinct is set, count is at most Len.
func (h *Hash) Sample(count int, distinct bool, yield func(name, value []byte) bool) {
	decoded := func(entry []byte) bool {
		name, value, _ := h.decode(entry)
		return yield(name, value)
	}
	if h.large != nil {
		h.large.sample(count, distinct, decoded)
		return
	}
	pairSize := func(entry []byte) int { return pack.Skip(entry, 2) }
	sampleRun(h.store.Random, h.small.body(), h.Len(), count, distinct, pairSize, decoded)
}
