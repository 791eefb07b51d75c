package geohash

import (
	"cmp"
	"math/bits"
	"slices"
)

// A Hit is the distance of a point that a search found, and how many it found before.
type Hit struct {
	Metres float64
	Index  int
}

// Sort puts the nearest count hits first and in order, or the farthest. Equal
// distances fall as in Redis: in the order found if all are wanted, and otherwise
// as Bentley and McIlroy's quicksort leaves them.
func Sort(hits []Hit, count int, descending bool) {
	if descending {
		negate(hits)
		defer negate(hits)
	}
	switch {
	case count < len(hits):
		quicksort(hits, count, 4*bits.Len(uint(len(hits))))
	case len(hits) <= fewToInsert:
		insertionSort(hits)
	default:
		bucketSort(hits)
	}
}

const fewToInsert = 12

// bucketSort is stable. Distances are usually spread well enough that dealing them
// into as many buckets as there are hits leaves little to compare.
func bucketSort(hits []Hit) {
	const onStack = 128
	var hitBuffer [onStack]Hit
	var endBuffer [onStack + 1]int
	unsorted, ends := append(hitBuffer[:0], hits...), slices.Grow(endBuffer[:0], len(hits)+1)[:len(hits)+1]
	low, high := hits[0].Metres, hits[0].Metres
	for _, hit := range hits {
		if hit.Metres < low {
			low = hit.Metres
		} else if hit.Metres > high {
			high = hit.Metres
		}
	}
	scale := float64(len(hits)-1) / (high - low + 1e-9)
	for _, hit := range unsorted {
		ends[int((hit.Metres-low)*scale)+1]++
	}
	for i := range hits {
		ends[i+1] += ends[i] // For now, where each bucket starts.
	}
	for _, hit := range unsorted {
		end := &ends[int((hit.Metres-low)*scale)]
		hits[*end] = hit
		*end++
	}
	start := 0
	for _, end := range ends {
		if end-start > fewToInsert {
			slices.SortFunc(hits[start:end], compareHits)
		}
		start = end
	}
	insertionSort(hits)
}

func compareHits(a, b Hit) int {
	if a.Metres != b.Metres {
		return cmp.Compare(a.Metres, b.Metres)
	}
	return a.Index - b.Index
}

func negate(hits []Hit) {
	for i := range hits {
		hits[i].Metres = -hits[i].Metres
	}
}

// quicksort settles the first count hits. It hands over to a sort that cannot be
// made quadratic once depth runs out.
func quicksort(hits []Hit, count, depth int) {
	for ; count > 0; depth-- {
		if len(hits) < 7 {
			insertionSort(hits)
			return
		}
		if depth == 0 {
			slices.SortFunc(hits, compareHits)
			return
		}
		less, greater := partition(hits)
		quicksort(hits[:less], count, depth-1)
		hits, count = hits[len(hits)-greater:], count-(len(hits)-greater)
	}
}

func insertionSort(hits []Hit) {
	for i, hit := range hits {
		for ; i > 0 && hits[i-1].Metres > hit.Metres; i-- {
			hits[i] = hits[i-1]
		}
		hits[i] = hit
	}
}

// partition leaves the hits that are less than a pivot first, and the greater ones
// last. Equal ones gather at both ends, and then move to the middle.
func partition(hits []Hit) (less, greater int) {
	swap := func(i, j int) { hits[i], hits[j] = hits[j], hits[i] }
	swap(0, pivotOf(hits))
	pivot, last := hits[0].Metres, len(hits)-1
	head, left, right, tail := 1, 1, last, last
	for {
		for ; left <= right && hits[left].Metres <= pivot; left++ {
			if hits[left].Metres == pivot {
				swap(head, left)
				head++
			}
		}
		for ; left <= right && hits[right].Metres >= pivot; right-- {
			if hits[right].Metres == pivot {
				swap(right, tail)
				tail--
			}
		}
		if left > right {
			break
		}
		swap(left, right)
		left, right = left+1, right-1
	}
	less, greater = left-head, tail-right
	for i, n := 0, min(head, less); i < n; i++ {
		swap(i, left-n+i)
	}
	for i, n := 0, min(greater, last-tail); i < n; i++ {
		swap(left+i, len(hits)-n+i)
	}
	return less, greater
}

func pivotOf(hits []Hit) int {
	middle, last, gap := len(hits)/2, len(hits)-1, len(hits)/8
	switch {
	case len(hits) == 7:
		return middle
	case len(hits) <= 40:
		return median(hits, 0, middle, last)
	}
	return median(hits, median(hits, 0, gap, 2*gap), median(hits, middle-gap, middle, middle+gap), median(hits, last-2*gap, last-gap, last))
}

func median(hits []Hit, i, j, k int) int {
	switch a, b, c := hits[i].Metres, hits[j].Metres, hits[k].Metres; {
	case a < b && b < c, a >= b && b > c:
		return j
	case (a < b) == (a < c):
		return k
	}
	return i
}
