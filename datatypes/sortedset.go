package datatypes

import (
	"github.com/redpoll/redpoll/internal/table"
	"github.com/redpoll/redpoll/skiplist"
)

const maxPackedScores = 128

// A Scored is a member of a sorted set, with its score.
type Scored = skiplist.Entry

// A SortedSet keeps members in order of score. Packed, it is one skiplist.Run.
// Its large form is a skiplist, with a hash index from members to leaves.
type SortedSet struct {
	store *Store
	small packed
	large *largeSortedSet
}

// Open makes a zero SortedSet the sorted set in a cell.
func (z *SortedSet) Open(store *Store, cell Cell) {
	z.store = store
	z.large, _ = z.small.open(cell).(*largeSortedSet)
}

// Len returns the number of members.
func (z *SortedSet) Len() int {
	if z.large != nil {
		return z.large.Len()
	}
	return z.small.count()
}

func (z *SortedSet) run() skiplist.Run { return z.small.body() }

// Compact reports whether Redis would hold this sorted set in its compact form.
func (z *SortedSet) Compact() bool {
	short := func(e Scored) bool { return len(e.Member) <= shortItemBytes }
	return z.large == nil && z.run().Walk(0, z.Len(), false, short)
}

// A Member is the result of looking a member up, whether or not it exists. It is
// valid until the sorted set changes.
type Member struct {
	Score  float64
	Exists bool
	name   []byte
	hash   table.Hash
	leaf   skiplist.Leaf
	at     int // the offset in its run
	index  int // and the index
}

// Find looks a member up.
func (z *SortedSet) Find(m *Member, name []byte) {
	m.name, m.Exists, m.Score = name, false, 0
	if z.large == nil {
		m.findIn(z.run())
		return
	}
	m.hash = z.store.Hash(name)
	for _, slot := range z.large.index.Find(m.hash) {
		m.leaf = skiplist.Leaf(slot.Name())
		if m.findIn(z.large.list.Run(m.leaf)); m.Exists {
			return
		}
	}
}

func (m *Member) findIn(run skiplist.Run) {
	if m.at, m.index = run.Find(m.name); m.at >= 0 {
		e, _ := run.At(m.at)
		m.Score, m.Exists = e.Score, true
	}
}

// Score returns a member's score.
func (z *SortedSet) Score(name []byte) (score float64, found bool) {
	var m Member
	z.Find(&m, name)
	return m.Score, m.Exists
}

// Rank returns how many members come before one that exists.
func (z *SortedSet) Rank(m *Member) int {
	if z.large == nil {
		return m.index
	}
	return z.large.list.RankOf(m.leaf) + m.index
}

// Put gives a member a score, which must not be NaN.
func (z *SortedSet) Put(m *Member, score float64) {
	if z.large == nil && !m.Exists && (z.Len() == maxPackedScores || !z.small.admits(len(m.name))) {
		z.enlarge()
		m.hash = z.store.Hash(m.name)
	}
	e := Scored{Score: score, Member: m.name}
	switch large := z.large; {
	case large == nil:
		if m.Exists {
			z.removePacked(m.at, 1)
		}
		e = forPacking(e)
		at, _ := z.run().Seek(e)
		e.Put(z.small.splice(at, 0, e.Size(), 1))
	case m.Exists:
		large.list.Remove(m.leaf, m.at, 1)
		if leaf := large.list.Insert(e); leaf != m.leaf {
			large.index.Rename(m.hash, uint64(m.leaf), uint64(leaf))
		}
	default:
		large.index.Insert(m.hash, uint64(large.list.Insert(e)))
	}
}

// Add adds a member that is known to be new.
func (z *SortedSet) Add(e Scored) {
	if z.large != nil {
		z.large.add(e)
	} else {
		z.Put(&Member{name: e.Member}, e.Score)
	}
}

// Fill fills an empty sorted set with distinct members, which are in order. It
// packs as many as it can with one allocation.
func (z *SortedSet) Fill(sorted []Scored) {
	if len(sorted) > maxPackedScores {
		z.enlarge()
		z.large.fill(sorted)
		return
	}
	count, size := 0, 0
	for ; count < len(sorted) && len(sorted[count].Member) <= shortItemBytes; count++ {
		size += forPacking(sorted[count]).Size()
	}
	if count > 0 {
		gap := z.small.splice(0, 0, size, count)
		for _, e := range sorted[:count] {
			e = forPacking(e)
			size = e.Size()
			e.Put(gap[:size])
			gap = gap[size:]
		}
	}
	for _, e := range sorted[count:] {
		z.Add(e)
	}
}

func forPacking(e Scored) Scored {
	if e.Score == 0 {
		e.Score = 0 // Redis's compact form has no negative zero.
	}
	return e
}

func (z *SortedSet) enlarge() {
	large := newLargeSortedSet(z.store)
	z.run().Walk(0, z.Len(), false, large.add)
	z.small.replace(large)
	z.large = large
}

func (z *SortedSet) removePacked(at, count int) {
	z.small.splice(at, z.run().Skip(at, count)-at, 0, -count)
}

// Remove removes a member, and reports whether it was there.
func (z *SortedSet) Remove(name []byte) bool {
	var m Member
	switch z.Find(&m, name); {
	case !m.Exists:
		return false
	case z.large == nil:
		z.removePacked(m.at, 1)
	default:
		z.large.index.Delete(m.hash, uint64(m.leaf))
		z.large.list.Remove(m.leaf, m.at, 1)
	}
	return true
}

// RemoveRanks removes the members with ranks in [from, to).
func (z *SortedSet) RemoveRanks(from, to int) {
	switch {
	case from >= to:
	case z.large == nil:
		z.removePacked(z.run().Skip(0, from), to-from)
	default:
		z.large.list.RemoveRanks(from, to, func(name []byte, leaf skiplist.Leaf) {
			z.large.index.Delete(z.store.Hash(name), uint64(leaf))
		})
	}
}

// Walk yields the members with ranks in [from, to), downwards if reverse is set.
func (z *SortedSet) Walk(from, to int, reverse bool, yield func(Scored) bool) {
	if z.large != nil {
		z.large.list.Walk(from, to, reverse, yield)
	} else if from < to {
		z.run().Walk(from, to, reverse, yield)
	}
}

// A Cursor is a place between members, valid until they change. The zero value is before them all.
type Cursor = skiplist.Cursor

// Advance moves a cursor on to the first member whose score is at least one. The set must not be empty.
func (z *SortedSet) Advance(c Cursor, score float64) Cursor {
	if z.large != nil {
		return z.large.list.Advance(c, score)
	}
	return z.run().Advance(c, score)
}

// From yields the members after a cursor that Advance gave.
func (z *SortedSet) From(c Cursor, yield func(Scored) bool) {
	if z.large != nil {
		z.large.list.From(c, yield)
	} else {
		z.run().From(c, yield)
	}
}

// All yields every member in order.
func (z *SortedSet) All(yield func(Scored) bool) { z.Walk(0, z.Len(), false, yield) }

// At returns the member with a rank that exists.
func (z *SortedSet) At(rank int) (found Scored) {
	z.Walk(rank, rank+1, false, func(e Scored) bool {
		found = e
		return false
	})
	return found
}

// Scan is like Hash.Scan.
func (z *SortedSet) Scan(cursor uint64, count int, visit func(Scored)) uint64 {
	if z.large == nil || cursor == 0 && count >= z.Len() {
		for e := range z.All {
			visit(e)
		}
		return 0
	}
	return z.large.scan(cursor, count, visit)
}

// Sample yields count random members. If distinct is set, count is at most Len.
func (z *SortedSet) Sample(count int, distinct bool, yield func(Scored) bool) {
	switch n, random := z.Len(), z.store.Random; {
	case z.large == nil:
		entrySize := func(run []byte) int { return skiplist.Run(run).Skip(0, 1) }
		sampleRun(random, z.run(), n, count, distinct, entrySize, func(run []byte) bool {
			e, _ := skiplist.Run(run).At(0)
			return yield(e)
		})
	case drawsAreCheaper(n, count, distinct):
		draw(count, distinct, func() int { return random.IntN(n) }, func(rank int) bool { return yield(z.At(rank)) })
	default:
		keep := keeper(random, n, count)
		z.All(func(e Scored) bool { return !keep() || yield(e) })
	}
}
