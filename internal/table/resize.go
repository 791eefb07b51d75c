package table

import (
	"math/bits"
	"slices"
	"sort"

	"github.com/redpoll/redpoll/internal/memory"
)

// A segment is rebuilt at 4/5 full and grows at 15/16, so a slot costs under ten
// bytes at every size. It splits at a size that the sweeper can read whole for
// the sake of one expired key.
const (
	splitCount = 900
	mergeCount = splitCount / 2
	minHomes   = 8
	minSpill   = 8
)

func (s *segment) full() bool   { return s.count*16 >= s.homes*15 }
func (s *segment) sparse() bool { return s.count*5 < s.homes*2 && s.homes > 2*minHomes }

// newSegment builds a segment of sorted slots. The caller enters it in the directory.
func (t *Table) newSegment(prefix Hash, depth uint8, sorted []Slot, expected int, due int64) *segment {
	s := &segment{prefix: prefix, depth: depth, index: len(t.segments), due: never}
	t.segments = append(t.segments, s)
	t.resize(s, sorted, expected)
	t.setDue(s, due)
	return s
}

func (t *Table) freeSegment(s *segment) {
	t.setDue(s, never)
	t.heap.Free(s.ref)
	last := len(t.segments) - 1
	t.segments[s.index] = t.segments[last]
	t.segments[s.index].index = s.index
	t.segments = slices.Delete(t.segments, last, last+1)
}

func (t *Table) rebuild(s *segment, sorted []Slot) { t.resize(s, sorted, len(sorted)) }

func (t *Table) resize(s *segment, sorted []Slot, expected int) {
	homes := max(expected*5/4, minHomes)
	for spill := minSpill + homes/128; ; spill *= 2 {
		t.heap.Free(s.ref)
		s.ref, s.slots = memory.AllocSlice[Slot](t.heap, homes+spill)
		s.homes = uint32(len(s.slots) - spill)
		if s.fill(sorted) {
			break
		}
	}
	if len(t.segments) == 1 {
		t.widest = 0
	}
	t.widest = max(t.widest, len(s.slots))
}

// Reserve sizes a new table for some slots, so that it need not grow on the way.
func (t *Table) Reserve(count int) {
	if t.directory != nil {
		return
	}
	// Hashes fall unevenly, so the average segment must leave room.
	depth := uint8(min(bits.Len(uint(count*9/8/splitCount)), maxDepth))
	t.directory, t.shift = make([]*segment, 1<<depth), hashBits-depth
	for i := range t.directory {
		t.directory[i] = t.newSegment(Hash(i)<<t.shift, depth, nil, count>>depth, never)
	}
}

func (t *Table) grow(s *segment) {
	var buffer [splitCount * 4 / 3]Slot
	sorted := s.appendUsed(buffer[:0])
	if len(sorted) < splitCount || s.depth == maxDepth {
		t.rebuild(s, sorted)
		return
	}
	if s.depth == hashBits-t.shift {
		t.doubleDirectory()
	}
	middle := (s.prefix + s.end()) / 2
	cut := sort.Search(len(sorted), func(i int) bool { return sorted[i].Hash() >= middle })
	// Each half may be due much later than the whole was. Looking now spreads that
	// work out; otherwise all the heirs of one early deadline would fall due together.
	if s.due != never {
		t.setDue(s, 0)
	}
	s.depth++
	t.rebuild(s, sorted[:cut])
	t.enter(t.newSegment(middle, s.depth, sorted[cut:], len(sorted)-cut, s.due))
}

func (t *Table) shrink(s *segment) {
	var buffer [splitCount]Slot
	for s.depth > 0 {
		low, high := s, t.segmentOf(s.prefix^1<<(hashBits-s.depth))
		if low.depth != high.depth || low.count+high.count > mergeCount {
			break
		}
		if high.prefix < low.prefix {
			low, high = high, low
		}
		sorted := high.appendUsed(low.appendUsed(buffer[:0]))
		t.setDue(low, min(low.due, high.due))
		t.freeSegment(high)
		low.depth--
		t.rebuild(low, sorted)
		t.enter(low)
		s = low
	}
	if s.sparse() {
		t.rebuild(s, s.appendUsed(buffer[:0]))
	}
	if s.depth == 0 && len(t.directory) > 1 {
		t.directory, t.shift = []*segment{s}, hashBits
	}
}

// Defragment offers one of the table's blocks to memory.Heap.Relocate, and reports
// whether later steps have more.
func (t *Table) Defragment(step int) (more bool) {
	if step < len(t.segments) {
		s := t.segments[step]
		s.ref, s.slots = memory.RelocateSlice(t.heap, s.ref, s.slots)
	}
	return step+1 < len(t.segments)
}

func (t *Table) doubleDirectory() {
	doubled := make([]*segment, 2*len(t.directory))
	for i := range doubled {
		doubled[i] = t.directory[i/2]
	}
	t.directory = doubled
	t.shift--
}

func (t *Table) enter(s *segment) {
	for i := s.prefix >> t.shift; i < s.end()>>t.shift; i++ {
		t.directory[i] = s
	}
}
