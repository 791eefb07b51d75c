package table

import (
	"github.com/redpoll/redpoll/internal/memory"
)

// A segment indexes the hashes that start with one prefix.
type segment struct {
	slots  []Slot // the homes, then room to spill past the last; the final slot stays empty
	homes  uint32
	count  uint32
	prefix Hash // its lowest hash
	depth  uint8
	index  int // in Table.segments
	ref    memory.Ref
	due    int64
}

func (s *segment) end() Hash { return s.prefix + 1<<(hashBits-s.depth) }

// home scales the bits after the prefix to a slot, which keeps hashes in order.
func (s *segment) home(hash Hash) int {
	fraction := uint32(hash) << ((32 - hashBits + s.depth) & 31)
	return int(uint64(fraction) * uint64(s.homes) >> 32)
}

// seek returns the first slot from hash's home on that is empty or not lower.
func (s *segment) seek(hash Hash) int {
	i, lowest, slots := s.home(hash), Slot(hash)<<nameBits, s.slots
	for slots[i] < lowest {
		i++
	}
	return i
}

func (s *segment) indexOf(slot Slot) int {
	i := s.seek(slot.Hash())
	for s.slots[i] != slot {
		i++
	}
	return i
}

// insert reports false, and changes nothing, if the segment is too full.
func (s *segment) insert(slot Slot) bool {
	if s.full() {
		return false
	}
	at := s.seek(slot.Hash())
	gap := at
	for s.slots[gap] != empty {
		gap++
	}
	if gap == len(s.slots)-1 {
		return false
	}
	copy(s.slots[at+1:], s.slots[at:gap])
	s.slots[at] = slot
	s.count++
	return true
}

func (s *segment) remove(i int) {
	slots := s.slots
	for next := slots[i+1]; next != empty && s.home(next.Hash()) <= i; next = slots[i+1] {
		slots[i] = next
		i++
	}
	slots[i] = empty
	s.count--
}

// fill lays out sorted slots, and reports false if they spill too far.
func (s *segment) fill(sorted []Slot) bool {
	slots := s.slots
	for i := range slots {
		slots[i] = empty
	}
	next := 0
	for _, slot := range sorted {
		next = max(next, s.home(slot.Hash()))
		// Besides the final slot, one is left for the insert that made it grow.
		if next >= len(slots)-2 {
			return false
		}
		slots[next] = slot
		next++
	}
	s.count = uint32(len(sorted))
	return true
}

func (s *segment) appendUsed(dst []Slot) []Slot {
	for _, slot := range s.slots {
		if slot != empty {
			dst = append(dst, slot)
		}
	}
	return dst
}
