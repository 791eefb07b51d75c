package engine

import "time"

// Now returns the time as last read. It stands still within a transaction.
func (e *Engine) Now() time.Time { return e.now }

// Clock returns the time afresh.
func (e *Engine) Clock() time.Time { return e.clock() }

func (e *Engine) readClock() {
	e.stopwatch.clockRead = e.stopwatch.read()
	// For a script, no deadline passes between its start and its end.
	if e.now, e.clockStale = e.clock(), false; !e.overrun.busy {
		e.Keyspace.SetNow(e.now.UnixMilli())
	}
}

// A stopwatch times commands. Reading it costs half as much as reading the time of day.
type stopwatch struct {
	origin          time.Time
	last, clockRead time.Duration
	current         bool // no command has run since last
}

func (w *stopwatch) read() time.Duration {
	w.last, w.current = time.Since(w.origin), true
	return w.last
}
