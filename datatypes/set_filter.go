package datatypes

import (
	"github.com/redpoll/redpoll/internal/pack"
	"github.com/redpoll/redpoll/internal/table"
)

// filterBatch is how many members are looked up together, so that their cache
// misses overlap.
const filterBatch = 16

type candidate struct {
	member []byte
	hash   table.Hash
}

// Filter yields, in the set's own order, its members that are in all of the
// others if shared is set, and otherwise those that are in none.
func (s *Set) Filter(others []Set, shared bool, yield func(member []byte) bool) {
	var buffer [filterBatch]candidate
	batch := buffer[:0]
	flush := func() bool {
		for i := 0; i < len(others) && len(batch) > 0; i++ {
			batch = others[i].sift(batch, shared)
		}
		for _, c := range batch {
			if !yield(c.member) {
				return false
			}
		}
		batch = buffer[:0]
		return true
	}
	for member := range s.All {
		if batch = append(batch, candidate{member: member}); len(batch) == filterBatch && !flush() {
			return
		}
	}
	flush()
}

// sift keeps the candidates that the set has, or those that it lacks.
func (s *Set) sift(batch []candidate, present bool) []candidate {
	// A smaller index is in the cache after the first few lookups.
	const minPrefetchedMembers = 4096
	kept, large := batch[:0], s.large
	if large == nil {
		for _, c := range batch {
			if s.Has(c.member) == present {
				kept = append(kept, c)
			}
		}
		return kept
	}
	for i := range batch {
		batch[i].hash = s.store.Hash(batch[i].member)
	}
	if large.Len() >= minPrefetchedMembers {
		for _, c := range batch {
			large.PrefetchIndex(c.hash)
		}
		for _, c := range batch {
			large.PrefetchMember(c.hash)
		}
	}
	var item pack.Item
	for _, c := range batch {
		item.Encode(c.member)
		if _, entry := large.find(c.hash, &item); (entry != nil) == present {
			kept = append(kept, c)
		}
	}
	return kept
}
