package datatypes

import (
	"encoding/binary"
	"slices"

	"github.com/redpoll/redpoll/internal/pack"
	"github.com/redpoll/redpoll/internal/table"
)

// Filter yields the set's members that are in all of the others if shared is
// set, and otherwise those that are in none. A packed set keeps its order.
func (s *Set) Filter(others []Set, shared bool, yield func(member []byte) bool) {
	if s.Integers() {
		s.filterInts(others, shared, yield)
		return
	}
	if s.large == nil {
		s.filterRun(others, shared, yield)
		return
	}
	s.filterLarge(others, shared, func(batch []table.Slot) bool {
		for _, slot := range batch {
			if !yield(s.decode(s.large.at(place(slot.Name())))) {
				return false
			}
		}
		return true
	})
}

func (s *Set) filterInts(others []Set, shared bool, yield func([]byte) bool) {
	ints := intset(s.small.body())
	for i := range s.Len() {
		n, passed := ints.at(i), 0
		for passed < len(others) && others[passed].hasInt(n) == shared {
			passed++
		}
		if passed == len(others) && !yield(s.store.Scratch.Int(n)) {
			return
		}
	}
}

func (s *Set) hasInt(n int64) bool {
	if !s.Integers() {
		return s.Has(s.store.Scratch.Int(n))
	}
	_, found := intset(s.small.body()).search(s.small.count(), n)
	return found
}

func (s *Set) filterRun(others []Set, shared bool, yield func([]byte) bool) {
	for run := s.small.body(); len(run) > 0; run = run[pack.Size(run):] {
		member, passed := s.decode(run), 0
		for passed < len(others) && others[passed].Has(member) == shared {
			passed++
		}
		if passed == len(others) && !yield(member) {
			return
		}
	}
}

// CountShared counts the set's members that are in all of the others, up to a limit.
func (s *Set) CountShared(others []Set, limit int) (n int) {
	if s.large == nil {
		s.Filter(others, true, func([]byte) bool {
			n++
			return n < limit
		})
		return n
	}
	s.filterLarge(others, true, func(batch []table.Slot) bool {
		n += len(batch)
		return n < limit
	})
	return min(n, limit)
}

const (
	// filterBatch is how many members are compared together, so that their cache misses overlap.
	filterBatch = 48
	filterRoom  = filterBatch + 8 // for those that share the last one's hash
)

// filterLarge walks a large set in order of hash. All sets share one hash
// function, so that moves forwards through every index, hashes nothing, and reads
// a member only where the hashes agree.
func (s *Set) filterLarge(others []Set, shared bool, yield func([]table.Slot) bool) {
	var buffer [filterRoom]table.Slot
	for cursor := uint64(0); ; {
		var batch []table.Slot
		batch, cursor = s.large.index.Scan(cursor, filterBatch, buffer[:0])
		for i := range others {
			batch = others[i].sift(s, batch, shared)
		}
		if !yield(batch) || cursor == 0 {
			return
		}
	}
}

// sift keeps those slots of source whose members the set has, or those that it lacks.
func (s *Set) sift(source *Set, batch []table.Slot, present bool) []table.Slot {
	kept, ours, theirs := batch[:0], s.large, source.large
	if ours == nil || ours.stem != theirs.stem || len(batch) > filterRoom {
		return slices.DeleteFunc(batch, func(slot table.Slot) bool {
			return s.Has(source.decode(theirs.at(place(slot.Name())))) != present
		})
	}
	var buffer [filterRoom]table.Slot
	var addresses [filterRoom]struct{ ours, theirs *[8]byte }
	var alike [filterRoom]bool
	peers := ours.index.Match(batch, buffer[:0])[:len(batch)]
	for i, slot := range batch {
		if a, b := place(peers[i].Name()), place(slot.Name()); peers[i].Hash() == slot.Hash() {
			addresses[i].ours, addresses[i].theirs = ours.nodes.Word(a.node(), a.offset()), theirs.nodes.Word(b.node(), b.offset())
		}
	}
	// This loop is short enough for its cache misses to overlap.
	for i, a := range addresses[:len(batch)] {
		if a.ours != nil {
			alike[i] = pack.SameInWord(binary.LittleEndian.Uint64(a.ours[:]), binary.LittleEndian.Uint64(a.theirs[:]))
		}
	}
	for i, slot := range batch {
		found := alike[i]
		if !found && addresses[i].ours != nil {
			entry := theirs.at(place(slot.Name()))
			// Another member with the same hash may follow the first.
			found = pack.Same(entry, ours.at(place(peers[i].Name()))) || s.Has(source.decode(entry))
		}
		if found == present {
			kept = append(kept, slot)
		}
	}
	return kept
}
