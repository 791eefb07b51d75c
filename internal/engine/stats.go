package engine

import (
	"errors"
	"math"
	"strings"
	"time"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/histogram"
	"github.com/redpoll/redpoll/internal/keyspace"
)

// Reading the clock costs as much as a cheap command. So after its first calls, such a
// command is timed only now and then, and each timing stands for the calls since the last.
const (
	timedFirst = 128
	timedEvery = 61 // a prime, so as not to keep step with a pipeline

	maxClockLag = 100 * time.Microsecond

	maxCommands   = 512
	maxErrorKinds = 128
)

// Stats counts what has happened since the start, or since it was last reset.
type Stats struct {
	Connections, RejectedConnections int64
	Commands, ErrorReplies           int64
	Reads, Writes                    int64
	InputBytes, OutputBytes          int64
	MasterBytes, ReplicaBytes        int64 // which those leave out
	InputLimitDrops                  int64
	OutputLimitDrops                 int64
	EvictedClients                   int64
	// Errors counts error replies by their first word.
	Errors map[string]int64
}

// CommandStats counts the calls of one command.
type CommandStats struct {
	Calls, Rejected, Failed int64
	Time                    time.Duration
	Latencies               histogram.Histogram

	untimed int64
	last    time.Duration
}

// record notes how long the last of some calls took.
func (s *CommandStats) record(took time.Duration, calls int64) {
	s.Time += took * time.Duration(calls)
	s.Latencies.Add(took, calls)
}

// StatsOf returns a command's figures, valid until it next runs.
func (e *Engine) StatsOf(command *Command) *CommandStats {
	s := &e.commandStats[command.ID]
	if s.untimed > 0 {
		s.record(s.last, s.untimed)
		s.untimed = 0
	}
	return s
}

// ResetStats is CONFIG RESETSTAT.
func (e *Engine) ResetStats() {
	e.Stats, e.Keyspace.Stats, e.tracker.flushed = Stats{}, keyspace.Stats{}, 0
	clear(e.commandStats[:])
}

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

// A CountedError passes on an error that the statistics have seen already.
type CountedError string

func (e CountedError) Error() string { return string(e) }

// replyError writes an error, and counts it.
func (e *Engine) replyError(c *Client, err error) {
	text := err.Error()
	c.Reply.Error(text)
	if _, counted := errors.AsType[CountedError](err); counted {
		return
	}
	e.Stats.ErrorReplies++
	kind, _, _ := strings.Cut(text[:min(len(text), 32)], " ")
	if len(kind) == min(len(text), 32) {
		kind = "ERR"
	}
	// Scripts choose their own words, so the kinds need a bound.
	if e.Stats.Errors == nil {
		e.Stats.Errors = map[string]int64{}
	} else if len(e.Stats.Errors) >= maxErrorKinds && e.Stats.Errors[kind] == 0 {
		kind = "OTHER"
	}
	e.Stats.Errors[strings.Clone(kind)]++
}
