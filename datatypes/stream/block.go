package stream

import (
	"encoding/binary"
	"math/bits"

	"github.com/redpoll/redpoll/internal/numeric"
	"github.com/redpoll/redpoll/internal/pack"
)

// A Block is a run of entries, as a node of the stream's chain holds it:
//
//	the base ID, 16 bytes; live entries, deleted entries, weight and the offset
//	of the first entry, 4 each; the count of shared names, a varint; the names
//
// Each entry is a varint of its body's size and its flags; the body; and the size
// of those two as a varint that reads backwards. The body is two varints for the
// ID, and then the values if it has the shared names, or else a count and pairs.
//
// Entries never move within a block. A deleted one is only marked.
type Block []byte

const (
	liveAt      = 16
	deletedAt   = 20
	weightAt    = 24
	entriesAt   = 28
	headerBytes = 32

	flagDeleted = 1
	flagShared  = 2
	flagBits    = 2
)

func (b Block) field(at int) int { return int(binary.LittleEndian.Uint32(b[at:])) }
func (b Block) add(at, n int)    { binary.LittleEndian.PutUint32(b[at:], uint32(b.field(at)+n)) }

// Base returns the ID that the block's first entry had.
func (b Block) Base() ID { return ID{binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[8:])} }

// Counts returns how many of the block's entries are live, and how many deleted.
func (b Block) Counts() (live, deleted int) { return b.field(liveAt), b.field(deletedAt) }

// Names returns the field names that entries may share, as items of package pack.
func (b Block) Names() (count int, items []byte) {
	n, at := varint(b, headerBytes)
	return int(n), b[at:b.field(entriesAt)]
}

// Entries yields every entry, deleted or not.
func (b Block) Entries(yield func(*Entry) bool) {
	var e Entry
	for at := b.field(entriesAt); at < len(b); {
		if at = b.read(at, &e); !yield(&e) {
			return
		}
	}
}

func varint(b []byte, at int) (n uint64, next int) {
	for shift := 0; ; shift += 7 {
		part := b[at]
		n |= uint64(part&0x7F) << (shift & 63)
		if at++; part < 0x80 {
			return n, at
		}
	}
}

func varintBytes(n int) int { return (bits.Len(uint(n)|1) + 6) / 7 }

// locate reads the start of the entry at an offset, and returns where its fields and the next entry are.
func (b Block) locate(at int) (id ID, flags byte, fields, next int) {
	head, body := varint(b, at)
	end := body + int(head>>flagBits)
	id.Ms, fields = varint(b, body)
	id.Seq, fields = varint(b, fields)
	base := b.Base()
	if id.Ms == 0 {
		id.Seq += base.Seq
	}
	id.Ms += base.Ms
	return id, byte(head), fields, end + varintBytes(end-at)
}

// read fills in the entry at an offset, and returns the offset of the next.
func (b Block) read(at int, e *Entry) (next int) {
	var flags byte
	e.ID, flags, at, next = b.locate(at)
	e.Deleted, e.Shared = flags&flagDeleted != 0, flags&flagShared != 0
	if e.Shared {
		e.Pairs, e.names = b.Names()
	} else {
		var pairs uint64
		pairs, at = varint(b, at)
		e.Pairs = int(pairs)
	}
	e.items = b[at:]
	return next
}

// before returns the offset of the entry that ends at an offset.
func (b Block) before(at int) int {
	for size, shift := 0, 0; ; shift += 7 {
		at--
		if size |= int(b[at]&0x7F) << shift; b[at] < 0x80 {
			return at - size
		}
	}
}

func (b Block) lastID() ID {
	id, _, _, _ := b.locate(b.before(len(b)))
	return id
}

// shares reports whether pairs have the block's names.
func (b Block) shares(pairs [][]byte) bool {
	count, names := b.Names()
	if 2*count != len(pairs) {
		return false
	}
	var name pack.Item
	for i := 0; i < len(pairs); i += 2 {
		if name.Encode(pairs[i]); !name.Starts(names) {
			return false
		}
		names = names[name.Size():]
	}
	return true
}

// An Entry is a view of an entry, valid until the stream changes.
type Entry struct {
	ID    ID
	Pairs int
	// Shared is set if it has its block's names.
	Shared, Deleted bool
	names, items    []byte
}

// NextPair returns the next of the entry's fields, with its value.
func (e *Entry) NextPair(scratch *pack.Scratch) (field, value []byte) {
	if e.Shared {
		field, e.names = pack.Next(e.names, scratch)
	} else {
		field, e.items = pack.Next(e.items, scratch)
	}
	value, e.items = pack.Next(e.items, scratch)
	return field, value
}

// Where a block ends decides what trimming with ~ removes, so it must be where
// Redis ends one. A block's weight is the size that it would have there.

const emptyWeight = 7

func (b Block) weight() int {
	return b.field(weightAt) + intWeight(int64(b.field(liveAt))) + intWeight(int64(b.field(deletedAt)))
}

func intWeight(n int64) int {
	switch {
	case uint64(n) < 1<<7:
		return 2
	case uint64(n+1<<12) < 1<<13:
		return 3
	case n != int64(int32(n)):
		return 10
	}
	return 2 + pack.IntWidth(n)
}

func itemWeight(text []byte) int {
	size := len(text)
	if size > 0 && text[0] <= '9' {
		if n, ok := numeric.ParseInt(text); ok {
			return intWeight(n)
		}
	}
	switch {
	case size < 1<<6:
		return size + 2
	case size < 1<<12:
		size += 2
	default:
		size += 5
	}
	return size + varintBytes(size)
}
