package rdb

import (
	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/numeric"
)

const (
	membersAhead = 16
	// The index of a smaller collection stays in the cache.
	minPrefetchedMembers = 1 << 14
)

// members is each for a collection with an index, whose cache misses it overlaps.
// An entry is some strings, of which the first is the member, and then some bytes.
func (d *decoder) members(texts, trailingBytes int) func(yield func() bool) {
	return func(yield func() bool) {
		for i, n := 0, d.count(); i < n && d.err == nil; i++ {
			if i >= minPrefetchedMembers && i%membersAhead == 0 && d.store != nil {
				d.prefetchMembers(texts, trailingBytes)
			}
			if !yield() {
				return
			}
		}
	}
}

// prefetchMembers looks ahead in the buffer, as far as it is easy to read. A wrong guess only wastes time.
func (d *decoder) prefetchMembers(texts, trailingBytes int) {
	_, large := d.draft.Contents()
	indexed, ok := large.(datatypes.Indexed)
	if !ok {
		return
	}
	rest := d.buffer[d.at:]
	for range membersAhead {
		for i := range texts {
			var text []byte
			if text, rest = d.peekText(rest); i == 0 {
				indexed.PrefetchIndex(d.store.Hash(text))
			}
		}
		if len(rest) <= trailingBytes {
			return
		}
		rest = rest[trailingBytes:]
	}
}

// peekText splits off a string that is short or an integer, and otherwise returns nothing.
func (d *decoder) peekText(b []byte) (text, rest []byte) {
	if len(b) < 5 {
		return nil, nil
	}
	start, size := 1, int(b[0])
	switch head := b[0]; {
	case head >= headInt8 && head <= headInt32:
		end := 1 + 1<<(head-headInt8)
		return numeric.AppendInt(d.digits[:0], signed(b[1:end])), b[end:]
	case head >= 0x80:
		return nil, nil
	case head >= 0x40:
		start, size = 2, size&0x3F<<8|int(b[1])
	}
	if start+size > len(b) {
		return nil, nil
	}
	return b[start : start+size], b[start+size:]
}
