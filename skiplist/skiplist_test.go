package skiplist

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/internal/memory"
)

// A model is a list, its index, and the entries that it should hold.
type model struct {
	List
	t       *testing.T
	random  *rand.Rand
	leafOf  map[string]Leaf
	entries []Entry
}

func (m *model) Moved(member []byte, from, to Leaf) {
	m.expectIn(member, from)
	m.leafOf[string(member)] = to
}

func (m *model) expectIn(member []byte, leaf Leaf) {
	if got := m.leafOf[string(member)]; got != leaf {
		m.t.Fatalf("%.40q is in leaf %d, but the index says %d", member, leaf, got)
	}
}

func compare(a, b Entry) int {
	if a.Score != b.Score {
		return cmp.Compare(a.Score, b.Score)
	}
	return strings.Compare(string(a.Member), string(b.Member))
}

func same(a, b Entry) bool { return compare(a, b) == 0 }

func (m *model) add(from, to int, entry func(*rand.Rand, int) Entry) {
	for i := from; i < to; i++ {
		e := entry(m.random, i)
		leaf := m.Insert(e)
		m.leafOf[string(e.Member)], m.entries = leaf, append(m.entries, e)
	}
	slices.SortFunc(m.entries, compare)
}

// thin removes about seven entries in eight, in random order.
func (m *model) thin() {
	doomed := make([]bool, len(m.entries))
	for _, i := range m.random.Perm(len(m.entries))[:len(m.entries)*7/8] {
		member := m.entries[i].Member
		leaf := m.leafOf[string(member)]
		at, _ := m.Run(leaf).Find(member)
		m.Remove(leaf, at, 1)
		delete(m.leafOf, string(member))
		doomed[i] = true
	}
	kept := m.entries[:0]
	for i, e := range m.entries {
		if !doomed[i] {
			kept = append(kept, e)
		}
	}
	m.entries = kept
}

func (m *model) removeRanks(from, to int) {
	next := from
	m.RemoveRanks(from, to, func(member []byte, leaf Leaf) {
		if m.expectIn(member, leaf); string(member) != string(m.entries[next].Member) {
			m.t.Fatalf("rank %d was not the next removed", next)
		}
		delete(m.leafOf, string(member))
		next++
	})
	require.Equal(m.t, to, next)
	m.entries = slices.Delete(m.entries, from, to)
}

func (m *model) checkWalk(from, to int, reverse bool) {
	got := make([]Entry, 0, to-from)
	m.Walk(from, to, reverse, func(e Entry) bool {
		got = append(got, e)
		return true
	})
	if reverse {
		slices.Reverse(got)
	}
	require.True(m.t, slices.EqualFunc(m.entries[from:to], got, same), "walk %d to %d, reverse %v", from, to, reverse)
}

func (m *model) check() {
	n := len(m.entries)
	require.Equal(m.t, n, m.Len())
	m.checkWalk(0, n, false)
	m.checkWalk(0, n, true)
	require.Equal(m.t, n, m.Seek(Entry{math.Inf(1), []byte{0xFF}}))
	for range min(n, 300) {
		rank := m.random.IntN(n)
		e := m.entries[rank]
		leaf := m.leafOf[string(e.Member)]
		_, index := m.Run(leaf).Find(e.Member)
		require.Equal(m.t, rank, m.RankOf(leaf)+index)
		for _, member := range [][]byte{e.Member, nil, append(slices.Clone(e.Member), 0)} {
			probe := Entry{e.Score, member}
			want, _ := slices.BinarySearchFunc(m.entries, probe, compare)
			require.Equal(m.t, want, m.Seek(probe))
		}
		m.checkWalk(rank, min(n, rank+m.random.IntN(200)), rank%2 == 0)
	}
}

func TestListMatchesASortedSlice(t *testing.T) {
	name := func(prefix, i int) []byte {
		return strconv.AppendInt([]byte(strings.Repeat("m", prefix)), int64(i), 10)
	}
	for _, c := range []struct {
		name  string
		count int
		entry func(r *rand.Rand, i int) Entry
	}{
		{"distinct", 200_000, func(r *rand.Rand, i int) Entry { return Entry{r.NormFloat64(), name(8, i)} }},
		{"equal", 60_000, func(_ *rand.Rand, i int) Entry { return Entry{1, name(55, i*7919%1_000_003)} }},
		{"ascending", 25_000, func(_ *rand.Rand, i int) Entry { return Entry{float64(i), name(200, i)} }},
		{"descending", 15_000, func(_ *rand.Rand, i int) Entry { return Entry{float64(-i / 9), name(200, i)} }},
		{"long", 10_000, func(r *rand.Rand, i int) Entry { return Entry{float64(r.IntN(3)), name(r.IntN(2000), i)} }},
	} {
		t.Run(c.name, func(t *testing.T) {
			heap := memory.NewHeap()
			defer heap.Close()
			m := &model{t: t, random: rand.New(rand.NewPCG(3, 3)), leafOf: map[string]Leaf{}}
			m.List = New(heap, m)
			m.add(0, c.count, c.entry)
			require.EqualValues(t, 3, m.branch(m.root).level)
			m.check()
			m.removeRanks(c.count/4, c.count/2)
			m.check()
			m.thin()
			m.check()
			m.add(c.count, c.count*9/8, c.entry)
			for step := 0; m.Len() > 0; step++ {
				n := 1 + m.random.IntN(m.Len()/3+1)
				from := []int{0, m.Len() - n, (m.Len() - n) / 2}[step%3]
				if m.removeRanks(from, from+n); step%5 == 0 {
					m.check()
				}
			}
			require.EqualValues(t, 1, m.branch(m.root).level)
			m.add(0, c.count/8, c.entry)
			m.check()
			for more := true; more; {
				more = m.Release()
			}
			require.Zero(t, heap.Used())
		})
	}
}

func TestEntriesKeepTheirBitsAtEveryWidth(t *testing.T) {
	scores := []float64{0, 0.5, math.SmallestNonzeroFloat64, math.MaxFloat64, math.Inf(1)}
	for _, edge := range []float64{1 << 15, 1 << 31, 1 << 47, 1 << 63} {
		scores = append(scores, edge-1, edge, edge+1)
	}
	for _, score := range scores {
		for _, size := range []int{0, longMember - 1, longMember, longMember + 1, 70_000} {
			for _, signed := range []float64{score, -score} {
				e := Entry{signed, []byte(strings.Repeat("m", size))}
				run := make(Run, e.Size(), e.Size()+Overread)
				e.Put(run)
				got, next := run.At(0)
				require.Equal(t, math.Float64bits(signed), math.Float64bits(got.Score))
				require.Equal(t, e.Member, got.Member)
				require.Len(t, run, next)
			}
		}
	}
}
