package datatypes

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func numbered(f *fixture, prefix string, count int) (Set, map[string]bool) {
	s, want := openSet(f.store, &testCell{}), map[string]bool{}
	for i := range count {
		member := prefix + strconv.Itoa(10_000_000+i)
		want[member] = s.Add([]byte(member))
	}
	return s, want
}

// storedMembers reads a large set as a snapshot does.
func storedMembers(s *Set) (all []string) {
	for nodes, id := s.large.Nodes(), s.large.Nodes().First; id != 0; id = nodes.Node(id).Next {
		Run{Bytes: nodes.Bytes(id)}.Items(&s.store.Scratch, func(member []byte) { all = append(all, string(member)) })
	}
	return slices.Sorted(slices.Values(all))
}

func TestStemKeepsLookalikesApart(t *testing.T) {
	for _, prefix := range []string{"item:", "-", "a-", "", "7", "\x80", strings.Repeat("p", 56), strings.Repeat("p", 200)} {
		f := newFixture(t, 0, nil)
		s, want := numbered(f, prefix, 3000)
		for _, tail := range []string{"", "0", "00", "07", "7", "-7", "-0", "+7", "7x", "9223372036854775807", "9223372036854775808", "-9223372036854775808"} {
			for _, member := range []string{tail, prefix + tail, prefix + prefix + tail, strings.Repeat("x", 5000) + tail} {
				require.Equal(t, want[member], s.Has([]byte(member)), "%q", member)
				require.Equal(t, !want[member], s.Add([]byte(member)), "%q", member)
				want[member] = true
			}
		}
		// Removing most of them moves the rest to new nodes.
		for _, member := range slices.Sorted(maps.Keys(want)) {
			if f.IntN(4) > 0 {
				require.True(t, s.Remove([]byte(member)))
				delete(want, member)
			}
		}
		filtered, union := openSet(f.store, &testCell{}), openSet(f.store, &testCell{})
		filtered.FillFiltered(&s, nil, true)
		union.FillUnion([]Set{s})
		sorted := slices.Sorted(maps.Keys(want))
		for _, s := range []Set{s, filtered, union} {
			require.Equal(t, sorted, slices.Sorted(slices.Values(members(s.All))), "%q", prefix)
			require.Equal(t, members(s.All), members(s.Each), "%q", prefix)
			require.Equal(t, sorted, storedMembers(&s), "%q", prefix)
			for _, member := range sorted {
				require.True(t, s.Has([]byte(member)), "%q", member)
			}
		}
	}
}

func TestSetsWithDifferentStemsShareOnlyEqualMembers(t *testing.T) {
	f := newFixture(t, 0, nil)
	items, _ := numbered(f, "item:", 1000)
	users, _ := numbered(f, "user:", 1000)
	require.Zero(t, items.CountShared([]Set{users}, items.Len()))
	items.Add([]byte("user:10000007"))
	users.Add([]byte("item:10000009"))
	shared := members(func(yield func([]byte) bool) { items.Filter([]Set{users}, true, yield) })
	require.ElementsMatch(t, []string{"user:10000007", "item:10000009"}, shared)
}

func TestStemIsStoredOnceANode(t *testing.T) {
	s, _ := numbered(newFixture(t, 0, nil), "catalogue:item:", 10_000)
	require.Less(t, s.large.nodes.Size(), 6*s.Len())
}
