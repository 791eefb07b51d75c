// Package pack lays items end to end in a run of bytes. An item is any byte
// string; one that spells an integer is stored in binary.
//
// The encoding is canonical, so two items are equal if their bytes are. There is
// no length at an item's end: a run is read forwards only, at one byte an item.
package pack

import (
	"encoding/binary"
	"math/bits"

	"github.com/redpoll/redpoll/internal/numeric"
)

// An item's first byte is the length of a short text, or one of these.
const (
	headInt    = 112 // plus the integer's width in bytes, less one
	headText8  = 120 // the length, less headInt, is in the next byte
	headText16 = 121
	headText32 = 122
	deadBit    = 0x80
)

// An Item is a text in encoded form. It refers to the text and does not copy it.
type Item struct {
	text     []byte
	head     [9]byte
	headSize uint8
}

// Encode prepares a text to be stored or searched for.
func (it *Item) Encode(text []byte) {
	if len(text) > 0 && text[0] <= '9' {
		if n, ok := numeric.ParseInt(text); ok {
			it.EncodeInt(n)
			return
		}
	}
	it.EncodeText(text)
}

// EncodeInt is Encode for the text that spells n.
func (it *Item) EncodeInt(n int64) {
	width := IntWidth(n)
	it.text, it.head[0], it.headSize = nil, byte(headInt+width-1), uint8(1+width)
	binary.LittleEndian.PutUint64(it.head[1:], uint64(n))
}

// EncodeText keeps even an integer as text, for a run that gives integers another meaning.
func (it *Item) EncodeText(text []byte) {
	size := len(text)
	it.text = text
	switch {
	case size < headInt:
		it.head[0], it.headSize = byte(size), 1
	case size < headInt+1<<8:
		it.head[0], it.head[1], it.headSize = headText8, byte(size-headInt), 2
	case size < 1<<16:
		it.head[0], it.headSize = headText16, 3
		binary.LittleEndian.PutUint16(it.head[1:], uint16(size))
	default:
		it.head[0], it.headSize = headText32, 5
		binary.LittleEndian.PutUint32(it.head[1:], uint32(size))
	}
}

// Size returns the bytes that the item takes in a run.
func (it *Item) Size() int { return int(it.headSize) + len(it.text) }

// Put writes the item at the start of dst, and returns the rest of dst.
func (it *Item) Put(dst []byte) []byte {
	if dst[0] = it.head[0]; it.headSize > 1 {
		copy(dst, it.head[:it.headSize])
	}
	return dst[int(it.headSize)+copy(dst[it.headSize:], it.text):]
}

// Starts reports whether a run starts with the item.
func (it *Item) Starts(run []byte) bool { return run[0] == it.head[0] && it.sameBody(run) }

func (it *Item) sameBody(run []byte) bool {
	if it.headSize > 1 && Int(run[1:it.headSize]) != Int(it.head[1:it.headSize]) {
		return false
	}
	// Items of one collection tend to differ at the end.
	last := len(it.text) - 1
	run = run[it.headSize:]
	return last < 0 || run[last] == it.text[last] && string(run[:last]) == string(it.text[:last])
}

// wordMasks selects, by its head, the bytes of an item that fits in a word.
var wordMasks = func() (masks [256]uint64) {
	for head := range headText8 {
		if size := Size([]byte{byte(head)}); size <= 8 {
			masks[head] = 1<<(8*size) - 1
		}
	}
	return masks
}()

// SameInWord reports whether two runs, given by their first eight bytes in little-endian
// order, start with the same item. It is false for one that is longer than that.
func SameInWord(a, b uint64) bool {
	mask := wordMasks[byte(a)]
	return mask != 0 && (a^b)&mask == 0
}

// Same reports whether two runs start with the same item.
func Same(a, b []byte) bool {
	size := Size(a)
	return size <= len(b) && string(a[:size]) == string(b[:size])
}

// Find returns the offset of the item in a run, or -1. If pairs is set it passes
// over every second item.
func (it *Item) Find(run []byte, pairs bool) int {
	for at := 0; at < len(run); {
		if it.Starts(run[at:]) {
			return at
		}
		if at += Size(run[at:]); pairs {
			at += Size(run[at:])
		}
	}
	return -1
}

// Size returns the bytes that a run's first item takes.
func Size(run []byte) int {
	if run[0] < headInt {
		return int(run[0]) + 1
	}
	return longSize(run)
}

func longSize(run []byte) int {
	_, end := bounds(run)
	return end
}

// bounds returns where the body of a run's first item lies.
func bounds(run []byte) (start, end int) {
	switch head := int(run[0] &^ deadBit); {
	case head < headInt:
		return 1, 1 + head
	case head < headText8:
		return 1, 2 + head - headInt
	case head == headText8:
		return 2, 2 + headInt + int(run[1])
	case head == headText16:
		return 3, 3 + int(binary.LittleEndian.Uint16(run[1:]))
	}
	return 5, 5 + int(binary.LittleEndian.Uint32(run[1:]))
}

// Skip returns the bytes that a run's first n items take.
func Skip(run []byte, n int) (size int) {
	for range n {
		size += Size(run[size:])
	}
	return size
}

// Next returns a run's first item and the rest of the run. The item lies in the
// run, or in scratch if it is an integer.
func Next(run []byte, scratch *Scratch) (item, rest []byte) {
	if end := int(run[0]) + 1; end <= headInt {
		return run[1:end], run[end:]
	}
	return nextLong(run, scratch)
}

func nextLong(run []byte, scratch *Scratch) (item, rest []byte) {
	item, size := longItem(run, scratch)
	return item, run[size:]
}

func longItem(run []byte, scratch *Scratch) (item []byte, size int) {
	start, end := bounds(run)
	if run[0] < headText8 {
		return scratch.Int(Int(run[start:end])), end
	}
	return run[start:end], end
}

// Walk yields up to count items of a run, as Next gives them. It returns how many
// more were wanted, which is none if yield has had enough.
func Walk(run []byte, count int, scratch *Scratch, yield func(item []byte) bool) (missing int) {
	for at := 0; count > 0 && uint(at) < uint(len(run)); count-- {
		var item []byte
		if size := int(run[at]); size < headInt {
			item, at = run[at+1:at+1+size], at+1+size
		} else {
			item, size = longItem(run[at:], scratch)
			at += size
		}
		if !yield(item) {
			return 0
		}
	}
	return count
}

// AsInt returns a run's first item and its Size if it is stored as an integer, or else zeros.
func AsInt(run []byte) (n int64, size int) {
	if size = int(run[0]) - headInt + 2; uint(size-2) < 8 {
		return Int(run[1:size]), size
	}
	return 0, 0
}

// Kill marks a run's first item as dead. Only Size and Dead may read it after.
func Kill(run []byte) { run[0] |= deadBit }

// Dead reports whether a run's first item was killed.
func Dead(run []byte) bool { return run[0]&deadBit != 0 }

// IntWidth returns the fewest bytes that hold n in two's complement.
func IntWidth(n int64) int { return bits.Len64(uint64(n^n>>63))/8 + 1 }

// Int reads a signed little-endian integer that fills b.
func Int(b []byte) int64 {
	var word uint64
	if cap(b) >= 8 {
		word = binary.LittleEndian.Uint64(b[:8])
	} else {
		for i, c := range b {
			word |= uint64(c) << (8 * i)
		}
	}
	unused := (64 - 8*len(b)) & 63
	return int64(word) << unused >> unused
}

// PutInt is the inverse of Int.
func PutInt(b []byte, n int64) {
	for i := range b {
		b[i] = byte(n >> (8 * i))
	}
}
