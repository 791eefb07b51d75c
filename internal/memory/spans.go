package memory

import (
	"math"
	"math/bits"
)

const (
	pageShift  = 16
	pageBytes  = 1 << pageShift
	chunkPages = chunkBytes / pageBytes
	noOffset   = math.MaxUint32
)

// A span is a run of pages cut into blocks of one class.
type span struct {
	prev, next     *span // among the spans of its class that have room
	chunk          uint32
	blockBytes     uint32
	live, capacity uint32
	fresh          uint32 // offset of the first block that was never handed out
	freed          uint32 // offset of the last freed block, which holds that of the one before
	class          uint16
	first, pages   uint16
}

type chunk struct {
	spans     [chunkPages]span   // indexed by a span's first page
	firstPage [chunkPages]uint16 // of the span that each page belongs to
	free      pageSet
	dirty     pageSet // free, but not given back to the system yet
	freePages int
	touched   int  // no page from this one on was ever used
	holes     int  // pages that were given back and not used since
	holed     bool // it has so many that huge pages are turned off
}

func (c *chunk) spanAt(offset uint32) *span { return &c.spans[c.firstPage[offset>>pageShift]] }

type pageSet [chunkPages / 64]uint64

func (s *pageSet) has(page int) bool { return s[page/64]>>(page%64)&1 != 0 }
func (s *pageSet) add(page int)      { s[page/64] |= 1 << (page % 64) }
func (s *pageSet) remove(page int)   { s[page/64] &^= 1 << (page % 64) }

// count returns how many of n pages, from the first on, are in the set.
func (s *pageSet) count(first, n int) (count int) {
	for page := first; page < first+n; page++ {
		if s.has(page) {
			count++
		}
	}
	return count
}

// findRun returns the first of n consecutive pages in the set, or -1.
func (s *pageSet) findRun(n int) int {
	run := 0
	for page := 0; page < chunkPages; {
		word := s[page/64] >> (page % 64)
		if word&1 == 0 {
			run = 0
			page += min(bits.TrailingZeros64(word), 64-page%64)
			continue
		}
		ones := bits.TrailingZeros64(^word)
		run, page = run+ones, page+ones
		if run >= n {
			return page - run
		}
	}
	return -1
}

func (h *Heap) newSpan(class int) *span {
	blockBytes := classBytes(class)
	pages := spanPages(blockBytes)
	number, first := h.findPages(pages)
	c := h.chunks[number]
	for page := first; page < first+pages; page++ {
		c.firstPage[page] = uint16(first)
		c.free.remove(page)
		if c.dirty.has(page) {
			c.dirty.remove(page)
			h.dirtyPages--
		} else {
			c.holes, h.grew = max(c.holes-1, 0), true
		}
	}
	if c.holed && c.holes == 0 {
		c.holed = false
		adviseHugePages(h.mappings[number], true)
	}
	if first+pages > c.touched {
		c.touched, h.frontier = first+pages, c
	}
	c.freePages -= pages
	h.spanPages += pages
	s := &c.spans[first]
	*s = span{
		chunk: number, class: uint16(class), first: uint16(first), pages: uint16(pages),
		blockBytes: uint32(blockBytes), capacity: uint32(pages * pageBytes / blockBytes),
		fresh: uint32(first * pageBytes), freed: noOffset,
	}
	h.usage[class].capacity += int(s.capacity)
	h.link(s)
	return s
}

// findPages takes the lowest run that fits, which lets the higher chunks drain.
func (h *Heap) findPages(pages int) (number uint32, first int) {
	for i := h.firstWithRoom; i < len(h.chunks); i++ {
		c := h.chunks[i]
		if c == nil || c.freePages == 0 {
			if i == h.firstWithRoom {
				h.firstWithRoom++
			}
		} else if first := c.free.findRun(pages); first >= 0 {
			return uint32(i), first
		}
	}
	number = h.mapChunk(chunkBytes)
	c := &chunk{freePages: chunkPages}
	for i := range c.free {
		c.free[i] = math.MaxUint64
	}
	h.chunks[number] = c
	h.firstWithRoom = min(h.firstWithRoom, int(number))
	return number, 0
}

func (h *Heap) freeEmptySpans() {
	for _, s := range &h.open {
		if s != nil && s.live == 0 {
			h.freeSpan(s)
		}
	}
}

func (h *Heap) freeSpan(s *span) {
	h.unlink(s)
	c := h.chunks[s.chunk]
	for page := int(s.first); page < int(s.first+s.pages); page++ {
		c.free.add(page)
		c.dirty.add(page)
	}
	h.usage[s.class].capacity -= int(s.capacity)
	c.freePages += int(s.pages)
	h.spanPages -= int(s.pages)
	h.dirtyPages += int(s.pages)
	h.firstWithRoom = min(h.firstWithRoom, int(s.chunk))
}

func (h *Heap) link(s *span) {
	if spare := h.open[s.class]; spare != nil && spare.live == 0 {
		h.freeSpan(spare)
	}
	s.prev, s.next = nil, h.open[s.class]
	if s.next != nil {
		s.next.prev = s
	}
	h.open[s.class] = s
}

func (h *Heap) unlink(s *span) {
	if s.prev != nil {
		s.prev.next = s.next
	} else {
		h.open[s.class] = s.next
	}
	if s.next != nil {
		s.next.prev = s.prev
	}
}
