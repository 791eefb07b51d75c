// Package memory keeps keys and values off the Go heap, so that garbage
// collection does not slow down as the data grows.
//
// A Heap maps chunks, cuts them into spans of pages, and cuts each span into
// blocks of one size class. A block is named by a Ref, which is small enough to
// share a word with hash bits.
//
// Invariant: a block never holds a Go pointer, because the collector cannot see
// it there. A slice into a block is valid until the block is freed.
package memory

import "encoding/binary"

// A Ref names a block: its chunk, then its offset there. Zero names no block.
type Ref uint64

const (
	alignShift = 2
	chunkShift = 25
	chunkBytes = 1 << chunkShift
	offsetBits = chunkShift - alignShift
)

func makeRef(chunk, offset uint32) Ref { return Ref(chunk)<<offsetBits | Ref(offset>>alignShift) }
func (r Ref) chunk() uint32            { return uint32(r >> offsetBits) }
func (r Ref) offset() uint32           { return uint32(r&(1<<offsetBits-1)) << alignShift }

// A Heap allocates blocks. It is not safe for concurrent use.
type Heap struct {
	mappings [][]byte // by chunk number; apart from chunks, to keep At in the cache
	chunks   []*chunk // nil where the number is unused, or its mapping is one huge block
	open     [classCount]*span
	usage    [classCount]classUsage

	firstWithRoom int // no earlier chunk has a free page
	dirtyPages    int
	spanPages     int
	hugeBytes     int64 // in blocks with a mapping each
	usedBytes     int64
	mappedBytes   int64

	promoted [chunkPages / hugePagePages]bool // by stretch of the first chunk

	frontier      *chunk // the last to have a page used for the first time
	grew, settled bool   // since Settle was last called, and in the interval before
}

// NewHeap returns a heap that has mapped nothing yet.
func NewHeap() *Heap {
	return &Heap{mappings: make([][]byte, 1), chunks: make([]*chunk, 1)}
}

// At returns the memory from the start of a block on, for blocks that state
// their own length.
func (h *Heap) At(r Ref) []byte { return h.mappings[r.chunk()][r.offset():] }

// Start returns the address of a block.
func (h *Heap) Start(r Ref) *byte { return &h.mappings[r.chunk()][r.offset()] }

// AtOffset is At from an offset in the block on.
func (h *Heap) AtOffset(r Ref, offset int) []byte {
	return h.mappings[r.chunk()][int(r.offset())+offset:]
}

// Word returns the eight bytes at an offset in a block, which may reach past its end.
func (h *Heap) Word(r Ref, offset int) *[8]byte {
	at := int(r.offset()) + offset
	return (*[8]byte)(h.mappings[r.chunk()][at : at+8])
}

// Bytes returns the first size bytes of a block.
func (h *Heap) Bytes(r Ref, size int) []byte { return h.At(r)[:size] }

// GlimpseBytes is how much Glimpse shows.
const GlimpseBytes = 640

// Glimpse is At for a Ref that may be stale or nonsense. It returns whatever lies
// there now, or nil.
func (h *Heap) Glimpse(r Ref) *[GlimpseBytes]byte {
	if number, offset := uint(r>>offsetBits), int(r.offset()); number < uint(len(h.mappings)) && offset+GlimpseBytes <= len(h.mappings[number]) {
		return (*[GlimpseBytes]byte)(h.mappings[number][offset:])
	}
	return nil
}

// Size returns how many bytes a block can hold.
func (h *Heap) Size(r Ref) int {
	c := h.chunks[r.chunk()]
	if c == nil {
		return len(h.mappings[r.chunk()])
	}
	return int(c.spanAt(r.offset()).blockBytes)
}

// Used returns the total size of the live blocks.
func (h *Heap) Used() int64 { return h.usedBytes }

// Footprint returns about how much of the heap is resident.
func (h *Heap) Footprint() int64 { return int64(h.spanPages+h.dirtyPages)<<pageShift + h.hugeBytes }

// Alloc returns a block of Round(size) bytes, whose contents are arbitrary.
func (h *Heap) Alloc(size int) Ref {
	if size > maxClassBytes {
		size = Round(size)
		h.usedBytes += int64(size)
		h.hugeBytes += int64(size)
		return makeRef(h.mapChunk(size), 0)
	}
	class := classOf(size)
	s := h.open[class]
	if s == nil {
		s = h.newSpan(class)
	}
	offset := s.fresh
	if s.freed != noOffset {
		offset = s.freed
		s.freed = binary.LittleEndian.Uint32(h.mappings[s.chunk][offset:])
	} else {
		s.fresh += s.blockBytes
	}
	if s.live++; s.live == s.capacity {
		h.unlink(s)
	}
	h.usage[class].live++
	h.usedBytes += int64(s.blockBytes)
	return makeRef(s.chunk, offset)
}

// Free gives a block back. Freeing the zero Ref does nothing.
func (h *Heap) Free(r Ref) {
	if r == 0 {
		return
	}
	c := h.chunks[r.chunk()]
	if c == nil {
		h.usedBytes -= int64(len(h.mappings[r.chunk()]))
		h.hugeBytes -= int64(len(h.mappings[r.chunk()]))
		h.unmapChunk(r.chunk())
		return
	}
	s := c.spanAt(r.offset())
	block := h.Bytes(r, int(s.blockBytes))
	poison(block)
	binary.LittleEndian.PutUint32(block, s.freed)
	s.freed = r.offset()
	h.usage[s.class].live--
	h.usedBytes -= int64(s.blockBytes)
	if s.live == s.capacity {
		h.link(s)
	}
	// A class keeps a small last span until Settle, or one key that comes and goes would make it anew each time.
	if s.live--; s.live == 0 && (s.pages > 1 || s.prev != nil || s.next != nil) {
		h.freeSpan(s)
	}
}

// Close unmaps everything. No block may be used afterwards.
func (h *Heap) Close() {
	for number, mapping := range h.mappings {
		if mapping != nil {
			h.unmapChunk(uint32(number))
		}
	}
}
