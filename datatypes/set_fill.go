package datatypes

import (
	"slices"

	"github.com/redpoll/redpoll/internal/numeric"
	"github.com/redpoll/redpoll/internal/pack"
	"github.com/redpoll/redpoll/internal/table"
)

// A set that is filled at once takes the form that adding each member would give it.

// fewMembers is how many members are gathered on the stack.
const fewMembers = 32

// FillFiltered fills an empty set with what source.Filter would yield.
func (s *Set) FillFiltered(source *Set, others []Set, shared bool) {
	members := make([][]byte, 0, fewMembers)
	if source.large == nil {
		source.Filter(others, shared, func(member []byte) bool {
			members = append(members, member)
			return true
		})
		s.fillDistinct(members)
		return
	}
	slots := make([]table.Slot, 0, source.Len())
	source.filterLarge(others, shared, func(batch []table.Slot) bool {
		slots = append(slots, batch...)
		return true
	})
	if len(slots) > maxPackedInts {
		s.adopt(source.large.subset(slots))
		return
	}
	for _, slot := range slots {
		members = append(members, source.decode(source.large.at(place(slot.Name()))))
	}
	s.fillDistinct(members)
}

// FillUnion fills an empty set with the members of some others.
func (s *Set) FillUnion(sets []Set) {
	largest, total, integers := 0, 0, true
	for i := range sets {
		if sets[i].Len() > sets[largest].Len() {
			largest = i
		}
		total += sets[i].Len()
		integers = integers && (sets[i].Integers() || sets[i].Len() == 0)
	}
	if integers && total <= maxPackedInts {
		ints := make([]int64, 0, fewMembers)
		for i := range sets {
			for j := range sets[i].Len() {
				ints = append(ints, intset(sets[i].small.body()).at(j))
			}
		}
		slices.Sort(ints)
		s.small.fillInts(slices.Compact(ints))
		return
	}
	cloned := sets[largest].Len() > maxPackedInts
	if cloned {
		s.adopt(sets[largest].large.clone())
	}
	for i := range sets {
		if !cloned || i != largest {
			for member := range sets[i].Each {
				s.Add(member)
			}
		}
	}
}

// fillDistinct packs as many members as it can with one allocation, and adds the rest.
func (s *Set) fillDistinct(members [][]byte) {
	ints := make([]int64, 0, fewMembers)
	for _, member := range members[:min(len(members), maxPackedInts)] {
		n, ok := numeric.ParseInt(member)
		if !ok {
			break
		}
		ints = append(ints, n)
	}
	done := len(ints)
	if done > 0 {
		slices.Sort(ints)
		s.small.fillInts(ints)
	} else {
		done = s.fillShort(members[:min(len(members), maxPackedMembers)])
	}
	for _, member := range members[done:] {
		s.Add(member)
	}
}

// fillShort packs the members before the first long one, and returns their number.
func (s *Set) fillShort(members [][]byte) (count int) {
	var item pack.Item
	size := 0
	for ; count < len(members) && len(members[count]) <= shortItemBytes; count++ {
		item.Encode(members[count])
		size += item.Size()
	}
	if count > 0 {
		gap := s.small.splice(0, 0, size, count)
		for _, member := range members[:count] {
			item.Encode(member)
			gap = item.Put(gap)
		}
	}
	return count
}
