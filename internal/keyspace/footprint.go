package keyspace

import (
	"math"
)

// Used returns the bytes that the data occupies.
func (ks *Keyspace) Used() int64 {
	const largeObjectBytes = 320 // on the Go heap
	return ks.heap.Used() + int64(len(ks.larges.values)-len(ks.larges.unused))*largeObjectBytes + ks.streamBytes()
}

// KeepWithin has a write help with upkeep while the heap's holes take it well past a limit,
// and the more so the further that is.
func (ks *Keyspace) KeepWithin(limit int64) {
	const maxSteps = 32
	excess := ks.heap.Footprint() - limit - (limit/16 + 8<<20)
	if limit <= 0 || limit == math.MaxInt64 || excess <= 0 {
		return
	}
	for steps := min(1+excess*1024/limit, maxSteps); steps > 0 && ks.Tidy(); steps-- {
	}
}
