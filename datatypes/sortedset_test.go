package datatypes

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

type sortedSetModel struct {
	*fixture
	want  map[string]float64
	score func() float64
}

func (m *sortedSetModel) step(grow bool) {
	z, name := openSortedSet(m.store, m.cell), m.item()
	old, had := m.want[name]
	var member Member
	z.Find(&member, []byte(name))
	require.Equal(m.t, had, member.Exists)
	require.Equal(m.t, old, member.Score)
	if grow {
		m.want[name] = m.score()
		z.Put(&member, m.want[name])
	} else {
		delete(m.want, name)
		require.Equal(m.t, had, z.Remove([]byte(name)))
	}
	require.Equal(m.t, len(m.want), z.Len())
}

// ranksOf returns the range of the names that are neither too low nor too high.
func ranksOf(names []string, tooLow, tooHigh func(string) bool) (ranks [2]int) {
	for _, name := range names {
		if tooLow(name) {
			ranks[0]++
		}
		if tooLow(name) || !tooHigh(name) {
			ranks[1]++
		}
	}
	return ranks
}

func (m *sortedSetModel) checkRanges(z *SortedSet, order []string) {
	for i := range 8 {
		low, high := ScoreBound{m.score(), i&1 != 0}, ScoreBound{m.score(), i&2 != 0}
		from, to := z.ScoreRanks(low, high)
		require.Equal(m.t, ranksOf(order,
			func(n string) bool { return m.want[n] < low.Score || low.Exclusive && m.want[n] == low.Score },
			func(n string) bool { return m.want[n] > high.Score || high.Exclusive && m.want[n] == high.Score },
		), [2]int{from, to})
		if slices.IsSorted(order) {
			first, last := m.item(), m.item()
			from, to = z.LexRanks(LexBound{[]byte(first), low.Exclusive, 0}, LexBound{[]byte(last), high.Exclusive, 0})
			require.Equal(m.t, ranksOf(order,
				func(n string) bool { return n < first || low.Exclusive && n == first },
				func(n string) bool { return n > last || high.Exclusive && n == last },
			), [2]int{from, to})
		}
	}
	from, to := z.LexRanks(LexBound{Infinity: -1}, LexBound{Infinity: 1})
	require.Equal(m.t, [2]int{0, len(order)}, [2]int{from, to})
}

func (m *sortedSetModel) check() {
	z, names := openSortedSet(m.store, m.cell), slices.Sorted(maps.Keys(m.want))
	order := slices.Clone(names)
	slices.SortStableFunc(order, func(a, b string) int { return cmp.Compare(m.want[a], m.want[b]) })
	var member Member
	rank := len(order)
	z.Walk(0, z.Len(), true, func(e Scored) bool {
		rank--
		z.Find(&member, e.Member)
		if string(e.Member) != order[rank] || e.Score != m.want[order[rank]] || z.Rank(&member) != rank {
			m.t.Fatalf("rank %d holds %.40q with score %v", rank, e.Member, e.Score)
		}
		return true
	})
	require.Zero(m.t, rank)
	m.checkRanges(&z, order)
	m.checkUnordered(names, func(cursor uint64, visit func(string)) uint64 {
		return z.Scan(cursor, 7, func(e Scored) { visit(string(e.Member)) })
	}, func(count int, distinct bool, visit func(string)) {
		z.Sample(count, distinct, func(e Scored) bool { visit(string(e.Member)); return true })
	})
	from := m.IntN(len(order) + 1)
	to := min(len(order), from+m.IntN(len(order)/4+2))
	z.RemoveRanks(from, to)
	for _, name := range order[from:to] {
		delete(m.want, name)
	}
}

func TestSortedSetMatchesAMap(t *testing.T) {
	forEachShape(t, func(f *fixture) {
		m := &sortedSetModel{f, map[string]float64{}, func() float64 {
			return []float64{math.Inf(-1), math.Inf(1), float64(f.IntN(5)), f.NormFloat64(), float64(f.Int64N(1 << 40))}[f.IntN(5)]
		}}
		f.run(m.step, m.check)
	})
}

func TestSortedSetWithEqualScoresMatchesAMap(t *testing.T) {
	forEachShape(t, func(f *fixture) {
		m := &sortedSetModel{f, map[string]float64{}, func() float64 { return 7 }}
		f.run(m.step, m.check)
	})
}
