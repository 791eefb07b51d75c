package datatypes

import (
	"slices"

	"github.com/redpoll/redpoll/internal/pack"
)

// A List is a sequence of elements, held in nodes that are each a packed run.
// A packed list is its own only node, so every operation is written once, over
// the node methods in listnodes.go.
type List struct {
	store *Store
	small packed
	large *largeList
}

// An End is one of the two ends of a list.
type End bool

// The ends.
const (
	Left  End = false
	Right End = true
)

// Open makes a zero List the list in a cell.
func (l *List) Open(store *Store, cell Cell) {
	l.store = store
	l.large, _ = l.small.open(cell).(*largeList)
}

// Len returns the number of elements.
func (l *List) Len() int {
	if l.large != nil {
		return l.large.count
	}
	return l.small.count()
}

// Compact reports whether Redis would hold this list in its compact form.
func (l *List) Compact() bool {
	const redisNodeBytes = 8 << 10
	node := l.end(Left)
	return node == l.end(Right) && len(l.run(node))+l.Len() <= redisNodeBytes
}

// locate returns the node and offset of the element at an index that exists.
func (l *List) locate(index int) (node nodeID, at int) {
	if index < l.Len()/2 {
		for node = l.end(Left); index >= l.countOf(node); node = l.beside(node, Right) {
			index -= l.countOf(node)
		}
	} else {
		node = l.end(Right)
		for index -= l.Len() - l.countOf(node); index < 0; index += l.countOf(node) {
			node = l.beside(node, Left)
		}
	}
	return node, l.offsetOf(node, index)
}

// Push adds an element at an end.
func (l *List) Push(end End, element []byte) {
	var item pack.Item
	item.Encode(element)
	l.makeRoom(item.Size())
	node := l.end(end)
	if l.large != nil && !l.large.admits(node, item.Size()) {
		node = l.large.extend(end, item.Size())
	}
	at := 0
	if end == Right {
		at = len(l.run(node))
	}
	item.Put(l.splice(node, at, 0, item.Size(), 1))
}

// Pop passes the element at an end of a list that is not empty to use, and then
// removes it.
func (l *List) Pop(end End, use func(element []byte)) {
	node, at := l.end(end), 0
	if end == Right {
		at = l.offsetOf(node, l.countOf(node)-1)
	}
	run := l.run(node)[at:]
	element, rest := pack.Next(run, &l.store.Scratch)
	use(element)
	l.splice(node, at, len(run)-len(rest), 0, -1)
}

// At returns the element at an index that exists.
func (l *List) At(index int) []byte {
	node, at := l.locate(index)
	element, _ := pack.Next(l.run(node)[at:], &l.store.Scratch)
	return element
}

// Set replaces the element at an index that exists.
func (l *List) Set(index int, element []byte) { l.write(index, true, element) }

// Insert adds an element before an index, which may be Len.
func (l *List) Insert(index int, element []byte) {
	if index == l.Len() {
		l.Push(Right, element)
	} else {
		l.write(index, false, element)
	}
}

func (l *List) write(index int, replace bool, element []byte) {
	var item pack.Item
	item.Encode(element)
	l.makeRoom(item.Size())
	node, at := l.locate(index)
	remove, added := 0, 1
	if replace {
		remove, added = pack.Size(l.run(node)[at:]), 0
	}
	item.Put(l.splice(node, at, remove, item.Size(), added))
	if l.large != nil {
		l.large.rebalance(node)
	}
}

// Range yields count elements, from an index on.
func (l *List) Range(index, count int, yield func(element []byte) bool) {
	if count <= 0 {
		return
	}
	node, at := l.locate(index)
	for ; count > 0; node, at = l.beside(node, Right), 0 {
		count = pack.Walk(l.run(node)[at:], count, &l.store.Scratch, yield)
	}
}

// Trim removes count elements at an end, or all if there are fewer.
func (l *List) Trim(end End, count int) {
	for count = min(count, l.Len()); count > 0; {
		node := l.end(end)
		n := min(count, l.countOf(node))
		from, to := 0, len(l.run(node))
		if n < l.countOf(node) && end == Left {
			to = l.offsetOf(node, n)
		} else if n < l.countOf(node) {
			from = l.offsetOf(node, l.countOf(node)-n)
		}
		l.splice(node, from, to-from, 0, -n)
		count -= n
	}
}

// A match is an element's place in its node.
type match struct{ index, at int }

// matches appends the places of item in a node, nearest to an end first, for up
// to limit of them.
func (l *List) matches(dst []match, node nodeID, item *pack.Item, from End, limit int) []match {
	run := l.run(node)
	for index, at := 0, 0; at < len(run) && (from == Right || len(dst) < limit); index++ {
		if item.Starts(run[at:]) {
			dst = append(dst, match{index, at})
		}
		at += pack.Size(run[at:])
	}
	if from == Right {
		slices.Reverse(dst)
	}
	return dst[:min(len(dst), limit)]
}

// Find yields the indexes of an element, starting from an end, among the window
// elements nearest to it.
func (l *List) Find(element []byte, from End, window int, yield func(index int) bool) {
	var item pack.Item
	item.Encode(element)
	var buffer [16]match
	for node, passed := l.end(from), 0; node != 0 && passed < window; node = l.beside(node, !from) {
		for _, m := range l.matches(buffer[:0], node, &item, from, window) {
			distance, index := passed+m.index, passed+m.index
			if from == Right {
				distance = passed + l.countOf(node) - 1 - m.index
				index = l.Len() - 1 - distance
			}
			if distance >= window || !yield(index) {
				return
			}
		}
		passed += l.countOf(node)
	}
}

// Remove removes up to limit copies of an element, starting from an end, and
// returns how many it found.
func (l *List) Remove(element []byte, from End, limit int) (removed int) {
	var item pack.Item
	item.Encode(element)
	var buffer [16]match
	for node := l.end(from); node != 0 && removed < limit; {
		next := l.beside(node, !from)
		found := l.matches(buffer[:0], node, &item, from, limit-removed)
		if from == Left {
			slices.Reverse(found) // so that each removal leaves the other offsets true
		}
		survives := len(found) < l.countOf(node)
		for _, m := range found {
			l.splice(node, m.at, item.Size(), 0, -1)
		}
		if l.large != nil && len(found) > 0 && survives {
			l.large.shrink(node, from)
		}
		removed += len(found)
		node = next
	}
	return removed
}
