package engine

import (
	"time"

	"github.com/redpoll/redpoll/internal/histogram"
	"github.com/redpoll/redpoll/internal/keyspace"
)

const maxCommands = 512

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

func (e *Engine) countCall(c *Client, stats *CommandStats) {
	stats.Calls++
	e.Stats.Commands++
	c.Stats.Commands++
}
