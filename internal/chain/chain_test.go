package chain

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/internal/memory"
)

func TestChainMatchesSlices(t *testing.T) {
	// The largest runs have more room in front than a node can record.
	for _, maxShift := range []int{5, 12, 19} {
		heap := memory.NewHeap()
		t.Cleanup(heap.Close)
		source := rand.NewChaCha8([32]byte{byte(maxShift)})
		random, c := rand.New(source), New(heap)
		size := func() int { return random.IntN(1 << random.IntN(maxShift)) }
		order, runs := []ID{0}, map[ID][]byte{}
		for range 6000 {
			i := random.IntN(len(order))
			switch id, op := order[i], random.IntN(20); {
			case id == 0 || op == 0:
				if len(order) < 6 {
					order = slices.Insert(order, i+1, c.Insert(id, size()))
				}
			case op == 1:
				c.Remove(id)
				order = slices.Delete(order, i, i+1)
				delete(runs, id)
			case op == 2:
				limit := size()
				c.Fit(id, limit)
				require.LessOrEqual(t, c.Node(id).Slack(), max(limit, 512, len(runs[id])/32))
			default:
				old := runs[id]
				remove := min(size(), len(old))
				at := []int{0, len(old) - remove, random.IntN(len(old) - remove + 1)}[op%3]
				insert := make([]byte, size())
				_, _ = source.Read(insert)
				copy(c.Splice(id, at, remove, len(insert)), insert)
				runs[id] = slices.Replace(old, at, at+remove, insert...)
			}
			prev, next := ID(0), c.First
			for _, id := range order[1:] {
				if id != next || c.Node(id).Prev != prev || !bytes.Equal(runs[id], c.Bytes(id)) {
					t.Fatalf("node %d differs, with runs below 1<<%d", id, maxShift)
				}
				prev, next = id, c.Node(id).Next
			}
			require.Equal(t, [2]ID{prev, 0}, [2]ID{c.Last, next})
			require.EqualValues(t, heap.Used(), c.Size())
		}
		for range 200 {
			c.Insert(0, 10)
		}
		steps := 0
		for c.Release() {
			steps++
		}
		require.Equal(t, 3, steps)
		require.Zero(t, heap.Used())
	}
}
