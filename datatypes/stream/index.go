package stream

import (
	"slices"
	"unsafe"

	"github.com/redpoll/redpoll/internal/memory"
)

const leafRecords = 128

// An index maps IDs to values, in order. Its records lie off the Go heap in
// leaves, and are cheapest to add at the end and remove from the front, which is
// what streams mostly do. A pointer to a record is valid until the index changes.
type index[V comparable] struct {
	leaves []leaf[V] // none is empty
	count  int
}

type record[V comparable] struct {
	value V // first, since an empty last field would be padded
	id    ID
}

type leaf[V comparable] struct {
	room     []record[V]
	ref      memory.Ref
	from, to int32
}

func (l *leaf[V]) records() []record[V] { return l.room[l.from:l.to] }
func (l *leaf[V]) len() int             { return int(l.to - l.from) }

// rehouse moves the records to the start of a new block with room for some number.
func (l *leaf[V]) rehouse(heap *memory.Heap, capacity int) {
	ref, room := memory.AllocSlice[record[V]](heap, capacity)
	count := copy(room, l.records())
	heap.Free(l.ref)
	*l = leaf[V]{room: room[:capacity], ref: ref, to: int32(count)}
}

// find returns where the first record not below an ID is, or would be. The place
// in the leaf may be its end. The index must not be empty.
func (x *index[V]) find(id ID) (leafAt, at int) {
	for high := len(x.leaves) - 1; leafAt < high; {
		middle := (leafAt + high) / 2
		if l := &x.leaves[middle]; l.room[l.to-1].id.Less(id) {
			leafAt = middle + 1
		} else {
			high = middle
		}
	}
	records := x.leaves[leafAt].records()
	if !records[0].id.Less(id) {
		return leafAt, 0
	}
	for high := len(records); at < high; {
		if middle := (at + high) / 2; records[middle].id.Less(id) {
			at = middle + 1
		} else {
			high = middle
		}
	}
	return leafAt, at
}

// ceiling returns the first record not below an ID, or nil.
func (x *index[V]) ceiling(id ID) *record[V] {
	if x.count == 0 || x.last().id.Less(id) {
		return nil
	}
	leafAt, at := x.find(id)
	return &x.leaves[leafAt].records()[at]
}

func (x *index[V]) get(id ID) *record[V] {
	if r := x.ceiling(id); r != nil && r.id == id {
		return r
	}
	return nil
}

// last needs an index that is not empty.
func (x *index[V]) last() *record[V] {
	l := &x.leaves[len(x.leaves)-1]
	return &l.room[l.to-1]
}

// from visits the records from an ID on, until visit returns false. It must not add or remove any.
func (x *index[V]) from(id ID, visit func(*record[V]) bool) {
	if x.count == 0 {
		return
	}
	for leafAt, at := x.find(id); leafAt < len(x.leaves); leafAt, at = leafAt+1, 0 {
		for records := x.leaves[leafAt].records(); at < len(records); at++ {
			if !visit(&records[at]) {
				return
			}
		}
	}
}

// insert adds a record whose ID is new.
func (x *index[V]) insert(heap *memory.Heap, id ID, value V) *record[V] {
	leafAt, at := len(x.leaves)-1, 0
	switch {
	case x.count == 0:
		leafAt, x.leaves = 0, append(x.leaves, leaf[V]{})
	case x.last().id.Less(id):
		at = x.leaves[leafAt].len()
	default:
		leafAt, at = x.find(id)
	}
	if x.leaves[leafAt].len() == leafRecords {
		leafAt, at = x.split(heap, leafAt, at)
	}
	l := &x.leaves[leafAt]
	if int(l.to) == len(l.room) {
		l.rehouse(heap, min(max(2*l.len(), 2), leafRecords))
	}
	l.to++
	records := l.records()
	copy(records[at+1:], records[at:])
	records[at] = record[V]{value, id}
	x.count++
	return &records[at]
}

// split makes room at a place in a full leaf, and returns where that place now is.
func (x *index[V]) split(heap *memory.Heap, leafAt, at int) (int, int) {
	kept := leafRecords / 2
	if at == leafRecords {
		kept = leafRecords // Appending leaves full leaves behind.
	}
	l := &x.leaves[leafAt]
	right := leaf[V]{room: l.room, from: int32(kept), to: l.to}
	right.rehouse(heap, leafRecords)
	l.to = int32(kept)
	if x.leaves = slices.Insert(x.leaves, leafAt+1, right); at < kept {
		return leafAt, at
	}
	return leafAt + 1, at - kept
}

// remove deletes a record, and returns its value if there was one.
func (x *index[V]) remove(heap *memory.Heap, id ID) (value V, found bool) {
	if x.count == 0 {
		return value, false
	}
	leafAt, at := x.find(id)
	l := &x.leaves[leafAt]
	records := l.records()
	if at == len(records) || records[at].id != id {
		return value, false
	}
	if value = records[at].value; at <= len(records)/2 {
		copy(records[1:], records[:at])
		l.from++
	} else {
		copy(records[at:], records[at+1:])
		l.to--
	}
	const fewRecords = 16
	switch x.count--; {
	case l.len() == 0:
		x.dropLeaf(heap, leafAt)
	case leafAt > 0 && x.leaves[leafAt-1].len()+l.len() <= leafRecords*3/4:
		left := &x.leaves[leafAt-1]
		left.rehouse(heap, left.len()+l.len())
		left.to += int32(copy(left.room[left.to:], l.records()))
		x.dropLeaf(heap, leafAt)
	case len(l.room) > fewRecords && l.len() <= len(l.room)/4:
		l.rehouse(heap, l.len())
	}
	return value, true
}

func (x *index[V]) dropLeaf(heap *memory.Heap, at int) {
	const fewLeaves = 16
	if heap.Free(x.leaves[at].ref); len(x.leaves) > fewLeaves && at < len(x.leaves)/2 {
		copy(x.leaves[1:], x.leaves[:at])
		x.leaves[0], x.leaves = leaf[V]{}, x.leaves[1:]
	} else if x.leaves = slices.Delete(x.leaves, at, at+1); len(x.leaves) == 0 && cap(x.leaves) > 4 {
		x.leaves = nil
	}
}

func (x *index[V]) size() int {
	size := cap(x.leaves) * int(unsafe.Sizeof(leaf[V]{}))
	for i := range x.leaves {
		size += len(x.leaves[i].room) * int(unsafe.Sizeof(record[V]{}))
	}
	return size
}

const leavesPerStep = 32

// defragment is like table.Table.Defragment.
func (x *index[V]) defragment(heap *memory.Heap, step int) (more bool) {
	end := min((step+1)*leavesPerStep, len(x.leaves))
	for i := step * leavesPerStep; i < end; i++ {
		l := &x.leaves[i]
		l.ref, l.room = memory.RelocateSlice(heap, l.ref, l.room)
	}
	return end < len(x.leaves)
}

// release frees some leaves, and reports whether any are left.
func (x *index[V]) release(heap *memory.Heap) (more bool) {
	for range min(leavesPerStep, len(x.leaves)) {
		last := len(x.leaves) - 1
		x.count -= x.leaves[last].len()
		x.dropLeaf(heap, last)
	}
	return x.count > 0
}
