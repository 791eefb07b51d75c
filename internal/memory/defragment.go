package memory

// Frees leave holes in spans, and only an empty span can go back to the system.
// The heap cannot move a block by itself, as it does not know who names it. So
// owners offer their blocks to Relocate, which gathers them into one span after
// another until the rest are empty.

type classUsage struct{ capacity, live int }

// holes returns how many unused blocks of a class are worth recovering.
func (u *classUsage) holes(perSpan uint32) int {
	if unused := u.capacity - u.live; unused > int(perSpan) && unused > u.capacity/256 {
		return unused - int(perSpan)
	}
	return 0
}

// Waste returns about how many bytes relocating every block would free.
func (h *Heap) Waste() (bytes int64) {
	for class, s := range &h.open {
		if s != nil {
			bytes += int64(h.usage[class].holes(s.capacity)) * int64(s.blockBytes)
		}
	}
	return bytes
}

// Relocate moves a block if that helps to empty its span, and returns its name.
func (h *Heap) Relocate(r Ref) Ref {
	c := h.chunks[r.chunk()]
	if c == nil {
		return r
	}
	s := c.spanAt(r.offset())
	if s.live == s.capacity || s == h.open[s.class] || s.blockBytes > MaxRelocatedBytes || h.usage[s.class].holes(s.capacity) == 0 {
		return r
	}
	moved := h.Alloc(int(s.blockBytes))
	copy(h.At(moved), h.Bytes(r, int(s.blockBytes)))
	h.Free(r)
	return moved
}

// MaxRelocatedBytes bounds the time of one move. Larger blocks share a span with few others.
const MaxRelocatedBytes = 256 << 10
