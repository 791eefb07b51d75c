// Package diagnostics shows operators what commands do and how long they take:
// SLOWLOG, LATENCY and MONITOR.
//
// Invariant: arguments leave only through redact, so no password does.
package diagnostics

import (
	"slices"
	"time"

	"github.com/redpoll/redpoll/internal/engine"
)

// A Recorder holds the records of one server. The engine's lock guards it.
type Recorder struct {
	engine   *engine.Engine
	slow     []slowEntry // oldest first
	nextID   int64
	spikes   map[string]*spikes // by event
	monitors []*engine.Client
	line     []byte
}

const admin = engine.Admin | engine.NoScript | engine.Loading | engine.Stale

// New registers the commands with an engine.
func New(e *engine.Engine) *Recorder {
	r := &Recorder{engine: e, spikes: map[string]*spikes{}}
	e.Commands.Register(engine.GroupServer, []engine.Command{r.slowLogCommand(), r.latencyCommand(), r.monitorCommand()})
	e.OnSlow = r.noteSlow
	e.OnDelay = r.noteDelay
	e.OnReset(r.stopMonitoring)
	return r
}

func (r *Recorder) noteSlow(c *engine.Client, command *engine.Command, args [][]byte, took time.Duration) {
	if command.Flags&engine.Fast != 0 {
		r.noteDelay("fast-command", took)
	} else {
		r.noteDelay("command", took)
	}
	if from := r.engine.Config().SlowMicros; from >= 0 && took.Microseconds() >= from {
		r.logSlow(c, redact(command, args), took)
	}
}

func redact(command *engine.Command, args [][]byte) [][]byte {
	if command.Secrets == nil {
		return args
	}
	shown := slices.Clone(args)
	for _, i := range command.Secrets(args) {
		shown[i] = []byte("(redacted)")
	}
	return shown
}
