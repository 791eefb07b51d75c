package chain

import "github.com/redpoll/redpoll/internal/memory"

// A Frozen reads a chain as it stood at one moment, while it goes on changing.
// Freezing copies nothing. A node is put aside only if it is about to change
// before it has been read.
type Frozen struct {
	chain *Chain
	next  ID
	// settled has a bit for each node of that moment, set once it was read or put aside.
	settled []uint64
	aside   map[ID]Node
}

// Freeze returns a view, which must be read to its end. A chain has one at a time.
func (c *Chain) Freeze() *Frozen {
	c.frozen = &Frozen{chain: c, next: c.First, settled: make([]uint64, len(c.nodes.Items)/64+1), aside: map[ID]Node{}}
	return c.frozen
}

// settle reports whether a node still needed that.
func (f *Frozen) settle(id ID) bool {
	word, bit := int(id/64), uint64(1)<<(id%64)
	if id == 0 || word >= len(f.settled) || f.settled[word]&bit != 0 {
		return false
	}
	f.settled[word] |= bit
	return true
}

// preserve precedes any change to a node's bytes or its link to the next.
func (c *Chain) preserve(id ID) {
	if c.frozen != nil {
		c.frozen.putAside(id)
	}
}

// putAside gives the view a copy, since the owner may hold slices of the node's own block.
func (f *Frozen) putAside(id ID) {
	if !f.settle(id) {
		return
	}
	c := f.chain
	n := *c.Node(id)
	n.ref, n.start = c.heap.Alloc(n.Size()), 0
	copy(c.heap.At(n.ref), c.Bytes(id))
	f.aside[id] = n
}

// bequeath returns a node's block for freeing, unless the view takes it.
func (c *Chain) bequeath(id ID) memory.Ref {
	if c.frozen == nil || !c.frozen.settle(id) {
		return c.Node(id).ref
	}
	c.frozen.aside[id] = *c.Node(id)
	return 0
}

// Next appends the bytes of the next node, and reports whether more follow.
func (f *Frozen) Next(dst []byte) (_ []byte, more bool) {
	c, id := f.chain, f.next
	if n, aside := f.aside[id]; aside {
		dst, f.next = append(dst, c.heap.At(n.ref)[n.start:][:n.size]...), n.Next
		c.heap.Free(n.ref)
		delete(f.aside, id)
	} else if f.settle(id) {
		dst, f.next = append(dst, c.Bytes(id)...), c.Node(id).Next
	}
	if f.next == 0 {
		c.frozen = nil
	}
	return dst, f.next != 0
}
