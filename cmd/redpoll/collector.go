package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/redpoll/redpoll/internal/machine"
)

// paceCollector keeps Go's garbage within the memory that the data leaves. The collector cannot
// see the data, and would let the buffers of large requests and scripts double regardless.
func paceCollector() {
	available := machine.AvailableBytes()
	if available == 0 || machine.ResidentBytes() == 0 || os.Getenv("GOMEMLIMIT")+os.Getenv("GOGC") != "" {
		return
	}
	percent, before := 100, readGoMemory()
	for range time.Tick(100 * time.Millisecond) {
		now := readGoMemory()
		debug.SetMemoryLimit(collectorLimit(available, max(machine.ResidentBytes()-now.resident, 0)))
		if wanted := collectorPercent(now.live); wanted != percent {
			percent = wanted
			debug.SetGCPercent(percent)
		}
		// A server that has stopped allocating would keep its garbage for minutes.
		if now.allocated-before.allocated < 16<<10 && now.heap > now.live+max(now.live/2, 1<<20) {
			debug.FreeOSMemory()
		}
		before = now
	}
}

// goMemory is bytes of Go's own: all that it holds, its heap with garbage and free pages,
// what the last cycle found live, and all that was ever allocated.
type goMemory struct{ resident, heap, live, allocated int64 }

func readGoMemory() goMemory {
	samples := [...]metrics.Sample{
		{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}, {Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/memory/classes/heap/free:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"},
	}
	metrics.Read(samples[:])
	at := func(i int) int64 { return int64(samples[i].Value.Uint64()) }
	return goMemory{resident: at(0) - at(1), heap: at(2) + at(3), live: at(4), allocated: at(5)}
}

// collectorLimit keeps a tenth in hand, as the limit is soft. Its floor stops the collector from running without a break.
func collectorLimit(available, outsideGo int64) int64 {
	return max(available/10*9-outsideGo, available/10)
}

// collectorPercent spaces out the cycles of a heap so small that their fixed cost would dominate.
func collectorPercent(liveBytes int64) int {
	if liveBytes < 6<<20 {
		return 300
	}
	return 100
}
