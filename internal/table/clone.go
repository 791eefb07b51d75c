package table

import "github.com/redpoll/redpoll/internal/memory"

// Clone returns a table of the same shape, with each name passed through rename
// and nothing due.
func (t *Table) Clone(rename func(name uint64) uint64) Table {
	clone := *t
	clone.directory, clone.segments, clone.due = nil, make([]*segment, len(t.segments)), nil
	if t.directory != nil {
		clone.directory = make([]*segment, len(t.directory))
	}
	for i, original := range t.segments {
		s := *original
		s.ref, s.slots = memory.AllocSlice[Slot](t.heap, len(original.slots))
		s.due = never
		for j, slot := range original.slots {
			if slot != empty {
				slot = makeSlot(slot.Hash(), rename(slot.Name()))
			}
			s.slots[j] = slot
		}
		clone.segments[i] = &s
		clone.enter(&s)
	}
	return clone
}
