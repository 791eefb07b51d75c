package memory

import "slices"

// Trim gives one run of empty pages back to the system, and reports whether it
// found one. A few are kept, since a busy server needs them again at once.
func (h *Heap) Trim() bool {
	const minSparePages, maxRunPages = 2, 32
	spare := minSparePages
	if !h.settled {
		spare += int(h.usedBytes>>pageShift) / 128
	}
	if h.dirtyPages <= spare {
		return false
	}
	for number, c := range slices.Backward(h.chunks) {
		if c == nil || c.dirty == (pageSet{}) {
			continue
		}
		first := c.dirty.findRun(1)
		end := first
		for ; end < min(chunkPages, first+maxRunPages) && c.dirty.has(end); end++ {
			c.dirty.remove(end)
		}
		h.dirtyPages -= end - first
		// The kernel would in time fill the holes in again, to make huge pages whole.
		if c.holes += end - first; c.holes > chunkPages/16 && !c.holed {
			c.holed = true
			adviseHugePages(h.mappings[number], false)
		}
		discard(h.mappings[number][first*pageBytes : end*pageBytes])
		return true
	}
	return false
}

// Settle is called at intervals. If the heap took no new page in the last one, it
// lets Trim give back the spare pages too, and the unused end of the last huge page.
func (h *Heap) Settle() {
	h.freeEmptySpans()
	h.promote()
	if h.settled, h.grew = !h.grew, false; !h.settled || h.frontier == nil {
		return
	}
	c := h.frontier
	for page := c.touched; page%hugePagePages != 0; page++ {
		c.dirty.add(page)
		h.dirtyPages++
		c.touched++
	}
	h.frontier = nil
}
