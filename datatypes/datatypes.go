// Package datatypes implements lists, hashes, sets and sorted sets. They know
// neither the protocol nor the keyspace.
//
// Each has two forms. A small one is packed into the bytes of a Cell, which the
// caller provides. A large one is a Go object that the Cell holds, whose contents
// still lie off the Go heap. A collection turns large when it outgrows the packed
// form, and stays so.
//
// Invariant: a slice that a collection returns is valid until that collection
// changes or the Store's Scratch is reset. So it must not be passed back into a
// method that changes the same collection, unless the method says otherwise.
package datatypes

import (
	"encoding/binary"
	"hash/maphash"
	"math/rand/v2"

	"github.com/redpoll/redpoll/internal/chain"
	"github.com/redpoll/redpoll/internal/memory"
	"github.com/redpoll/redpoll/internal/pack"
	"github.com/redpoll/redpoll/internal/table"
)

// A Store is what all the collections of one server share.
type Store struct {
	Heap    *memory.Heap
	Scratch pack.Scratch
	Random  *rand.Rand
	seed    maphash.Seed
	slots   []table.Slot // of the segment that is being swept
}

// NewStore returns a store with a heap of its own.
func NewStore() *Store {
	random := rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))
	return &Store{Heap: memory.NewHeap(), Random: random, seed: maphash.MakeSeed()}
}

// Hash hashes a key or a member. It alone is safe for concurrent use.
func (s *Store) Hash(item []byte) table.Hash { return table.HashOf(s.seed, item) }

// A Cell is the place where one collection lives. It starts with no bytes, and a
// packed collection that becomes empty leaves it so. Its bytes have
// skiplist.Overread bytes of capacity past their end, as every block has.
type Cell interface {
	// Contents returns the packed form, or else the large one.
	Contents() ([]byte, Large)
	// Splice replaces remove bytes at an offset of the packed form with a gap of
	// insert bytes, and returns the whole of it.
	Splice(at, remove, insert int) []byte
	// SetLarge replaces the packed form.
	SetLarge(Large)
}

// Large is a collection in its large form.
type Large interface {
	Len() int
	// Size returns the bytes that it occupies.
	Size() int
	// Nodes returns its contents, each node of which is a Run.
	Nodes() *chain.Chain
	// Clone returns a copy.
	Clone() Large
	// Defragment is like table.Table.Defragment.
	Defragment(step int) (more bool)
	// Release frees a bounded part of it and reports whether any is left.
	Release() (more bool)
}

// Trailed is a Large that keeps some of its state outside its nodes.
type Trailed interface {
	// AppendTrailer appends a copy of that state, of at least one byte.
	AppendTrailer(dst []byte) []byte
}

// Indexed is a Large that finds members by hash, in two steps that can each be
// started early.
type Indexed interface {
	PrefetchIndex(table.Hash)
	PrefetchMember(table.Hash)
}

// A collection within Redis's limits for its compact forms stays packed, since
// programs rely on the order that those keep. Longer items stay packed too while
// the whole is small.
const (
	shortItemBytes = 64
	maxWideBytes   = 4 << 10
	countBytes     = 2
	timedBit       = 1 << 15 // of the count, for a hash that may hold deadlines
)

// packed is the small form of a collection: a count, then a body.
type packed struct {
	cell  Cell
	bytes []byte
}

// open returns the cell's large form, if it has one.
func (p *packed) open(cell Cell) (large Large) {
	p.cell = cell
	p.bytes, large = cell.Contents()
	return large
}

func (p *packed) count() int  { return p.head() &^ timedBit }
func (p *packed) timed() bool { return p.head()&timedBit != 0 }

func (p *packed) markTimed() {
	p.bytes = p.cell.Splice(0, 0, 0)
	binary.LittleEndian.PutUint16(p.bytes, uint16(p.head()|timedBit))
}

func (p *packed) head() int {
	if len(p.bytes) == 0 {
		return 0
	}
	return int(binary.LittleEndian.Uint16(p.bytes))
}

func (p *packed) body() []byte { return p.bytes[min(len(p.bytes), countBytes):] }

// admits reports whether the form can take an item of some length.
func (p *packed) admits(itemBytes int) bool {
	return itemBytes <= shortItemBytes || len(p.bytes)+itemBytes <= maxWideBytes
}

// splice opens a gap in the body, adds to the count, and returns the gap.
func (p *packed) splice(at, remove, insert, added int) []byte {
	head := p.head() + added
	switch {
	case head&^timedBit == 0:
		p.bytes = p.cell.Splice(0, len(p.bytes), 0)
		return nil
	case len(p.bytes) == 0:
		p.bytes = p.cell.Splice(0, 0, countBytes+insert)
	default:
		p.bytes = p.cell.Splice(countBytes+at, remove, insert)
	}
	binary.LittleEndian.PutUint16(p.bytes, uint16(head))
	return p.bytes[countBytes+at:][:insert]
}

// replace hands the cell over to the large form.
func (p *packed) replace(large Large) {
	p.cell.SetLarge(large)
	p.bytes = nil
}

// hasLongItem reports whether a run holds an item that Redis would not pack.
func hasLongItem(run []byte) bool {
	for ; len(run) > 0; run = run[pack.Size(run):] {
		if pack.Size(run) > 1+shortItemBytes {
			return true
		}
	}
	return false
}
