package datatypes

import (
	"encoding/binary"

	"github.com/redpoll/redpoll/internal/pack"
	"github.com/redpoll/redpoll/internal/table"
)

// A field's deadline lies between its name and its value, as an item that is
// marked dead so that it cannot be taken for a value. Other fields pay nothing.
//
// A packed hash keeps the order that Redis shows: the soonest field first, and
// those with no deadline last. A large one marks the segments of its index.

// MaxFieldDeadline is the latest that Redis takes, in Unix milliseconds. A field with none has 0.
const MaxFieldDeadline = 1<<46 - 1

const (
	deadlineItemBytes = 7
	deadlineHead      = 0xF5 // a dead integer of six bytes
)

// A TimedCell is a Cell that is told of each deadline that a field is given.
type TimedCell interface{ FieldDue(deadline int64) }

func deadlineSize(deadline int64) int {
	if deadline == 0 {
		return 0
	}
	return deadlineItemBytes
}

// cutDeadline takes the deadline, if any, from what follows a field's name.
func cutDeadline(run []byte) (deadline int64, value []byte) {
	if run[0] != deadlineHead {
		return 0, run
	}
	return int64(binary.LittleEndian.Uint64(run) >> 8 & MaxFieldDeadline), run[deadlineItemBytes:]
}

// putDeadline is the inverse, and returns the rest of dst.
func putDeadline(dst []byte, deadline int64) []byte {
	if deadline == 0 {
		return dst
	}
	binary.LittleEndian.PutUint32(dst, deadlineHead|uint32(deadline)<<8)
	binary.LittleEndian.PutUint32(dst[3:], uint32(deadline>>16))
	return dst[deadlineItemBytes:]
}

func deadlineOf(entry []byte) int64 {
	deadline, _ := cutDeadline(entry[pack.Size(entry):])
	return deadline
}

// fieldSize returns the bytes that a run's first field takes.
func fieldSize(run []byte) int {
	size := pack.Size(run)
	if run[size] == deadlineHead {
		size += deadlineItemBytes
	}
	return size + pack.Size(run[size:])
}

// findTimed is pack.Item.Find for a run that may hold deadlines.
func findTimed(run []byte, name *pack.Item) int {
	for at := 0; at < len(run); at += fieldSize(run[at:]) {
		if name.Starts(run[at:]) {
			return at
		}
	}
	return -1
}

// Deadline returns that of a field that exists.
func (f *Field) Deadline() int64 { return f.deadline }

// Expired reports whether the field is absent only because it is hidden.
func (f *Field) Expired() bool { return f.hidden }

// HideExpired hides the fields whose deadline is before a time. Len still counts them.
func (h *Hash) HideExpired(before int64) { h.expiredBefore = before }

func (h *Hash) hides(deadline int64) bool { return deadline != 0 && deadline < h.expiredBefore }

// Due reports whether any field may be hidden.
func (h *Hash) Due() bool { return h.expiredBefore != 0 && h.hides(h.NextDeadline()) }

// Small reports whether all the fields can be gone through in no time.
func (h *Hash) Small() bool { return h.Len() <= maxPackedFields }

// Timed reports whether Redis's compact form for this hash would be the one with deadlines.
func (h *Hash) Timed() bool { return h.small.timed() }

// AllowDeadlines makes a hash Timed, as giving a field a deadline does.
func (h *Hash) AllowDeadlines() {
	if len(h.small.bytes) > 0 && !h.small.timed() {
		h.small.markTimed()
	}
}

// NextDeadline returns a time before which no field expires, or 0 if none has a deadline.
func (h *Hash) NextDeadline() int64 {
	if h.large != nil {
		return h.large.nextDeadline()
	}
	return Run{Bytes: h.small.bytes, Packed: true}.NextDeadline()
}

func (d *dict) nextDeadline() int64 {
	if d.timed == 0 {
		return 0
	}
	at, _ := d.index.EarliestDue()
	return max(at, 1)
}

// Visible counts the fields that are not hidden, up to a limit.
func (h *Hash) Visible(limit int) (count int) {
	if !h.Due() {
		return min(h.Len(), limit)
	}
	for entry := range h.entries {
		if count == limit {
			break
		} else if !h.hides(deadlineOf(entry)) {
			count++
		}
	}
	return count
}

// SetDeadline changes the deadline of a field that exists.
func (h *Hash) SetDeadline(f *Field, deadline int64) {
	nameSize, valueSize := f.item.Size(), pack.Size(f.value)
	oldSize, size := deadlineSize(f.deadline), deadlineSize(deadline)
	switch d := h.large; {
	case d == nil:
		putDeadline(h.small.splice(f.offset+nameSize, oldSize, size, 0), deadline)
	case oldSize == size:
		putDeadline(d.nodes.Edit(f.place.node())[f.place.offset()+nameSize:], deadline)
	default:
		gap := d.add(f.hash, nameSize+size+valueSize)
		copy(putDeadline(f.item.Put(gap), deadline), d.at(f.place)[nameSize+oldSize:])
		d.remove(f.hash, f.place)
	}
	h.retime(f, deadline, deadline)
}

// retime follows the writing of a field's new deadline. If packed, it is ordered as if by rank.
func (h *Hash) retime(f *Field, deadline, rank int64) {
	if h.large != nil {
		h.large.countDeadline(f.hash, f.deadline, deadline)
	} else {
		h.AllowDeadlines()
		h.reorder(f.offset, rank)
	}
	if cell, ok := h.small.cell.(TimedCell); ok && deadline != 0 {
		cell.FieldDue(deadline)
	}
}

func (d *dict) countDeadline(hash table.Hash, old, deadline int64) {
	if old != 0 {
		d.timed--
	}
	if deadline != 0 {
		d.timed++
		d.index.MarkDue(hash, deadline)
	}
}

// reorder moves a packed field in front of the first other that is due no sooner.
func (h *Hash) reorder(from int, deadline int64) {
	run, to := h.small.body(), 0
	if deadline == 0 {
		to = len(run)
	}
	for ; to < len(run); to += fieldSize(run[to:]) {
		if other := deadlineOf(run[to:]); to != from && (other == 0 || other >= deadline) {
			break
		}
	}
	end := from + fieldSize(run[from:])
	if to == end {
		return
	}
	moved := h.store.Scratch.Copy(run[from:end])
	if to < from {
		copy(run[to+len(moved):], run[to:from])
	} else {
		to = from + copy(run[from:], run[end:to])
	}
	copy(run[to:], moved)
}

// RemoveExpired removes some hidden fields, at most about a thousand, and appends
// their names. It also returns how many fields it had to read.
func (h *Hash) RemoveExpired(names [][]byte) (_ [][]byte, read int) {
	first := len(names)
	note := func(entry []byte) {
		name, _ := pack.Next(entry, &h.store.Scratch)
		names = append(names, h.store.Scratch.Copy(name))
	}
	if h.large == nil {
		run, end := h.small.body(), 0
		for ; end < len(run) && h.hides(deadlineOf(run[end:])); end += fieldSize(run[end:]) {
			note(run[end:])
		}
		if end > 0 {
			h.small.splice(0, end, 0, first-len(names))
		}
		return names, len(names) - first
	}
	// Removing one moves others, so all are found first.
	read = h.large.takeDue(h.expiredBefore, note)
	// When many expire together, most nodes become half dead at about the same time.
	const maxEvacuations = 4
	for i, start := first, h.large.evacuations; i < len(names); i++ {
		if h.large.evacuations-start == maxEvacuations {
			h.large.index.MarkDue(h.store.Hash(names[i]), h.expiredBefore-1)
			clear(names[i:])
			return names[:i], read
		}
		h.Delete(names[i])
	}
	return names, read
}

// takeDue visits the expired entries of one segment, and returns how many entries it has.
func (d *dict) takeDue(before int64, visit func(entry []byte)) int {
	slots, _ := d.index.TakeDue(before, d.store.slots[:0])
	d.store.slots = slots
	var earliest int64
	d.visitSlots(slots, func(entry []byte) {
		switch deadline := deadlineOf(entry); {
		case deadline == 0:
		case deadline < before:
			visit(entry)
		case earliest == 0 || deadline < earliest:
			earliest = deadline
		}
	})
	if earliest != 0 {
		d.index.MarkDue(slots[0].Hash(), earliest)
	}
	return len(slots)
}

// markDeadlines follows the filling of a dict with copies of entries.
func (d *dict) markDeadlines() {
	for entry := range d.each {
		if deadline := deadlineOf(entry); deadline != 0 {
			d.countDeadline(d.hashOf(entry), 0, deadline)
		}
	}
}

// sampleVisible is Sample for a hash that may hide some fields.
func (h *Hash) sampleVisible(count int, distinct bool, yield func(entry []byte) bool) {
	if d := h.large; d != nil && drawsAreCheaper(d.Len()/8, count, distinct) && h.seldomHides() {
		draw(count, distinct, func() place {
			for {
				if p := d.randomPlace(); !h.hides(deadlineOf(d.at(p))) {
					return p
				}
			}
		}, func(p place) bool { return yield(d.at(p)) })
		return
	}
	var visible [][]byte
	for entry := range h.entries {
		if !h.hides(deadlineOf(entry)) {
			visible = append(visible, entry)
		}
	}
	pickIndexes(h.store.Random, len(visible), count, distinct, func(i int) bool { return yield(visible[i]) })
}

// seldomHides guesses whether a quarter or more of a large hash is visible.
func (h *Hash) seldomHides() bool {
	visible := 0
	for range 32 {
		if !h.hides(deadlineOf(h.large.at(h.large.randomPlace()))) {
			visible++
		}
	}
	return visible >= 8
}
