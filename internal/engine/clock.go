package engine

import "time"

// Now returns the time as last read. It stands still within a transaction.
func (e *Engine) Now() time.Time { return e.now }

// Clock returns the time afresh.
func (e *Engine) Clock() time.Time { return e.clock() }

func (e *Engine) readClock() { e.setNow(e.clock()) }

func (e *Engine) setNow(now time.Time) {
	// For a script, no deadline passes between its start and its end.
	if e.now, e.stamp, e.clockStale = now, now, false; !e.overrun.busy {
		e.Keyspace.SetNow(e.now.UnixMilli())
	}
}
