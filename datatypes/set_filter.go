package datatypes

import (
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
	var entries [filterRoom]struct{ ours, theirs []byte }
	for i, peer := range ours.index.Match(batch, buffer[:0]) {
		if e := &entries[i]; peer.Hash() == batch[i].Hash() {
			e.ours, e.theirs = ours.at(place(peer.Name())), theirs.at(place(batch[i].Name()))
			prefetchEntry(e.ours)
			prefetchEntry(e.theirs)
		}
	}
	for i, slot := range batch {
		e, found := &entries[i], false
		if e.ours != nil {
			size := pack.Size(e.theirs)
			// Another member with the same hash may follow the first.
			found = size <= len(e.ours) && string(e.ours[:size]) == string(e.theirs[:size]) || s.Has(source.decode(e.theirs))
		}
		if found == present {
			kept = append(kept, slot)
		}
	}
	return kept
}
