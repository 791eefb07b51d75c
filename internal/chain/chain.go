// Package chain holds the contents of a large collection: a doubly linked list
// of nodes, each a run of bytes in a block of its own.
//
// Links and indexes hold a node's ID and never its address, so that a block can
// be resized or moved alone. A slice of a node is valid until that node changes.
package chain

import (
	"math"

	"github.com/redpoll/redpoll/internal/memory"
)

// An ID names a node for as long as it lives. Zero names no node.
type ID uint32

// A Node describes a run of bytes. Count and Tag are the owner's to use.
type Node struct {
	ref            memory.Ref
	size, capacity uint32
	Prev, Next     ID
	Tag            uint32
	start          uint16 // room before the run, which makes prepending cheap
	Count          uint16
}

// Size returns the length of the node's run.
func (n *Node) Size() int { return int(n.size) }

// Slack returns how much of the node's block is unused.
func (n *Node) Slack() int { return int(n.capacity - n.size) }

// A Chain is a list of nodes.
type Chain struct {
	heap        *memory.Heap
	nodes       memory.Vector[Node]
	First, Last ID
	unused      ID // the head of a list, through Next, of IDs to use again
	frozen      *Frozen
}

// New returns an empty chain.
func New(heap *memory.Heap) Chain { return Chain{heap: heap} }

// Node returns a node. The pointer is valid until the next Insert.
func (c *Chain) Node(id ID) *Node { return &c.nodes.Items[id-1] }

// Bytes returns a node's run, for reading.
func (c *Chain) Bytes(id ID) []byte {
	n := c.Node(id)
	return c.heap.At(n.ref)[n.start:][:n.size]
}

// At returns a node's run from an offset on, and what lies after it. It is
// cheaper than Bytes, for items that state their own length.
func (c *Chain) At(id ID, offset int) []byte {
	n := c.Node(id)
	return c.heap.AtOffset(n.ref, int(n.start)+offset)
}

// Word returns the first eight bytes of what At does.
func (c *Chain) Word(id ID, offset int) *[8]byte {
	n := c.Node(id)
	return c.heap.Word(n.ref, int(n.start)+offset)
}

// PrefetchNode starts loading a node's description.
func (c *Chain) PrefetchNode(id ID) { memory.Prefetch(c.nodes.Items[id-1 : id]) }

// PrefetchEnds starts loading the start of a node's run, and the room after its end.
func (c *Chain) PrefetchEnds(id ID) {
	const endBytes = 96
	n := c.Node(id)
	run := c.heap.AtOffset(n.ref, int(n.start))
	memory.Prefetch(run[:endBytes])
	memory.Prefetch(run[n.size:][:endBytes])
}

// Edit returns a node's run, for changing in place.
func (c *Chain) Edit(id ID) []byte {
	c.preserve(id)
	return c.Bytes(id)
}

// Size returns the bytes that the chain occupies.
func (c *Chain) Size() int {
	size := c.nodes.Size()
	for i := range c.nodes.Items {
		size += int(c.nodes.Items[i].capacity)
	}
	return size
}

// Insert adds an empty node with room for capacity bytes after prev, or first
// of all if prev is zero.
func (c *Chain) Insert(prev ID, capacity int) ID {
	id := c.unused
	if id != 0 {
		c.unused = c.Node(id).Next
	} else {
		c.nodes.Append(c.heap)
		id = ID(len(c.nodes.Items))
	}
	if c.frozen != nil {
		c.frozen.settle(id) // It is no part of the view.
		c.preserve(prev)
	}
	next := *c.linkAfter(prev)
	capacity = memory.Round(max(capacity, 1))
	*c.Node(id) = Node{ref: c.heap.Alloc(capacity), capacity: uint32(capacity), Prev: prev, Next: next}
	*c.linkAfter(prev), *c.linkBefore(next) = id, id
	return id
}

// Remove frees a node.
func (c *Chain) Remove(id ID) {
	n := c.Node(id)
	c.heap.Free(c.bequeath(id))
	c.preserve(n.Prev)
	*c.linkAfter(n.Prev), *c.linkBefore(n.Next) = n.Next, n.Prev
	*n = Node{Next: c.unused}
	c.unused = id
}

func (c *Chain) linkAfter(id ID) *ID {
	if id == 0 {
		return &c.First
	}
	return &c.Node(id).Next
}

func (c *Chain) linkBefore(id ID) *ID {
	if id == 0 {
		return &c.Last
	}
	return &c.Node(id).Prev
}

// Splice replaces remove bytes at an offset with a gap of insert bytes, and
// returns the gap for the caller to fill. It moves the shorter side if it can.
func (c *Chain) Splice(id ID, at, remove, insert int) []byte {
	n := c.Node(id)
	old := c.Edit(id)
	growth := insert - remove
	size, start, ref := len(old)+growth, int(n.start), n.ref
	frontMoves := at < len(old)-at-remove
	switch {
	case frontMoves && growth <= start && start-growth <= math.MaxUint16:
		start -= growth
	case start+size <= int(n.capacity) && (at > 0 || growth <= 0 || len(old) == 0):
	default:
		if size > int(n.capacity) {
			capacity := memory.Round(paddedSize(size))
			n.ref, n.capacity = c.heap.Alloc(capacity), uint32(capacity)
		}
		// All the room goes to the end that is growing.
		if start = 0; at == 0 {
			start = min(int(n.capacity)-size, math.MaxUint16)
		}
	}
	run := c.heap.At(n.ref)[start:][:size]
	if start > int(n.start) && growth > 0 {
		copy(run[at+insert:], old[at+remove:])
		copy(run, old[:at])
	} else {
		copy(run, old[:at])
		copy(run[at+insert:], old[at+remove:])
	}
	if ref != n.ref {
		c.heap.Free(ref)
	}
	n.start, n.size = uint16(start), uint32(size)
	return run[at : at+insert]
}

// paddedSize leaves room to grow, in steps coarse enough that the nodes of a
// chain share a few size classes and so take each other's freed blocks.
func paddedSize(size int) int {
	const maxPaddedBytes = 16 << 10
	switch {
	case size <= 2<<10:
		return (size | 63) + 1
	case size < maxPaddedBytes:
		return (size | 511) + 1
	}
	return size
}

// Fit gives up a node's slack, if it has more than limit.
func (c *Chain) Fit(id ID, limit int) {
	n := c.Node(id)
	if n.Slack() <= limit {
		return
	}
	capacity := memory.Round(paddedSize(n.Size()))
	if capacity >= int(n.capacity) {
		return
	}
	ref := c.heap.Alloc(capacity)
	copy(c.heap.At(ref), c.Bytes(id))
	c.heap.Free(n.ref)
	n.ref, n.start, n.capacity = ref, 0, uint32(capacity)
}

// Defragment is like table.Table.Defragment.
func (c *Chain) Defragment(step int) (more bool) {
	const nodesPerStep = 16
	if step == 0 {
		c.nodes.Relocate(c.heap)
	}
	end := min((step+1)*nodesPerStep, len(c.nodes.Items))
	for i := step * nodesPerStep; i < end; i++ {
		if n := &c.nodes.Items[i]; n.ref != 0 {
			n.ref = c.heap.Relocate(n.ref)
		}
	}
	return end < len(c.nodes.Items)
}

// Release frees some nodes and reports whether any are left.
func (c *Chain) Release() (more bool) {
	const nodesPerCall = 64
	for range nodesPerCall {
		if c.First == 0 {
			c.nodes.Free(c.heap)
			return false
		}
		c.Remove(c.First)
	}
	return true
}
