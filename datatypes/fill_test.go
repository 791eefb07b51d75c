package datatypes

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// setsOfEveryForm leaves dead entries and reused nodes in the large ones.
func setsOfEveryForm(f *fixture) (sets []Set) {
	for _, name := range []func(int) string{intName, strconv.Itoa, shortName, mixedName, longName} {
		for _, size := range []int{0, 9, 250, 1100} {
			s := openSet(f.store, &testCell{})
			for i := range size {
				s.Add([]byte(name(i)))
			}
			for range size / 2 {
				s.Remove([]byte(name(f.IntN(size))))
			}
			sets = append(sets, s)
		}
	}
	return sets
}

// requireSameSet empties both sets.
func requireSameSet(t *testing.T, want, got *Set) {
	require.Equal(t, want.Len(), got.Len())
	require.Equal(t, want.large == nil, got.large == nil)
	require.Equal(t, want.small.bytes, got.small.bytes)
	for _, member := range members(got.All) {
		require.True(t, want.Remove([]byte(member)) && got.Remove([]byte(member)))
	}
	require.Zero(t, got.Len())
}

func TestFillingMatchesAdding(t *testing.T) {
	f := newFixture(t, 0, nil)
	sets := setsOfEveryForm(f)
	for i := range sets {
		for _, other := range []Set{sets[i], sets[(i+1)%len(sets)], sets[(i+4)%len(sets)], sets[f.IntN(len(sets))]} {
			var want, got Set
			reset := func() { want, got = openSet(f.store, &testCell{}), openSet(f.store, &testCell{}) }
			add := func(member []byte) bool { want.Add(member); return true }
			for _, shared := range []bool{false, true} {
				reset()
				sets[i].Filter([]Set{other}, shared, add)
				got.FillFiltered(&sets[i], []Set{other}, shared)
				requireSameSet(t, &want, &got)
			}
			reset()
			sets[i].All(add)
			other.All(add)
			got.FillUnion([]Set{sets[i], other})
			requireSameSet(t, &want, &got)
		}
	}
}

func TestSortedSetFillMatchesAdding(t *testing.T) {
	f := newFixture(t, 0, nil)
	for _, name := range []func(int) string{shortName, mixedName} {
		for _, size := range []int{0, 3, maxPackedScores, maxPackedScores + 1, 5000} {
			want, got := openSortedSet(f.store, &testCell{}), openSortedSet(f.store, &testCell{})
			var sorted []Scored
			for i := range size {
				sorted = append(sorted, Scored{Score: math.Copysign(float64(i)/2, float64(i-1)), Member: []byte(name(i) + "." + shortName(i))})
				want.Add(sorted[i])
			}
			got.Fill(sorted)
			for rank, e := range sorted {
				var m Member
				got.Find(&m, e.Member)
				require.True(t, m.Exists)
				require.Equal(t, rank, got.Rank(&m))
			}
			require.Equal(t, want.small.bytes, got.small.bytes)
			require.Equal(t, slices.Collect(want.All), slices.Collect(got.All))
		}
	}
}
