package stream

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/internal/memory"
	"github.com/redpoll/redpoll/internal/pack"
)

// newTestStream requires at the test's end that releasing the stream leaves nothing behind.
func newTestStream(t *testing.T) *Stream {
	heap, store := memory.NewHeap(), &Store{}
	s := store.New(heap)
	t.Cleanup(func() {
		release(s)
		require.Zero(t, heap.Used())
		require.Equal(t, [3]int{}, [3]int{store.streams, store.novelties, store.goBytes})
		require.Empty(t, store.tracking)
		heap.Close()
	})
	return s
}

func release(s *Stream) (steps int) {
	for s.Release() {
		steps++
	}
	return steps
}

type modelEntry struct {
	id    ID
	pairs string
}

func contents(step func() bool, c *Cursor) []modelEntry {
	entries := []modelEntry{}
	var scratch pack.Scratch
	for step() {
		var items []string
		for range c.Pairs {
			field, value := c.NextPair(&scratch)
			items = append(items, string(field), string(value))
		}
		entries = append(entries, modelEntry{c.ID, strings.Join(items, " ")})
	}
	return entries
}

func TestEntriesMatchModel(t *testing.T) {
	for seed, limits := range []Limits{{4096, 100}, {100, 0}, {0, 1}, {0, 0}} {
		s, random, model := newTestStream(t), rand.New(rand.NewPCG(uint64(seed), 0)), []modelEntry{}
		place := func(id ID) (int, bool) {
			return slices.BinarySearchFunc(model, id, func(e modelEntry, id ID) int { return e.id.Compare(id) })
		}
		for step := range 6000 {
			near := ID{s.LastID.Ms - random.Uint64N(min(s.LastID.Ms, 300)+1), random.Uint64N(2)}
			at, found := place(near)
			switch n := random.IntN(200); {
			case n < 130:
				id, _ := ID{s.LastID.Ms + random.Uint64N(2), s.LastID.Seq}.Next()
				if id.Ms > s.LastID.Ms {
					id.Seq = 0
				}
				pairs := [][]byte{[]byte(strconv.Itoa(n % 5 / 4)), []byte(strings.Repeat("7", random.IntN(1+random.IntN(400))))}
				s.Add(id, pairs, limits)
				model = append(model, modelEntry{id, string(pairs[0]) + " " + string(pairs[1])})
			case n < 195:
				if require.Equal(t, found, s.Delete(near)); found {
					model = slices.Delete(model, at, at+1)
				}
			case n == 195 && step%4 == 0:
				require.Equal(t, at, s.Trim(&Trim{ByID: true, MinID: near}, nil))
				model = model[at:]
			case n == 196:
				removed := s.Trim(&Trim{MaxLen: 400, Roughly: true}, nil)
				require.LessOrEqual(t, removed, max(len(model)-400, 0))
				model = model[removed:]
			case n == 197:
				s.Rewind(s.TopID())
			default:
				clone := s.Clone().(*Stream)
				var c Cursor
				clone.Seek(&c, near)
				require.Equal(t, model[at:], contents(c.Next, &c))
				s.Seek(&c, near)
				before := contents(c.Previous, &c)
				slices.Reverse(before)
				require.Equal(t, model[:at], before)
				release(clone)
				s.Defragment(0)
			}
			require.Equal(t, len(model), s.Count())
		}
	}
}

func TestPendingEntriesMatchModel(t *testing.T) {
	s, random := newTestStream(t), rand.New(rand.NewPCG(1, 0))
	g, model := s.AddGroup("g", Progress{}), map[ID]Pending{}
	collect := func(each func(func(Pending) bool)) []Pending { return slices.Collect(each) }
	for step := range 40_000 {
		id, name := ID{1 + random.Uint64N(3000), 0}, strconv.Itoa(random.IntN(12))
		owner := g.Consumer([]byte(name))
		if owner == nil {
			owner = g.AddConsumer(name, Times{})
		}
		filling := step/8000%2 == 0
		switch n := random.IntN(1000); {
		case n == 0:
			g.RemoveConsumer(owner)
			maps.DeleteFunc(model, func(_ ID, p Pending) bool { return p.Owner == owner })
		case n == 1:
			want := slices.SortedFunc(maps.Values(model), func(a, b Pending) int { return a.ID.Compare(b.ID) })
			require.True(t, slices.Equal(want, collect(func(visit func(Pending) bool) { g.EachPending(ID{}, nil, visit) })))
			own := slices.DeleteFunc(slices.Clone(want), func(p Pending) bool { return p.Owner != owner || p.ID.Less(id) })
			require.True(t, slices.Equal(own, collect(func(visit func(Pending) bool) { g.EachPending(id, owner, visit) })))
			slices.SortFunc(want, func(a, b Pending) int { return int(a.Time<<32 + a.Deliveries - b.Time<<32 - b.Deliveries) })
			require.True(t, slices.Equal(want, collect(g.EachByAge)))
		case filling && n < 900 || n < 30:
			p := Pending{id, owner, random.Int64N(20), int64(step)}
			if p.Time == 0 {
				p.Owner = nil
			}
			g.Assign(p)
			model[id] = p
		default:
			_, found := model[id]
			require.Equal(t, found, g.Acknowledge(id))
			delete(model, id)
		}
		require.Equal(t, len(model), g.PendingCount())
	}
}

func TestTokensAgeAndAreBounded(t *testing.T) {
	s := newTestStream(t)
	s.Retain(Retention{Seconds: 1, Tokens: 20})
	for i := range 30 {
		s.Record([]byte("p"), []byte(strconv.Itoa(i)), ID{uint64(1000 + i), 0})
	}
	known := func(token string) bool {
		_, found := s.Recall([]byte("p"), []byte(token))
		return found
	}
	require.Equal(t, []bool{false, true}, []bool{known("9"), known("10")})
	s.store.Sweep(2020)
	require.Equal(t, []bool{false, true}, []bool{known("20"), known("21")})
	s.store.Sweep(3000)
	require.Empty(t, s.store.tracking)
}

func TestSteadyUseAllocatesNothing(t *testing.T) {
	s := newTestStream(t)
	g := s.AddGroup("g", Progress{})
	consumer, pairs := g.AddConsumer("c", Times{}), [][]byte{[]byte("event"), []byte("a value of some length")}
	turn := func() {
		for range 1000 {
			id, _ := s.LastID.Next()
			s.Add(id, pairs, Limits{4096, 100})
			s.Trim(&Trim{MaxLen: 1000, Roughly: true}, nil)
			g.Assign(Pending{ID: id, Owner: consumer})
			g.Acknowledge(id)
		}
	}
	turn()
	require.Zero(t, testing.AllocsPerRun(5, turn))
}

func TestLargeStreamIsReleasedInSteps(t *testing.T) {
	s := newTestStream(t)
	g := s.AddGroup("g", Progress{})
	consumer := g.AddConsumer("c", Times{})
	for i := range uint64(100_000) {
		s.Add(ID{1, i}, [][]byte{{'a'}, {'b'}}, Limits{4096, 100})
		g.Assign(Pending{ID: s.LastID, Owner: consumer})
	}
	require.Less(t, s.Size(), 100_000*66)
	require.Greater(t, release(s), 50)
}
