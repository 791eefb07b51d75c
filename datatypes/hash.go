package datatypes

import (
	"github.com/redpoll/redpoll/internal/pack"
	"github.com/redpoll/redpoll/internal/table"
)

const maxPackedFields = 512

// A Hash maps fields to values. Packed, it is a run of field and value in turn,
// in order of insertion unless some have deadlines. Its large form is a dict.
type Hash struct {
	store *Store
	small packed
	large *dict

	expiredBefore int64
}

// Open makes a zero Hash the hash in a cell.
func (h *Hash) Open(store *Store, cell Cell) {
	h.store = store
	h.large, _ = h.small.open(cell).(*dict)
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

	deadline int64
	hidden   bool
}

// Exists reports whether the hash has the field.
func (f *Field) Exists() bool { return f.value != nil && !f.hidden }

// Find looks a field up.
func (h *Hash) Find(f *Field, name []byte) {
	f.name, f.value, f.deadline, f.hidden = name, nil, 0, false
	f.item.Encode(name)
	var entry []byte
	if h.large != nil {
		f.hash = h.store.Hash(name)
		f.place, entry = h.large.find(f.hash, &f.item)
	} else {
		if h.small.timed() {
			f.offset = findTimed(h.small.body(), &f.item)
		} else {
			f.offset = f.item.Find(h.small.body(), true)
		}
		if f.offset >= 0 {
			entry = h.small.body()[f.offset:]
		}
	}
	if entry != nil {
		f.deadline, f.value = cutDeadline(entry[f.item.Size():])
		f.hidden = h.hides(f.deadline)
	}
}

// Value returns the value of a field that exists.
func (h *Hash) Value(f *Field) []byte {
	value, _ := pack.Next(f.value, &h.store.Scratch)
	return value
}

// Put gives a field that is not hidden a value, and keeps its deadline.
func (h *Hash) Put(f *Field, value []byte) { h.put(f, value, f.deadline) }

// PutUntil gives a field a value and a deadline, which may be 0.
func (h *Hash) PutUntil(f *Field, value []byte, deadline int64) {
	if h.put(f, value, deadline); deadline|f.deadline != 0 {
		h.retime(f, deadline, deadline)
	}
}

// Append is PutUntil for a new field, which goes behind others with its deadline
// rather than before them. So a hash that is read back keeps its order.
func (h *Hash) Append(f *Field, value []byte, deadline int64) {
	if h.put(f, value, deadline); deadline != 0 {
		h.retime(f, deadline, deadline+1)
	}
}

func (h *Hash) put(f *Field, value []byte, deadline int64) {
	stored := f.value != nil
	if h.large == nil && (!stored && h.Len() == maxPackedFields || !h.small.admits(max(len(f.name), len(value)))) {
		h.enlarge()
		h.Find(f, f.name)
	}
	var item pack.Item
	item.Encode(value)
	nameSize, size := f.item.Size(), deadlineSize(deadline)+item.Size()
	var gap []byte // for what follows the name
	switch {
	case h.large == nil && stored:
		gap = h.small.splice(f.offset+nameSize, f.sizeAfterName(), size, 0)
	case h.large == nil:
		f.offset = len(h.small.body())
		gap = f.item.Put(h.small.splice(f.offset, 0, nameSize+size, 1))
	case stored && f.sizeAfterName() == size:
		gap = h.large.nodes.Edit(f.place.node())[f.place.offset()+nameSize:]
	default:
		if stored {
			h.large.remove(f.hash, f.place)
		}
		gap = f.item.Put(h.large.add(f.hash, nameSize+size))
	}
	item.Put(putDeadline(gap, deadline))
}

func (f *Field) sizeAfterName() int { return deadlineSize(f.deadline) + pack.Size(f.value) }

func (h *Hash) enlarge() {
	large := newDict(h.store, true, "")
	for run := h.small.body(); len(run) > 0; {
		run = run[copy(large.add(large.hashOf(run), large.entrySize(run)), run):]
	}
	if h.small.timed() {
		large.markDeadlines()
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

// Set gives a field a value and no deadline, and reports whether the field is new.
func (h *Hash) Set(name, value []byte) (added bool) {
	var f Field
	h.Find(&f, name)
	added = !f.Exists()
	h.PutUntil(&f, value, 0)
	return added
}

// Delete removes a field, hidden or not, and reports whether it existed.
func (h *Hash) Delete(name []byte) bool {
	var f Field
	if h.Find(&f, name); f.value != nil {
		h.Remove(&f)
	}
	return f.Exists()
}

// Remove removes a field that exists or is hidden.
func (h *Hash) Remove(f *Field) {
	if h.large != nil {
		h.large.countDeadline(f.hash, f.deadline, 0)
		h.large.remove(f.hash, f.place)
	} else {
		h.small.splice(f.offset, f.item.Size()+f.sizeAfterName(), 0, -1)
	}
}

func (h *Hash) decode(entry []byte) (name, value, rest []byte, visible bool) {
	name, rest = pack.Next(entry, &h.store.Scratch)
	deadline, rest := cutDeadline(rest)
	value, rest = pack.Next(rest, &h.store.Scratch)
	return name, value, rest, !h.hides(deadline)
}

// entries yields every field, hidden or not, as the bytes from its start on.
func (h *Hash) entries(yield func(entry []byte) bool) {
	if h.large != nil {
		h.large.each(yield)
	}
	for run := h.small.body(); len(run) > 0 && yield(run); {
		run = run[fieldSize(run):]
	}
}

// All yields every field and its value.
func (h *Hash) All(yield func(name, value []byte) bool) {
	if h.large != nil {
		h.large.each(func(entry []byte) bool {
			name, value, _, visible := h.decode(entry)
			return !visible || yield(name, value)
		})
	}
	for run := h.small.body(); len(run) > 0; {
		name, value, rest, visible := h.decode(run)
		if run = rest; visible && !yield(name, value) {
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
		if name, value, _, visible := h.decode(entry); visible {
			visit(name, value)
		}
	})
}

// Sample yields count random fields. If distinct is set, at least so many are Visible.
func (h *Hash) Sample(count int, distinct bool, yield func(name, value []byte) bool) {
	decoded := func(entry []byte) bool {
		name, value, _, _ := h.decode(entry)
		return yield(name, value)
	}
	switch {
	case h.Due():
		h.sampleVisible(count, distinct, decoded)
	case h.large != nil:
		h.large.sample(count, distinct, decoded)
	default:
		sampleRun(h.store.Random, h.small.body(), h.Len(), count, distinct, fieldSize, decoded)
	}
}
