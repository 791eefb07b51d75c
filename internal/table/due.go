package table

import (
	"math"

	"github.com/google/btree"
)

// Deadlines cost no index entry each. A segment only remembers a time before
// which none of its items is due, and a tree orders the segments by that.

const never = math.MaxInt64

// MarkDue notes that an item with a hash falls due at a time.
func (t *Table) MarkDue(hash Hash, at int64) {
	if s := t.segmentOf(hash); at < s.due {
		t.setDue(s, at)
	}
}

// TakeDue appends the slots of the segment that has been due longest, if one was
// due before now, and forgets its time. The caller marks those that remain.
func (t *Table) TakeDue(now int64, dst []Slot) (slots []Slot, found bool) {
	if t.due == nil {
		return dst, false
	}
	s, found := t.due.Min()
	if !found || s.due >= now {
		return dst, false
	}
	t.setDue(s, never)
	return s.appendUsed(dst), true
}

func (t *Table) setDue(s *segment, at int64) {
	if s.due != never {
		t.due.Delete(s)
	}
	if s.due = at; at == never {
		return
	}
	if t.due == nil {
		t.due = btree.NewG(16, func(a, b *segment) bool {
			return a.due < b.due || a.due == b.due && a.prefix < b.prefix
		})
	}
	t.due.ReplaceOrInsert(s)
}

// NextMarked appends the slots of the next segment, from a cursor on, in which anything
// may fall due. It returns the cursor to go on from, as Scan does.
func (t *Table) NextMarked(cursor uint64, dst []Slot) (slots []Slot, next uint64) {
	for t.count > 0 && cursor < 1<<hashBits {
		s := t.segmentOf(Hash(cursor))
		if cursor = uint64(s.end()); s.due != never {
			return s.appendUsed(dst), cursor % (1 << hashBits)
		}
	}
	return dst, 0
}

// Unmark says that nothing in the segment of a hash falls due.
func (t *Table) Unmark(hash Hash) { t.setDue(t.segmentOf(hash), never) }

// EarliestDue returns a time before which no item is due, if any was marked.
func (t *Table) EarliestDue() (at int64, found bool) {
	if t.due == nil || t.due.Len() == 0 {
		return 0, false
	}
	s, _ := t.due.Min()
	return s.due, true
}
