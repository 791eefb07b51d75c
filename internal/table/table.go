// Package table is the hash index of the keyspace and of large collections. It
// maps a hash to names, and leaves it to the caller to compare what they name.
//
// A directory picks a segment by the top bits of the hash. Segments grow, split,
// shrink and merge one at a time, so no operation ever rehashes the whole table.
//
// Invariant: the slots of a segment are sorted by hash, and each lies at or
// after its home with no gap between. So a miss stops early, resizing is one
// sequential pass, and a hash value serves as a cursor that survives both.
package table

import (
	"hash/maphash"
	"math/rand/v2"
	"slices"

	"github.com/google/btree"

	"github.com/redpoll/redpoll/internal/memory"
)

const (
	hashBits = 28
	nameBits = 64 - hashBits
	maxDepth = hashBits - 4
)

// A Hash is the part of an item's hash that the table keeps.
type Hash uint32

// HashOf hashes an item. A secret seed keeps clients from choosing collisions.
func HashOf(seed maphash.Seed, item []byte) Hash {
	// The highest value is left to mark empty slots.
	return min(Hash(maphash.Bytes(seed, item)>>nameBits), empty.Hash()-1)
}

// A Slot is a hash and the name of an item that has it.
type Slot uint64

const empty = ^Slot(0)

func makeSlot(hash Hash, name uint64) Slot {
	if name>>nameBits != 0 {
		panic("out of memory: a table cannot name more data")
	}
	return Slot(hash)<<nameBits | Slot(name)
}

// Hash returns the slot's hash.
func (s Slot) Hash() Hash { return Hash(s >> nameBits) }

// Name returns the slot's name.
func (s Slot) Name() uint64 { return uint64(s) & (1<<nameBits - 1) }

// A Table is a multiset of slots.
type Table struct {
	heap      *memory.Heap
	directory []*segment
	segments  []*segment
	shift     uint8 // a hash shifted by this much indexes the directory
	count     int
	widest    int // no segment has more slots
	due       *btree.BTreeG[*segment]
}

// New returns an empty table, which holds no memory.
func New(heap *memory.Heap) Table { return Table{heap: heap, shift: hashBits} }

// Len returns the number of slots in use.
func (t *Table) Len() int { return t.count }

// Size returns the bytes that the table occupies.
func (t *Table) Size() (size int) {
	for _, s := range t.segments {
		size += 8 * len(s.slots)
	}
	return size
}

func (t *Table) segmentOf(hash Hash) *segment { return t.directory[hash>>(t.shift&31)] }

// Home returns where Find will start to read, for prefetching. It may be nil.
func (t *Table) Home(hash Hash) *Slot {
	if t.count == 0 {
		return nil
	}
	s := t.segmentOf(hash)
	return &s.slots[s.home(hash)]
}

// Find returns the slots with a hash. They are valid until the table changes.
func (t *Table) Find(hash Hash) []Slot {
	if t.count == 0 {
		return nil
	}
	s := t.segmentOf(hash)
	start := s.seek(hash)
	end := start
	for s.slots[end].Hash() == hash {
		end++
	}
	return s.slots[start:end]
}

// First returns the first of the slots that Find would.
func (t *Table) First(hash Hash) (slot Slot, found bool) {
	if t.count == 0 {
		return 0, false
	}
	s := t.segmentOf(hash)
	slot = s.slots[s.seek(hash)]
	return slot, slot.Hash() == hash
}

// Insert adds a slot.
func (t *Table) Insert(hash Hash, name uint64) {
	if t.directory == nil {
		t.Reserve(1)
	}
	for slot := makeSlot(hash, name); !t.segmentOf(hash).insert(slot); {
		t.grow(t.segmentOf(hash))
	}
	t.count++
}

// Rename changes the name in a slot that exists.
func (t *Table) Rename(hash Hash, from, to uint64) {
	s := t.segmentOf(hash)
	s.slots[s.indexOf(makeSlot(hash, from))] = makeSlot(hash, to)
}

// Delete removes a slot that exists.
func (t *Table) Delete(hash Hash, name uint64) {
	s := t.segmentOf(hash)
	s.remove(s.indexOf(makeSlot(hash, name)))
	t.count--
	if s.sparse() {
		t.shrink(s)
	}
}

// Match appends, for each of some slots in order of hash, the first of this
// table's that is not lower. If the two hashes differ, the table has no such hash.
func (t *Table) Match(sorted, dst []Slot) []Slot {
	if t.count == 0 {
		return append(dst, slices.Repeat([]Slot{empty}, len(sorted))...)
	}
	for len(sorted) > 0 {
		s := t.segmentOf(sorted[0].Hash())
		at, end, slots, done := 0, s.end(), s.slots, 0
		for ; done < len(sorted) && sorted[done].Hash() < end; done++ {
			lowest := Slot(sorted[done].Hash()) << nameBits
			for at = max(at, s.home(lowest.Hash())); slots[at] < lowest; {
				at++
			}
			dst = append(dst, slots[at])
		}
		sorted = sorted[done:]
	}
	return dst
}

// Scan appends slots in order of hash, from cursor on, until it has count of them,
// at least 1, and all that share the last one's hash. It returns the cursor to go
// on from, or 0 at the end.
func (t *Table) Scan(cursor uint64, count int, dst []Slot) (_ []Slot, next uint64) {
	for t.count > 0 && cursor < 1<<hashBits {
		s := t.segmentOf(Hash(cursor))
		for _, slot := range s.slots[s.seek(Hash(cursor)):] {
			if slot == empty {
				continue
			}
			if count <= 0 && slot.Hash() != dst[len(dst)-1].Hash() {
				return dst, uint64(slot.Hash())
			}
			dst = append(dst, slot)
			count--
		}
		cursor = uint64(s.end())
	}
	return dst, 0
}

// Random returns each slot of a table that is not empty with equal chance.
func (t *Table) Random(random *rand.Rand) Slot {
	for {
		slots := t.segments[random.IntN(len(t.segments))].slots
		if i := random.IntN(t.widest); i < len(slots) && slots[i] != empty {
			return slots[i]
		}
	}
}

// Release frees one segment and reports whether any are left. If drop is not
// nil it is given the segment's slots first. The table is of no other use after.
func (t *Table) Release(drop func([]Slot)) (more bool) {
	if len(t.segments) == 0 {
		return false
	}
	s := t.segments[len(t.segments)-1]
	if drop != nil {
		drop(s.appendUsed(make([]Slot, 0, s.count)))
	}
	t.freeSegment(s)
	return len(t.segments) > 0
}
