package skiplist

import (
	"encoding/binary"
	"math"

	"github.com/redpoll/redpoll/internal/pack"
)

// An Entry is a member and its score. Entries order by score, then by member.
type Entry struct {
	Score  float64
	Member []byte
}

// Less reports whether e sorts before other.
func (e Entry) Less(other Entry) bool {
	return e.Score < other.Score || e.Score == other.Score && string(e.Member) < string(other.Member)
}

// A Run is entries packed in order: a leaf of a List, or a whole small set.
//
// An entry is a head byte, the score and the member. The head's top two bits
// give the score's width: an integer of 2, 4 or 6 bytes, or a float of 8. The
// rest is the member's length, or longMember if four bytes after the score hold it.
//
// A score is read as a whole word, so a Run needs Overread bytes of capacity past its end.
type Run []byte

const (
	longMember = 63
	floatWidth = 8
	// Overread is explained at Run.
	Overread = 8
	// MaxRunEntries is the most entries that a Run may hold.
	MaxRunEntries = leafBytes/3 + 1
)

func scoreWidth(score float64) int {
	if math.Abs(score) >= 1<<47 || math.Float64bits(float64(int64(score))) != math.Float64bits(score) {
		return floatWidth
	}
	return (pack.IntWidth(int64(score)) + 1) &^ 1
}

// Size returns the bytes that the entry takes in a Run.
func (e Entry) Size() int {
	size := 1 + scoreWidth(e.Score) + len(e.Member)
	if len(e.Member) >= longMember {
		size += 4
	}
	return size
}

// Put writes the entry into dst, which is Size bytes long.
func (e Entry) Put(dst []byte) {
	width := scoreWidth(e.Score)
	dst[0] = byte((width/2-1)<<6 | min(len(e.Member), longMember))
	if width == floatWidth {
		binary.LittleEndian.PutUint64(dst[1:], math.Float64bits(e.Score))
	} else {
		pack.PutInt(dst[1:1+width], int64(e.Score))
	}
	if len(e.Member) >= longMember {
		binary.LittleEndian.PutUint32(dst[1+width:], uint32(len(e.Member)))
	}
	copy(dst[len(dst)-len(e.Member):], e.Member)
}

// member returns where the member of the entry at an offset lies.
func (r Run) member(at int) (start, end int) {
	head := int(r[at])
	start = at + 3 + head>>6*2
	if head&longMember != longMember {
		return start, start + head&longMember
	}
	return start + 4, start + 4 + int(binary.LittleEndian.Uint32(r[start:]))
}

func (r Run) score(at int) float64 {
	word, unused := binary.LittleEndian.Uint64(r[at+1:at+9]), 48-r[at]>>6*16
	if unused == 0 {
		return math.Float64frombits(word)
	}
	return float64(int64(word) << (unused & 63) >> (unused & 63))
}

// At returns the entry at an offset, and the offset of the next.
func (r Run) At(at int) (e Entry, next int) {
	start, end := r.member(at)
	return Entry{r.score(at), r[start:end]}, end
}

// Skip returns the offset of the entry that is n after the one at an offset.
func (r Run) Skip(at, n int) int {
	for range n {
		_, at = r.member(at)
	}
	return at
}

// Find returns the offset and index of a member. The offset is -1 if it is absent.
func (r Run) Find(member []byte) (at, index int) {
	for ; ; index++ {
		if at, index = r.skipUnlike(member, at, index); at == len(r) {
			return -1, 0
		}
		start, end := r.member(at)
		if string(r[start:end]) == string(member) {
			return at, index
		}
		at = end
	}
}

// skipUnlike passes over the entries that differ from a member in length or in
// the last byte. It calls nothing, which lets its loop stay in registers.
func (r Run) skipUnlike(member []byte, at, index int) (int, int) {
	if len(member) == 0 {
		return at, index
	}
	for last := member[len(member)-1]; at < len(r); index++ {
		start, end := r.member(at)
		if r[end-1] == last && end-start == len(member) {
			break
		}
		at = end
	}
	return at, index
}

// Seek returns the offset and index of the first entry that is not less than e.
func (r Run) Seek(e Entry) (at, index int) {
	at, index = r.seekScore(e.Score)
	for ; at < len(r) && r.score(at) == e.Score; index++ {
		start, end := r.member(at)
		if string(r[start:end]) >= string(e.Member) {
			break
		}
		at = end
	}
	return at, index
}

// seekScore calls nothing, which lets its loop stay in registers.
func (r Run) seekScore(score float64) (at, index int) {
	for ; at < len(r) && r.score(at) < score; index++ {
		_, at = r.member(at)
	}
	return at, index
}

// Walk yields the entries with indexes in [from, to), downwards if reverse is
// set. It reports whether yield asked for all of them.
func (r Run) Walk(from, to int, reverse bool, yield func(Entry) bool) bool {
	if reverse {
		return r.walkDown(r.Skip(0, from), to-from, yield)
	}
	for at := r.Skip(0, from); from < to; from++ {
		start, end := r.member(at)
		if !yield(Entry{r.score(at), r[start:end]}) {
			return false
		}
		at = end
	}
	return true
}

func (r Run) walkDown(at, n int, yield func(Entry) bool) bool {
	var offsets [MaxRunEntries]uint32
	for i := range n {
		offsets[i] = uint32(at)
		_, at = r.member(at)
	}
	for i := n - 1; i >= 0; i-- {
		if e, _ := r.At(int(offsets[i])); !yield(e) {
			return false
		}
	}
	return true
}
