package memory

import (
	"fmt"
	"slices"
)

// overreadBytes follow each mapping, so that every block has capacity past its
// end, and a reader may load a whole word where it needs only part. They cost
// address space only. The size keeps mappings aligned for huge pages.
const overreadBytes = hugePageBytes

// mapChunk maps size bytes under the lowest unused chunk number.
func (h *Heap) mapChunk(size int) uint32 {
	mapping, err := mapMemory(size + overreadBytes)
	if err != nil {
		panic(fmt.Errorf("out of memory: map %d bytes: %w", size, err))
	}
	if h.mappedBytes >= chunkBytes {
		adviseHugePages(mapping, true)
	}
	h.mappedBytes += int64(size)
	number := 1 + slices.IndexFunc(h.mappings[1:], func(m []byte) bool { return m == nil })
	if number == 0 {
		number = len(h.mappings)
		h.mappings, h.chunks = append(h.mappings, nil), append(h.chunks, nil)
	}
	h.mappings[number] = mapping[:size]
	return uint32(number)
}

func (h *Heap) unmapChunk(number uint32) {
	h.mappedBytes -= int64(len(h.mappings[number]))
	unmapMemory(h.mappings[number][:cap(h.mappings[number])])
	h.mappings[number], h.chunks[number] = nil, nil
}
