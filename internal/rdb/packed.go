package rdb

import (
	"encoding/binary"
	"math/bits"

	"github.com/redpoll/redpoll/internal/numeric"
)

// A packing is one of the formats in which Redis keeps a small collection as one string.
type packing struct {
	name string
	walk func(w *walker, blob []byte) (sound bool)
}

var (
	listpack = packing{"listpack", (*walker).listpack}
	ziplist  = packing{"ziplist", (*walker).ziplist}
	zipmap   = packing{"zipmap", (*walker).zipmap}
	intset   = packing{"intset", (*walker).intset}
)

const (
	packedEnd    = 0xFF
	unknownCount = 0xFFFF
)

// A walker passes the items of a blob to visit, integers as their text.
type walker struct {
	visit   func(item []byte)
	rest    []byte
	overrun bool
	digits  [32]byte
}

// start begins at the entries of a blob, and reports whether they have an end mark.
func (w *walker) start(blob []byte, headerBytes int) bool {
	if len(blob) <= headerBytes || blob[len(blob)-1] != packedEnd {
		return false
	}
	w.rest, w.overrun = blob[headerBytes:len(blob)-1], false
	return true
}

func (w *walker) take(n uint64) (taken []byte) {
	if n > uint64(len(w.rest)) {
		w.rest, w.overrun = nil, true
		return nil
	}
	taken, w.rest = w.rest[:n], w.rest[n:]
	return taken
}

func (w *walker) byte() uint64   { return bigEndian(w.take(1)) }
func (w *walker) uint32() uint64 { return uint64(uint32(signed(w.take(4)))) }

func (w *walker) decimal(n int64) []byte      { return numeric.AppendInt(w.digits[:0], n) }
func (w *walker) integer(width uint64) []byte { return w.decimal(signed(w.take(width))) }

func statesOwnSize(blob []byte) bool { return int(binary.LittleEndian.Uint32(blob)) == len(blob) }

func countAgrees(field []byte, count int) bool {
	stated := int(binary.LittleEndian.Uint16(field))
	return stated == count || stated == unknownCount
}

func (w *walker) listpack(blob []byte) bool {
	if !w.start(blob, 6) || !statesOwnSize(blob) {
		return false
	}
	count := 0
	for ; len(w.rest) > 0; count++ {
		before := len(w.rest)
		var item []byte
		switch head := w.byte(); {
		case head < 0x80:
			item = w.decimal(int64(head))
		case head < 0xC0:
			item = w.take(head & 0x3F)
		case head < 0xE0:
			item = w.decimal(int64(head<<8|w.byte()) << 51 >> 51)
		case head < 0xF0:
			item = w.take((head&0x0F)<<8 | w.byte())
		case head == 0xF0:
			item = w.take(w.uint32())
		case head < 0xF4:
			item = w.integer(head - 0xEF)
		case head == 0xF4:
			item = w.integer(8)
		default:
			return false
		}
		if !w.backLength(uint64(before - len(w.rest))) {
			return false
		}
		w.visit(item)
	}
	return countAgrees(blob[4:], count)
}

// backLength reports whether the size that follows a listpack's entry is right.
func (w *walker) backLength(size uint64) bool {
	width := uint64(bits.Len64(size)+6) / 7
	// Some versions add a leading zero to a size that just fills its bytes.
	if len(w.rest) > 0 && w.rest[0] == 0 {
		width++
	}
	var stated uint64
	for i, part := range w.take(width) {
		if (part >= 0x80) != (i > 0) {
			return false
		}
		stated = stated<<7 | uint64(part&0x7F)
	}
	return stated == size && !w.overrun
}

// shortLength reads a length in the form of zipmaps, and of a ziplist's previous entry.
func (w *walker) shortLength() uint64 {
	n := w.byte()
	switch n {
	case 0xFE:
		return w.uint32()
	case packedEnd:
		w.overrun = true
	}
	return n
}

func (w *walker) ziplist(blob []byte) bool {
	if !w.start(blob, 10) || !statesOwnSize(blob) {
		return false
	}
	count, previous := 0, 0
	for ; len(w.rest) > 0; count++ {
		before := len(w.rest)
		if w.shortLength() != uint64(previous) {
			return false
		}
		item, known := w.ziplistItem()
		if !known || w.overrun {
			return false
		}
		w.visit(item)
		previous = before - len(w.rest)
	}
	return int(binary.LittleEndian.Uint32(blob[4:])) == len(blob)-1-previous && countAgrees(blob[8:], count)
}

func (w *walker) ziplistItem() (item []byte, known bool) {
	switch head := w.byte(); {
	case head < 0x40:
		return w.take(head), true
	case head < 0x80:
		return w.take((head&0x3F)<<8 | w.byte()), true
	case head < 0xC0:
		return w.take(bigEndian(w.take(4))), true
	case head == 0xC0 || head == 0xD0 || head == 0xE0:
		return w.integer(2 << (head>>4 - 0xC)), true
	case head == 0xF0:
		return w.integer(3), true
	case head == 0xFE:
		return w.integer(1), true
	case head > 0xF0 && head < 0xFE:
		return w.decimal(int64(head - 0xF1)), true
	}
	return nil, false
}

func (w *walker) zipmap(blob []byte) bool {
	if !w.start(blob, 1) {
		return false
	}
	for len(w.rest) > 0 {
		field := w.take(w.shortLength())
		size, padding := w.shortLength(), w.byte()
		value := w.take(size)
		if w.take(padding); w.overrun {
			return false
		}
		w.visit(field)
		w.visit(value)
	}
	return true
}

func (w *walker) intset(blob []byte) bool {
	w.rest, w.overrun = blob, false
	width, count := w.uint32(), w.uint32()
	if w.overrun || width != 2 && width != 4 && width != 8 || width*count != uint64(len(w.rest)) {
		return false
	}
	var previous int64
	for i := range count {
		n := signed(w.take(width))
		if i > 0 && n <= previous {
			return false
		}
		w.visit(w.decimal(n))
		previous = n
	}
	return true
}
