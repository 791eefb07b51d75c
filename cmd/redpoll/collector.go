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
	held := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}, {Name: "/gc/heap/live:bytes"}}
	percent := 100
	for ticks := time.Tick(100 * time.Millisecond); ; <-ticks {
		metrics.Read(held)
		goBytes := int64(held[0].Value.Uint64() - held[1].Value.Uint64())
		debug.SetMemoryLimit(collectorLimit(available, max(machine.ResidentBytes()-goBytes, 0)))
		if wanted := collectorPercent(held[2].Value.Uint64()); wanted != percent {
			percent = wanted
			debug.SetGCPercent(percent)
		}
	}
}

// collectorLimit keeps a tenth in hand, as the limit is soft. Its floor stops the collector from running without a break.
func collectorLimit(available, outsideGo int64) int64 {
	return max(available/10*9-outsideGo, available/10)
}

// collectorPercent spaces out the cycles of a heap so small that their fixed cost would dominate.
func collectorPercent(liveBytes uint64) int {
	if liveBytes < 6<<20 {
		return 300
	}
	return 100
}
