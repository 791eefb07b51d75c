package table

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/internal/memory"
)

const topHash = 1<<hashBits - 2

// A model is a table and the slots that it should hold.
type model struct {
	Table
	slots  []Slot
	random *rand.Rand
}

func newModel(t *testing.T) *model {
	heap := memory.NewHeap()
	t.Cleanup(heap.Close)
	return &model{Table: New(heap), random: rand.New(rand.NewPCG(2, 2))}
}

func (m *model) add(hash Hash, name int) Slot {
	m.Insert(hash, uint64(name))
	m.slots = append(m.slots, makeSlot(hash, uint64(name)))
	return m.slots[len(m.slots)-1]
}

func (m *model) uniform() Hash { return Hash(m.random.IntN(topHash + 1)) }

func (m *model) removeRandom() Slot {
	i, last := m.random.IntN(len(m.slots)), len(m.slots)-1
	slot := m.slots[i]
	m.Delete(slot.Hash(), slot.Name())
	m.slots[i], m.slots = m.slots[last], m.slots[:last]
	return slot
}

func (m *model) check(t *testing.T) {
	t.Helper()
	require.Equal(t, len(m.slots), m.Len())
	require.EqualValues(t, m.Size(), m.heap.Used())
	want := slices.Sorted(slices.Values(m.slots))
	var scanned, found []Slot
	scanned, next := m.Scan(0, m.Len()+1, scanned)
	require.Zero(t, next)
	for i, slot := range want {
		if i == 0 || want[i-1].Hash() != slot.Hash() {
			memory.PrefetchAt(m.Home(slot.Hash()))
			found = append(found, m.Find(slot.Hash())...)
		}
	}
	slices.Sort(scanned)
	slices.Sort(found)
	require.True(t, slices.Equal(want, scanned), "Scan")
	require.True(t, slices.Equal(want, found), "Find")
}

func TestTableIsAMultiset(t *testing.T) {
	const n = 20_000
	for name, hashOf := range map[string]func(m *model, i int) Hash{
		"uniform":    func(m *model, _ int) Hash { return m.uniform() },
		"clustered":  func(m *model, i int) Hash { return Hash(i%5*50_000_000 + m.random.IntN(1<<18)) },
		"ascending":  func(_ *model, i int) Hash { return Hash(i * (topHash / n)) },
		"descending": func(_ *model, i int) Hash { return Hash(topHash - i*(topHash/n)) },
		"equal":      func(_ *model, i int) Hash { return Hash(topHash - i%41*(topHash/40)) },
	} {
		t.Run(name, func(t *testing.T) {
			m := newModel(t)
			for range 2 {
				for i := range n {
					m.add(hashOf(m, i), i%97)
					j := m.random.IntN(len(m.slots))
					old := m.slots[j]
					m.slots[j] = makeSlot(old.Hash(), uint64(i%89))
					m.Rename(old.Hash(), old.Name(), m.slots[j].Name())
					if i < 50 || i%4999 == 0 {
						m.check(t)
					}
				}
				require.Greater(t, len(m.segments), n/splitCount)
				for i := n - 1; i >= 0; i-- {
					if m.removeRandom(); i < 50 || i%4999 == 0 {
						m.check(t)
					}
				}
				require.Len(t, m.directory, 1)
			}
			require.False(t, m.Release(nil))
			require.Zero(t, m.heap.Used())
		})
	}
}

func TestOneHashMayOutgrowASegment(t *testing.T) {
	m := newModel(t)
	for i := range 2 * splitCount {
		m.add(topHash, i)
	}
	m.check(t)
	require.LessOrEqual(t, len(m.directory), 32, "no split can part equal hashes")
	for len(m.slots) > 0 {
		m.removeRandom()
	}
	m.check(t)
}

func TestScanSeesOnceWhateverStays(t *testing.T) {
	m := newModel(t)
	visits := map[Slot]int{}
	for i := range 3000 {
		hash := m.uniform() &^ 0x3FFFF // so that many share one
		m.Insert(hash, uint64(i))
		visits[makeSlot(hash, uint64(i))] = 0
	}
	for step, cursor := 0, uint64(0); step == 0 || cursor != 0; step++ {
		var slots []Slot
		slots, cursor = m.Scan(cursor, 1+m.random.IntN(200), nil)
		for _, s := range slots {
			if s.Name() < 3000 {
				visits[s]++
			}
		}
		for range 2000 {
			if step/10%2 == 0 {
				m.add(m.uniform(), 3000)
			} else {
				m.removeRandom()
			}
		}
	}
	for slot, count := range visits {
		require.Equal(t, 1, count, "slot %x", slot)
	}
}

func TestRandomIsFairAcrossUnevenSegments(t *testing.T) {
	const n, drawsEach = 2000, 100
	m := newModel(t)
	for i := range n {
		m.add(m.uniform()>>(i%4), i)
	}
	var counts [n]float64
	for range n * drawsEach {
		counts[m.Random(m.random).Name()]++
	}
	chiSquared := 0.0
	for _, count := range counts {
		chiSquared += (count - drawsEach) * (count - drawsEach) / drawsEach
	}
	require.InDelta(t, n, chiSquared, 320) // five standard deviations
}

func TestTakeDueMissesNothing(t *testing.T) {
	m := newModel(t)
	due := map[Slot]int64{}
	taken := 0
	for now := range int64(80) {
		for i := range 1000 {
			if now/20%2 == 1 {
				delete(due, m.removeRandom())
			} else if slot := m.add(m.uniform(), i); i%50 == 0 {
				// Few are marked, or a neighbour's mark would hide a lost one.
				due[slot] = now + m.random.Int64N(30)
				m.MarkDue(slot.Hash(), due[slot])
			}
		}
		for slots, found := m.TakeDue(now, nil); found; slots, found = m.TakeDue(now, nil) {
			for _, slot := range slots {
				if at, marked := due[slot]; marked && at >= now {
					m.MarkDue(slot.Hash(), at)
				} else if marked {
					delete(due, slot)
					taken++
				}
			}
		}
		for _, at := range due {
			require.GreaterOrEqual(t, at, now)
		}
	}
	require.Greater(t, taken, 100)
}

func TestReleaseDropsEverySlot(t *testing.T) {
	m := newModel(t)
	for i := range 5000 {
		m.add(m.uniform(), i)
	}
	var dropped []Slot
	for more := true; more; {
		more = m.Release(func(slots []Slot) { dropped = append(dropped, slots...) })
	}
	slices.Sort(dropped)
	require.Equal(t, slices.Sorted(slices.Values(m.slots)), dropped)
	require.Zero(t, m.heap.Used())
}
