package datatypes

import (
	"github.com/redpoll/redpoll/internal/chain"
	"github.com/redpoll/redpoll/internal/pack"
)

const (
	maxPackedElements  = 128
	maxPackedListBytes = 2 << 10
	// A node holds more only if that is a single element.
	listNodeBytes    = 16 << 10
	listNodeElements = 512
)

type nodeID = chain.ID

// onlyNode is the node of a packed list.
const onlyNode nodeID = 1

type largeList struct {
	store *Store
	nodes chain.Chain
	count int
	// Runs are read forwards only, so popping on the right keeps the offsets of
	// the first elements of one node, and extends them when it needs more.
	offsetsOf nodeID
	offsets   []uint16
}

func newLargeList(store *Store) *largeList {
	return &largeList{store: store, nodes: chain.New(store.Heap)}
}

func (l *largeList) Len() int      { return l.count }
func (l *largeList) Size() int     { return l.nodes.Size() }
func (l *largeList) Release() bool { return l.nodes.Release() }

func (l *largeList) Defragment(step int) bool { return l.nodes.Defragment(step) }

func (l *largeList) Clone() Large {
	clone := newLargeList(l.store)
	for node := l.nodes.First; node != 0; node = l.nodes.Node(node).Next {
		clone.insertRun(clone.nodes.Last, l.nodes.Bytes(node), int(l.nodes.Node(node).Count))
	}
	return clone
}

func (l *List) end(end End) nodeID {
	switch {
	case l.large == nil:
		return onlyNode
	case end == Left:
		return l.large.nodes.First
	}
	return l.large.nodes.Last
}

// beside returns a node's neighbour towards an end, or 0.
func (l *List) beside(node nodeID, towards End) nodeID {
	if l.large == nil {
		return 0
	}
	return l.large.beside(node, towards)
}

func (l *largeList) beside(node nodeID, towards End) nodeID {
	if towards == Left {
		return l.nodes.Node(node).Prev
	}
	return l.nodes.Node(node).Next
}

func (l *List) run(node nodeID) []byte {
	if l.large == nil {
		return l.small.body()
	}
	return l.large.nodes.Bytes(node)
}

func (l *List) countOf(node nodeID) int {
	if l.large == nil {
		return l.small.count()
	}
	return int(l.large.nodes.Node(node).Count)
}

func (l *List) offsetOf(node nodeID, index int) int {
	large, run := l.large, l.run(node)
	if large == nil || index == 0 || node != large.nodes.Last {
		return pack.Skip(run, index)
	}
	if large.offsetsOf != node {
		large.offsetsOf, large.offsets = node, append(large.offsets[:0], 0)
	}
	offsets := large.offsets
	for at := int(offsets[len(offsets)-1]); len(offsets) <= index; offsets = append(offsets, uint16(at)) {
		at += pack.Size(run[at:])
	}
	large.offsets = offsets
	return int(offsets[index])
}

// splice edits a node as packed.splice does. A node that becomes empty is removed.
func (l *List) splice(node nodeID, at, remove, insert, added int) []byte {
	if l.large == nil {
		return l.small.splice(at, remove, insert, added)
	}
	return l.large.splice(node, at, remove, insert, added)
}

func (l *largeList) splice(node nodeID, at, remove, insert, added int) []byte {
	l.count += added
	n := l.nodes.Node(node)
	n.Count += uint16(added)
	if node == l.offsetsOf {
		if at == 0 {
			l.offsetsOf = 0
		}
		for int(l.offsets[len(l.offsets)-1]) > at {
			l.offsets = l.offsets[:len(l.offsets)-1]
		}
	}
	if n.Count == 0 {
		l.nodes.Remove(node)
		return nil
	}
	return l.nodes.Splice(node, at, remove, insert)
}

// makeRoom turns a packed list large if it cannot take another element.
func (l *List) makeRoom(size int) {
	if l.large != nil || l.Len() < maxPackedElements && len(l.small.bytes)+size <= maxPackedListBytes {
		return
	}
	large := newLargeList(l.store)
	if l.Len() > 0 {
		large.insertRun(0, l.small.body(), l.Len())
	}
	l.small.replace(large)
	l.large = large
}

func (l *largeList) insertRun(after nodeID, run []byte, count int) nodeID {
	node := l.nodes.Insert(after, len(run))
	copy(l.splice(node, 0, 0, len(run), count), run)
	return node
}

func (l *largeList) admits(node nodeID, size int) bool {
	return node != 0 && l.nodes.Node(node).Size()+size <= listNodeBytes && l.nodes.Node(node).Count < listNodeElements
}

// extend adds an empty node at an end, for a first element of some size.
func (l *largeList) extend(end End, size int) nodeID {
	full, after := l.nodes.First, nodeID(0)
	if end == Right {
		full, after = l.nodes.Last, l.nodes.Last
	}
	capacity := size
	if full != 0 {
		l.nodes.Fit(full, listNodeBytes/32)
		// A long list will probably fill this node as it did the last.
		if l.nodes.First != l.nodes.Last && size <= listNodeBytes/2 {
			capacity = max(size, min(l.nodes.Node(full).Size(), listNodeBytes))
		}
	}
	return l.nodes.Insert(after, capacity)
}

// rebalance restores the limits on a node after a write in the middle.
func (l *largeList) rebalance(node nodeID) {
	n := l.nodes.Node(node)
	count := int(n.Count)
	if count == 1 || n.Size() <= listNodeBytes && count <= listNodeElements {
		l.nodes.Fit(node, max(n.Size(), listNodeBytes/16))
		return
	}
	run := l.nodes.Bytes(node)
	cut := pack.Skip(run, count/2)
	right := l.insertRun(node, run[cut:], count-count/2)
	l.splice(node, cut, len(run)-cut, 0, count/2-count)
	l.nodes.Fit(node, listNodeBytes/16)
	l.rebalance(node)
	l.rebalance(right)
}

// shrink lets a node that lost elements join its neighbour towards an end.
func (l *largeList) shrink(node nodeID, towards End) {
	n, other := l.nodes.Node(node), l.beside(node, towards)
	if other == 0 || l.nodes.Node(other).Size()+n.Size() > listNodeBytes/2 || l.nodes.Node(other).Count+n.Count > listNodeElements/2 {
		l.rebalance(node)
		return
	}
	at := 0
	if towards == Left {
		at = l.nodes.Node(other).Size()
	}
	copy(l.splice(other, at, 0, n.Size(), int(n.Count)), l.nodes.Bytes(node))
	l.splice(node, 0, n.Size(), 0, -int(n.Count))
}
