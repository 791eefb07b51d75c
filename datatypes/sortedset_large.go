package datatypes

import (
	"slices"

	"github.com/redpoll/redpoll/internal/memory"
	"github.com/redpoll/redpoll/internal/table"
	"github.com/redpoll/redpoll/skiplist"
)

type largeSortedSet struct {
	store *Store
	index table.Table // names the leaf of each member
	list  skiplist.List
}

func newLargeSortedSet(store *Store) *largeSortedSet {
	z := &largeSortedSet{store: store, index: table.New(store.Heap)}
	z.list = skiplist.New(store.Heap, z)
	return z
}

func (z *largeSortedSet) Len() int      { return z.list.Len() }
func (z *largeSortedSet) Size() int     { return z.index.Size() + z.list.Size() }
func (z *largeSortedSet) Release() bool { return z.index.Release(nil) || z.list.Release() }

func (z *largeSortedSet) Defragment(step int) bool {
	more := z.index.Defragment(step)
	return z.list.Defragment(step) || more
}

func (z *largeSortedSet) Clone() Large {
	clone := newLargeSortedSet(z.store)
	z.list.Walk(0, z.Len(), false, clone.add)
	return clone
}

// add adds a member that is new. It returns true, to serve as a walk's yield.
func (z *largeSortedSet) add(e Scored) bool {
	z.index.Insert(z.store.Hash(e.Member), uint64(z.list.Insert(e)))
	return true
}

// fill is SortedSet.Fill, a leaf at a time.
func (z *largeSortedSet) fill(sorted []Scored) {
	z.index.Reserve(len(sorted))
	for len(sorted) > 0 {
		leaf, count := z.list.Append(sorted)
		for _, e := range sorted[:count] {
			z.index.Insert(z.store.Hash(e.Member), uint64(leaf))
		}
		sorted = sorted[count:]
	}
}

func (z *largeSortedSet) Moved(member []byte, from, to skiplist.Leaf) {
	z.index.Rename(z.store.Hash(member), uint64(from), uint64(to))
}

func (z *largeSortedSet) PrefetchIndex(hash table.Hash) { memory.PrefetchAt(z.index.Home(hash)) }

func (z *largeSortedSet) PrefetchMember(hash table.Hash) {
	if slot, found := z.index.First(hash); found {
		z.list.Prefetch(skiplist.Leaf(slot.Name()))
	}
}

func (z *largeSortedSet) scan(cursor uint64, count int, visit func(Scored)) uint64 {
	const scanAhead = 4
	var buffer [64]table.Slot
	slots, cursor := z.index.Scan(cursor, count, buffer[:0])
	for _, slot := range slots[:min(len(slots), scanAhead)] {
		z.list.Prefetch(skiplist.Leaf(slot.Name()))
	}
	// Members that share a hash and a leaf have equal slots, and are found together.
	slices.Sort(slots)
	for i := 0; i < len(slots); {
		slot := slots[i]
		if i+scanAhead < len(slots) {
			z.list.Prefetch(skiplist.Leaf(slots[i+scanAhead].Name()))
		}
		run := z.list.Run(skiplist.Leaf(slot.Name()))
		for at := 0; i < len(slots) && slots[i] == slot; {
			var e Scored
			if e, at = run.At(at); z.store.Hash(e.Member) == slot.Hash() {
				visit(e)
				i++
			}
		}
	}
	return cursor
}
