package datatypes

import (
	"slices"

	"github.com/redpoll/redpoll/internal/pack"
	"github.com/redpoll/redpoll/internal/table"
)

// Filter yields the set's members that are in all of the others if shared is
// set, and otherwise those that are in none. A packed set keeps its order.
func (s *Set) Filter(others []Set, shared bool, yield func(member []byte) bool) {
	if s.large == nil {
		s.All(func(member []byte) bool {
			rejects := func(other Set) bool { return other.Has(member) != shared }
			return slices.ContainsFunc(others, rejects) || yield(member)
		})
		return
	}
	// Large sets share one hash function, so a walk in order of hash moves forwards
	// through every index, hashes nothing, and reads a member only where hashes agree.
	var buffer [filterBatch + 8]table.Slot
	for cursor := uint64(0); ; {
		var batch []table.Slot
		batch, cursor = s.large.index.Scan(cursor, filterBatch, buffer[:0])
		for i := range others {
			batch = others[i].sift(s, batch, shared)
		}
		for _, slot := range batch {
			if !yield(s.decode(s.large.at(place(slot.Name())))) {
				return
			}
		}
		if cursor == 0 {
			return
		}
	}
}

// filterBatch is how many members are compared together, so that their cache misses overlap.
const filterBatch = 32

// sift keeps those slots of source whose members the set has, or those that it lacks.
func (s *Set) sift(source *Set, batch []table.Slot, present bool) []table.Slot {
	var buffer [filterBatch + 8]table.Slot
	kept, ours, theirs := batch[:0], s.large, source.large
	if ours == nil {
		return slices.DeleteFunc(batch, func(slot table.Slot) bool {
			return s.Has(source.decode(theirs.at(place(slot.Name())))) != present
		})
	}
	peers := ours.index.Match(batch, buffer[:0])
	for i, peer := range peers {
		if peer.Hash() == batch[i].Hash() {
			ours.prefetch(place(peer.Name()))
			theirs.prefetch(place(batch[i].Name()))
		}
	}
	for i, slot := range batch {
		found := peers[i].Hash() == slot.Hash()
		if found {
			entry := theirs.at(place(slot.Name()))
			entry, peer := entry[:pack.Size(entry)], ours.at(place(peers[i].Name()))
			found = len(peer) >= len(entry) && string(peer[:len(entry)]) == string(entry) || s.Has(source.decode(entry))
		}
		if found == present {
			kept = append(kept, slot)
		}
	}
	return kept
}
