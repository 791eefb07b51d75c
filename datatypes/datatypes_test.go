package datatypes

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A testCell moves its bytes on every Splice and spoils the old ones, so that
// any use of a stale slice shows.
type testCell struct {
	bytes []byte
	large Large
}

func (c *testCell) Contents() ([]byte, Large) { return c.bytes, c.large }

func (c *testCell) Splice(at, remove, insert int) []byte {
	old := c.bytes
	c.bytes = slices.Grow(slices.Concat(old[:at], slices.Repeat([]byte{0xEE}, insert), old[at+remove:]), 8)
	clear(old)
	return c.bytes
}

func (c *testCell) SetLarge(large Large) {
	clear(c.bytes)
	c.bytes, c.large = nil, large
}

// A fixture is an empty cell, and a source of items for it.
type fixture struct {
	*rand.Rand
	t     *testing.T
	store *Store
	cell  *testCell
	size  int // of the universe of items
	name  func(i int) string
}

func newFixture(t *testing.T, size int, name func(int) string) *fixture {
	store := NewStore()
	store.Random = rand.New(rand.NewPCG(4, uint64(size)))
	t.Cleanup(store.Heap.Close)
	return &fixture{store.Random, t, store, &testCell{}, size, name}
}

func (f *fixture) item() string { return f.name(f.IntN(f.size)) }

func shortName(i int) string { return "m" + strconv.Itoa(i) }

func intName(i int) string { return strconv.Itoa((i<<(i%7*8) | i%2) * (1 - i%3)) }

func mixedName(i int) string {
	return []string{intName(i), shortName(i), strings.Repeat("w", i%80), shortName(i) + strings.Repeat("w", 110)}[i%4]
}

func longName(i int) string {
	return strings.Repeat("w", []int{0, 300, 2, 5000, 70, 20_000}[i%6]) + strconv.Itoa(i)
}

// forEachShape runs a model on both sides of every threshold.
func forEachShape(t *testing.T, test func(f *fixture)) {
	for _, shape := range []struct {
		label string
		name  func(int) string
		sizes []int
	}{
		{"short", shortName, []int{3, 120, 200, 700, 2500}},
		{"int", intName, []int{3, 500, 1500}},
		{"mixed", mixedName, []int{5, 60, 1000}},
		{"long", longName, []int{3, 60}},
	} {
		for _, size := range shape.sizes {
			t.Run(shape.label+strconv.Itoa(size), func(t *testing.T) {
				f := newFixture(t, size, shape.name)
				test(f)
				release(f.cell.large)
				require.Zero(t, f.store.Heap.Used())
			})
		}
	}
}

func release(large Large) {
	for more := large != nil; more; {
		more = large.Release()
	}
}

// run grows and shrinks a collection twice. Now and then it checks it, and goes
// on with a clone.
func (f *fixture) run(step func(grow bool), check func()) {
	steps := max(2*f.size, 150)
	for phase := range 4 {
		for i := range steps {
			step(f.IntN(10) < 9-phase%2*8)
			f.store.Scratch.Reset()
			if i%(steps/2) == 0 {
				check()
			}
		}
		if old := f.cell.large; old != nil {
			f.cell.large = old.Clone()
			release(old)
		}
		check()
	}
}

// checkUnordered checks a Scan and a Sample against the sorted items.
func (f *fixture) checkUnordered(want []string, scan func(cursor uint64, visit func(string)) uint64, sample func(count int, distinct bool, visit func(string))) {
	var got []string
	visit := func(item string) { got = append(got, item) }
	for cursor := scan(0, visit); cursor != 0; {
		cursor = scan(cursor, visit)
	}
	slices.Sort(got)
	require.True(f.t, slices.Equal(want, got), "Scan")
	if len(want) == 0 {
		return
	}
	for _, count := range []int{1, len(want) / 10, len(want) / 2, len(want)} {
		for _, distinct := range []bool{false, true} {
			got = got[:0]
			sample(count, distinct, visit)
			require.Len(f.t, got, count)
			slices.Sort(got)
			got = slices.Compact(got)
			require.True(f.t, !distinct || len(got) == count, "a distinct sample repeats")
			require.GreaterOrEqual(f.t, len(got), count/4)
			require.False(f.t, slices.ContainsFunc(got, func(item string) bool {
				_, found := slices.BinarySearch(want, item)
				return !found
			}), "a sample holds a stranger")
		}
	}
}

func TestCollectionsTurnLargeAtTheirThresholds(t *testing.T) {
	addToSet := func(f *fixture, item []byte) { s := openSet(f.store, f.cell); s.Add(item) }
	for _, c := range []struct {
		limit int
		name  func(int) string
		add   func(f *fixture, item []byte)
	}{
		{maxPackedElements, shortName, func(f *fixture, item []byte) { l := openList(f.store, f.cell); l.Push(Left, item) }},
		{maxPackedFields, shortName, func(f *fixture, item []byte) { h := openHash(f.store, f.cell); h.Set(item, item) }},
		{maxPackedMembers, shortName, addToSet},
		{maxPackedInts, strconv.Itoa, addToSet},
		{maxPackedScores, shortName, func(f *fixture, item []byte) { z := openSortedSet(f.store, f.cell); z.Add(Scored{Member: item}) }},
	} {
		f := newFixture(t, c.limit, c.name)
		for i := range c.limit + 1 {
			require.Nil(t, f.cell.large)
			c.add(f, []byte(c.name(i)))
		}
		require.Equal(t, c.limit+1, f.cell.large.Len())
		require.InEpsilon(t, f.store.Heap.Used(), f.cell.large.Size(), 0.05)
	}
}

func openList(store *Store, cell Cell) (l List) {
	l.Open(store, cell)
	return l
}

func openSet(store *Store, cell Cell) (s Set) {
	s.Open(store, cell)
	return s
}

func openSortedSet(store *Store, cell Cell) (z SortedSet) {
	z.Open(store, cell)
	return z
}

func openHash(store *Store, cell Cell) (h Hash) {
	h.Open(store, cell)
	return h
}
