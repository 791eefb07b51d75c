package datatypes

import (
	"maps"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func members(each func(yield func([]byte) bool)) (all []string) {
	for member := range each {
		all = append(all, string(member))
	}
	return all
}

func TestSetMatchesAMap(t *testing.T) {
	forEachShape(t, func(f *fixture) {
		want := map[string]bool{}
		f.run(func(grow bool) {
			s, member := openSet(f.store, f.cell), f.item()
			require.Equal(f.t, want[member], s.Has([]byte(member)))
			if grow {
				require.Equal(f.t, !want[member], s.Add([]byte(member)))
				want[member] = true
			} else {
				require.Equal(f.t, want[member], s.Remove([]byte(member)))
				delete(want, member)
			}
			require.Equal(f.t, len(want), s.Len())
		}, func() {
			s, sorted := openSet(f.store, f.cell), slices.Sorted(maps.Keys(want))
			require.Equal(f.t, sorted, slices.Sorted(slices.Values(members(s.All))))
			f.checkUnordered(sorted, func(cursor uint64, visit func(string)) uint64 {
				return s.Scan(cursor, 7, func(member []byte) { visit(string(member)) })
			}, func(count int, distinct bool, visit func(string)) {
				s.Sample(count, distinct, func(member []byte) bool { visit(string(member)); return true })
			})
		})
	})
}

func TestIntegersStaySortedAsTheyWiden(t *testing.T) {
	f := newFixture(t, 0, nil)
	s := openSet(f.store, f.cell)
	var want []string
	for shift := 0; shift < 63; shift += 3 {
		want = slices.Concat([]string{strconv.Itoa(-1 << shift)}, want, []string{strconv.Itoa(1 << shift)})
		s.Add([]byte(want[len(want)-1]))
		s.Add([]byte(want[0]))
		require.True(t, s.Integers())
		require.Equal(t, want, members(s.All))
	}
	s.Add([]byte("01"))
	require.False(t, s.Integers())
	require.Equal(t, append(want, "01"), members(s.All))
}

func TestFilterAcrossForms(t *testing.T) {
	f := newFixture(t, 0, nil)
	var sets []Set
	for i, size := range []int{0, 40, 41, 400, 5000} {
		s := openSet(f.store, &testCell{})
		for j := range size {
			s.Add([]byte([]func(int) string{mixedName, strconv.Itoa}[(i+1)/2%2](j)))
			s.Add([]byte(strconv.Itoa(j * i)))
		}
		sets = append(sets, s)
	}
	for _, s := range sets {
		for i := range len(sets) - 1 {
			for _, shared := range []bool{false, true} {
				want := slices.DeleteFunc(members(s.All), func(m string) bool {
					return sets[i].Has([]byte(m)) != shared || sets[i+1].Has([]byte(m)) != shared
				})
				got := members(func(yield func([]byte) bool) { s.Filter(sets[i:i+2], shared, yield) })
				if s.large != nil {
					slices.Sort(want)
					slices.Sort(got)
				}
				require.True(t, slices.Equal(want, got), "%d members against sets %d and on", s.Len(), i)
			}
		}
	}
}
