package engine

import (
	"math"
	"time"

	"github.com/redpoll/redpoll/internal/config"
)

// Reading the clock costs as much as a cheap command. So after its first calls, such a
// command is timed only now and then, and each timing stands for the calls since the last.
const (
	timedFirst = 128
	timedEvery = 61 // a prime, so as not to keep step with a pipeline

	maxClockLag = 100 * time.Microsecond
)

// setTiming finds the least duration that SLOWLOG or LATENCY wants to hear of.
func (e *Engine) setTiming(cfg *config.Config) {
	const never = time.Duration(math.MaxInt64)
	if e.slowFrom = never; cfg.SlowMicros >= 0 {
		e.slowFrom = time.Duration(min(cfg.SlowMicros, never.Microseconds())) * time.Microsecond
	}
	if ms := cfg.LatencyThresholdMillis; ms > 0 && ms <= e.slowFrom.Milliseconds() {
		e.slowFrom = time.Duration(ms) * time.Millisecond
	}
	e.timesAll = e.slowFrom < time.Millisecond
}

func (e *Engine) isTimed(command *Command, stats *CommandStats) bool {
	return stats.untimed >= timedEvery-1 || command.Flags&(Fast|Brief) == 0 || stats.Calls < timedFirst || e.timesAll
}

// timeCall follows a call that was timed from began, or that proved long and began soon after that.
func (e *Engine) timeCall(r *request, began time.Duration, typical bool) {
	stats, calls := &e.commandStats[r.command.ID], int64(1)
	took := e.stopwatch.read() - began
	e.clockStale = e.clockStale || !typical || e.stopwatch.last-e.stopwatch.clockRead > maxClockLag
	if typical {
		calls, stats.untimed, stats.last = stats.untimed+1, 0, took
	}
	if stats.record(took, calls); took >= e.slowFrom && r.command.Flags&SkipSlowlog == 0 {
		e.OnSlow(e.running, r.command, r.args, took)
	}
}
