package commands

import (
	"math"
	"slices"

	"github.com/redpoll/redpoll/datatypes"
)

// fewOrdered is how many items are put in order without an allocation.
const fewOrdered = 32

// orderByScore sorts items by compare, which must put a lower score first. It deals
// them into as many buckets as there are items, each for an equal stretch of scores,
// so that only those that share a bucket are ever compared.
func orderByScore[T datatypes.Scored | sortItem](items []T, score func(T) float64, compare func(a, b T) int) {
	scores := slices.Grow(make([]float64, 0, fewOrdered), len(items))[:len(items)]
	low, high := math.Inf(1), math.Inf(-1)
	for i := range items {
		scores[i] = score(items[i])
		low, high = min(low, scores[i]), max(high, scores[i])
	}
	scale := float64(len(items)-1) / (high - low)
	if !(scale > 0 && scale <= math.MaxFloat64) { // The scores are all equal, or one is infinite.
		slices.SortFunc(items, compare)
		return
	}
	buffer := slices.Grow(make([]int, 0, 2*fewOrdered), 2*len(items))[:2*len(items)]
	places, edges := buffer[:len(items)], buffer[len(items):]
	for i := range scores {
		bucket := int((scores[i] - low) * scale)
		places[i] = bucket
		edges[bucket]++
	}
	start := 0
	for bucket, size := range edges {
		edges[bucket], start = start, start+size
	}
	// This turns each item's bucket into its place, and each bucket's start into its end.
	for i, bucket := range places {
		places[i] = edges[bucket]
		edges[bucket]++
	}
	for i := range items {
		for to := places[i]; to != i; to, places[to] = places[to], to {
			items[i], items[to] = items[to], items[i]
		}
	}
	start = 0
	for _, end := range edges {
		if end-start > 1 {
			slices.SortFunc(items[start:end], compare)
		}
		start = end
	}
}
