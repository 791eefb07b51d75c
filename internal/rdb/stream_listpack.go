package rdb

import (
	"encoding/binary"
	"math/bits"

	"github.com/redpoll/redpoll/internal/numeric"
	"github.com/redpoll/redpoll/internal/pack"
)

// A listpackWriter builds a listpack, the only form that a stream's node has.
type listpackWriter struct {
	bytes []byte
	count int
}

func (w *listpackWriter) start() { w.bytes, w.count = append(w.bytes[:0], 0, 0, 0, 0, 0, 0), 0 }

// finish returns the listpack, valid until the next start.
func (w *listpackWriter) finish() []byte {
	w.bytes = append(w.bytes, packedEnd)
	binary.LittleEndian.PutUint32(w.bytes, uint32(len(w.bytes)))
	binary.LittleEndian.PutUint16(w.bytes[4:], uint16(min(w.count, unknownCount)))
	return w.bytes
}

func (w *listpackWriter) integers(numbers ...int64) {
	for _, n := range numbers {
		start := len(w.bytes)
		switch {
		case uint64(n) < 1<<7:
			w.bytes = append(w.bytes, byte(n))
		case uint64(n+1<<12) < 1<<13:
			w.bytes = append(w.bytes, 0xC0|byte(n>>8)&0x1F, byte(n))
		case n == int64(int32(n)):
			width := pack.IntWidth(n)
			w.bytes = binary.LittleEndian.AppendUint32(append(w.bytes, byte(0xEF+width)), uint32(n))[:start+1+width]
		default:
			w.bytes = binary.LittleEndian.AppendUint64(append(w.bytes, 0xF4), uint64(n))
		}
		w.endEntry(start)
	}
}

func (w *listpackWriter) item(text []byte) {
	if n, ok := numeric.ParseInt(text); ok {
		w.integers(n)
		return
	}
	start := len(w.bytes)
	switch size := len(text); {
	case size < 1<<6:
		w.bytes = append(w.bytes, 0x80|byte(size))
	case size < 1<<12:
		w.bytes = append(w.bytes, 0xE0|byte(size>>8), byte(size))
	default:
		w.bytes = binary.LittleEndian.AppendUint32(append(w.bytes, 0xF0), uint32(size))
	}
	w.bytes = append(w.bytes, text...)
	w.endEntry(start)
}

// endEntry adds the size of the entry that starts at an offset.
func (w *listpackWriter) endEntry(start int) {
	size := uint(len(w.bytes) - start)
	shift := (bits.Len(size) - 1) / 7 * 7
	w.bytes = append(w.bytes, byte(size>>shift))
	for shift -= 7; shift >= 0; shift -= 7 {
		w.bytes = append(w.bytes, 0x80|byte(size>>shift))
	}
	w.count++
}
