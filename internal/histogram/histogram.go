// Package histogram counts durations in buckets that are about 3% wide.
package histogram

import (
	"math"
	"math/bits"
	"time"
)

const stepBits = 5 // buckets to a doubling, as a power of two

// A Histogram takes memory only up to the longest duration that it has seen.
type Histogram struct {
	counts []int64
	total  int64
}

func bucketOf(d time.Duration) int {
	shift := max(bits.Len64(uint64(d))-stepBits-1, 0)
	return shift<<stepBits + int(d>>shift)
}

// limitOf returns the longest duration in a bucket.
func limitOf(bucket int) time.Duration {
	shift := max(bucket>>stepBits-1, 0)
	return time.Duration(bucket-shift<<stepBits+1)<<shift - 1
}

// Add counts a duration, which is not negative, some times.
func (h *Histogram) Add(d time.Duration, times int64) {
	bucket := bucketOf(d)
	if missing := bucket + 1 - len(h.counts); missing > 0 {
		h.counts = append(h.counts, make([]int64, missing)...)
	}
	h.counts[bucket] += times
	h.total += times
}

// Total returns how many were counted.
func (h *Histogram) Total() int64 { return h.total }

// Percentile returns a duration that so many in a hundred did not pass.
func (h *Histogram) Percentile(p float64) time.Duration {
	left := max(int64(math.Ceil(p/100*float64(h.total))), 1)
	for bucket, count := range h.counts {
		if left -= count; left <= 0 {
			return limitOf(bucket)
		}
	}
	return 0
}

// Below returns how many were shorter than a power of two.
func (h *Histogram) Below(limit time.Duration) (count int64) {
	for _, n := range h.counts[:min(bucketOf(limit), len(h.counts))] {
		count += n
	}
	return count
}
