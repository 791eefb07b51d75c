package stream

import (
	"cmp"
	"math"
	"strconv"

	"github.com/redpoll/redpoll/internal/numeric"
)

// An ID orders the entries of a stream. No entry has the zero ID.
type ID struct{ Ms, Seq uint64 }

// MaxID returns the highest ID.
func MaxID() ID { return ID{math.MaxUint64, math.MaxUint64} }

// Less reports whether the ID comes before another.
func (id ID) Less(other ID) bool { return id.Ms < other.Ms || id.Ms == other.Ms && id.Seq < other.Seq }

// Compare orders IDs as cmp.Compare does numbers.
func (id ID) Compare(other ID) int {
	return cmp.Or(cmp.Compare(id.Ms, other.Ms), cmp.Compare(id.Seq, other.Seq))
}

// IsZero reports whether the ID is 0-0.
func (id ID) IsZero() bool { return id == ID{} }

// Next returns the ID after this one, if there is one.
func (id ID) Next() (_ ID, ok bool) {
	if id.Seq < math.MaxUint64 {
		return ID{id.Ms, id.Seq + 1}, true
	}
	return ID{id.Ms + 1, 0}, id.Ms < math.MaxUint64
}

// Previous returns the ID before this one, if there is one.
func (id ID) Previous() (_ ID, ok bool) {
	if id.Seq > 0 {
		return ID{id.Ms, id.Seq - 1}, true
	}
	return ID{id.Ms - 1, math.MaxUint64}, id.Ms > 0
}

// IDText is room for the text of any ID.
type IDText [64]byte

// Text spells the ID out in a buffer.
func (id ID) Text(buffer *IDText) []byte {
	if id.Ms|id.Seq > math.MaxInt64 {
		return strconv.AppendUint(append(strconv.AppendUint(buffer[:0], id.Ms, 10), '-'), id.Seq, 10)
	}
	return numeric.AppendInt(append(numeric.AppendInt(buffer[:0], int64(id.Ms)), '-'), int64(id.Seq))
}
