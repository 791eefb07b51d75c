package engine

import (
	"runtime"
	"runtime/debug"
	"time"
)

// A burstWatch gives back the buffers of very large requests and replies once they
// have stopped. The server makes so little garbage that the collector would
// otherwise not run for minutes.
type burstWatch struct {
	made, collected int64
	grew            time.Time
}

func (b *burstWatch) check(made int64) {
	const burstBytes, quiet = 64 << 20, time.Second
	if made-b.made > burstBytes/64 {
		b.made, b.grew = made, time.Now()
	}
	if b.made-b.collected >= burstBytes && time.Since(b.grew) >= quiet {
		b.collected = b.made
		runtime.GC() // A pool lets go over two cycles.
		debug.FreeOSMemory()
	}
}
