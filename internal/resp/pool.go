package resp

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"unsafe"
)

const (
	minBufferShift = 11
	maxBufferShift = 26
)

// A Pool lends buffers, so that a connection holds one only while it has bytes
// to keep. It is safe for concurrent use.
type Pool struct {
	// Each holds the first bytes of buffers of one power of two, since putting
	// a slice into a sync.Pool would allocate.
	bySize [maxBufferShift + 1]sync.Pool
	made   atomic.Int64
}

// Made returns how many bytes the pool has ever allocated.
func (p *Pool) Made() int64 { return p.made.Load() }

// Get returns an empty buffer with room for at least size bytes.
func (p *Pool) Get(size int) []byte {
	shift := max(bits.Len(uint(max(size, 1)-1)), minBufferShift)
	if shift > maxBufferShift {
		p.made.Add(int64(size))
		return make([]byte, 0, size)
	}
	if first, ok := p.bySize[shift].Get().(*byte); ok {
		return unsafe.Slice(first, 1<<shift)[:0]
	}
	p.made.Add(1 << shift)
	return make([]byte, 0, 1<<shift)
}

// Put takes back a buffer from Get. It may be nil.
func (p *Pool) Put(buffer []byte) {
	if size := cap(buffer); size > 0 && size <= 1<<maxBufferShift {
		p.bySize[bits.Len(uint(size))-1].Put(unsafe.SliceData(buffer))
	}
}
