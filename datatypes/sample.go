package datatypes

import "math/rand/v2"

// pickIndexes calls pick with count random indexes below n. If distinct is set
// they are all different and ascending, and count is at most n.
func pickIndexes(random *rand.Rand, n, count int, distinct bool, pick func(index int) bool) {
	if !distinct || count == 1 {
		for range count {
			if !pick(random.IntN(n)) {
				return
			}
		}
		return
	}
	keep := keeper(random, n, count)
	for i := range n {
		if keep() && !pick(i) {
			return
		}
	}
}

// sampleRun yields count random entries of a packed run of n entries, each as
// the bytes from its start on.
func sampleRun(random *rand.Rand, run []byte, n, count int, distinct bool, entrySize func([]byte) int, yield func([]byte) bool) {
	var offsets [maxPackedFields]uint32
	known := 1
	pickIndexes(random, n, count, distinct, func(index int) bool {
		for ; known <= index; known++ {
			offsets[known] = offsets[known-1] + uint32(entrySize(run[offsets[known-1]:]))
		}
		return yield(run[offsets[index]:])
	})
}

// drawsAreCheaper reports whether to sample a large collection by drawing again
// after each repeat, rather than by one pass over all of it.
func drawsAreCheaper(n, count int, distinct bool) bool { return !distinct || count < n/8 }

// draw calls next until it has had count results, which differ if distinct is set.
func draw[T comparable](count int, distinct bool, next func() T, yield func(T) bool) {
	var seen map[T]bool
	if distinct && count > 1 {
		seen = make(map[T]bool, count)
	}
	for count > 0 {
		drawn := next()
		if seen[drawn] {
			continue
		}
		if seen != nil {
			seen[drawn] = true
		}
		if count--; !yield(drawn) {
			return
		}
	}
}

// keeper returns a test that passes exactly count of the next n things, at random.
func keeper(random *rand.Rand, n, count int) func() bool {
	return func() bool {
		keep := random.IntN(n) < count
		if n--; keep {
			count--
		}
		return keep
	}
}

func (d *dict) randomPlace() place { return place(d.index.Random(d.store.Random).Name()) }

func (d *dict) sample(count int, distinct bool, yield func(entry []byte) bool) {
	if drawsAreCheaper(d.Len(), count, distinct) {
		draw(count, distinct, d.randomPlace, func(p place) bool { return yield(d.at(p)) })
		return
	}
	keep := keeper(d.store.Random, d.Len(), count)
	d.each(func(entry []byte) bool { return !keep() || yield(entry) })
}
