package resp

import "slices"

const chunkBytes = 64 << 10

// A Buffer is a queue of bytes in pooled chunks, so that it never copies to grow
// and holds nothing while it is empty.
type Buffer struct {
	// Limit, unless it is 0, is about how many bytes it takes before it overflows.
	// From then on it keeps nothing that makes sense, until Clear.
	Limit      int
	overflowed bool

	tail        []byte
	sealed      [][]byte
	sealedBytes int
	pool        *Pool
}

// NewBuffer returns an empty buffer.
func NewBuffer(pool *Pool) Buffer { return Buffer{pool: pool} }

// Len returns the number of bytes held. It also serves as a mark for Truncate.
func (b *Buffer) Len() int { return b.sealedBytes + len(b.tail) }

// reserve makes room in tail for size bytes, at most chunkBytes.
func (b *Buffer) reserve(size int) {
	if cap(b.tail)-len(b.tail) < size {
		b.nextChunk(size)
	}
}

func (b *Buffer) nextChunk(size int) {
	if b.overflowed = b.overflowed || b.Limit > 0 && b.Len() > b.Limit; b.overflowed {
		b.tail = b.tail[:0]
	}
	// Most replies are small, and many clients may have one waiting.
	size = min(max(size, 8*b.Len()), chunkBytes)
	b.seal()
	b.tail = b.pool.Get(size)
}

func (b *Buffer) seal() {
	if len(b.tail) > 0 {
		b.sealed = append(b.sealed, b.tail)
		b.sealedBytes += len(b.tail)
	} else {
		b.pool.Put(b.tail)
	}
	b.tail = nil
}

// Append adds bytes as they are.
func (b *Buffer) Append(p []byte) {
	for len(p) > cap(b.tail)-len(b.tail) {
		room := cap(b.tail) - len(b.tail)
		b.tail, p = append(b.tail, p[:room]...), p[room:]
		b.nextChunk(len(p) + 2) // a line's end tends to follow
	}
	b.tail = append(b.tail, p...)
}

// Truncate drops all but the first size bytes.
func (b *Buffer) Truncate(size int) {
	if b.overflowed {
		return
	}
	for size < b.sealedBytes {
		last := len(b.sealed) - 1
		b.pool.Put(b.tail)
		b.tail, b.sealed[last] = b.sealed[last], nil
		b.sealed, b.sealedBytes = b.sealed[:last], b.sealedBytes-len(b.tail)
	}
	b.tail = b.tail[:size-b.sealedBytes]
}

// Overflowed reports whether the buffer has gone past its Limit.
func (b *Buffer) Overflowed() bool { return b.overflowed }

// Clear drops everything.
func (b *Buffer) Clear() {
	b.overflowed = false
	b.Truncate(0)
}

// replace overwrites size bytes at an offset, all in one chunk, with fewer.
func (b *Buffer) replace(at, size int, with []byte) {
	if b.overflowed {
		return
	}
	chunk, start := &b.tail, b.sealedBytes
	if at < start {
		b.sealedBytes -= size - len(with)
	}
	for i := len(b.sealed) - 1; at < start; i-- {
		chunk = &b.sealed[i]
		start -= len(*chunk)
	}
	at -= start
	*chunk = append(append((*chunk)[:at], with...), (*chunk)[at+size:]...)
}

// Joined returns all the bytes, valid until the buffer changes. It copies them to spare only if it must.
func (b *Buffer) Joined(spare *[]byte) []byte {
	if len(b.sealed) == 0 {
		return b.tail
	}
	*spare = slices.Grow((*spare)[:0], b.Len())
	for _, chunk := range b.sealed {
		*spare = append(*spare, chunk...)
	}
	*spare = append(*spare, b.tail...)
	return *spare
}

// Take appends all the chunks to dst and leaves the buffer empty. The caller
// puts them back into the pool.
func (b *Buffer) Take(dst [][]byte) [][]byte {
	b.seal()
	dst = append(dst, b.sealed...)
	clear(b.sealed)
	b.sealed, b.sealedBytes = b.sealed[:0], 0
	return dst
}
