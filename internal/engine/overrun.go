package engine

import (
	"iter"
	"time"
)

// A request that may run a script is dispatched on a coroutine. If the script overruns,
// the coroutine yields, the batch goes on, and upkeep resumes it a slice at a time. Until
// it ends, other clients are answered BUSY and nothing else touches the data.

const overrunSlice = 5 * time.Millisecond

type overrun struct {
	resume func() (stillRunning, alive bool)
	stop   func()
	yield  func(stillRunning bool) bool

	client   *Client // whose request the coroutine has
	request  request
	busy     bool // it has yielded part-way
	sliceEnd time.Time
	stopping StopMode
	spoilt   bool
}

// A StopMode says what becomes of a script that overruns while the server is stopping.
type StopMode int

// The stop modes.
const (
	NotStopping StopMode = iota
	// KillReaders kills a script unless it has written.
	KillReaders
	// KillAll kills any. If it has written, nothing of it is logged, and the data is no longer served or saved.
	KillAll
)

// SetStopping takes the lock itself, without waiting for a script that has overrun.
func (e *Engine) SetStopping(mode StopMode) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.overrun.stopping = mode
}

// Spoilt reports whether KillAll has left half of a script's writes in the data, so that the server must stop.
func (e *Engine) Spoilt() bool { return e.overrun.spoilt }

// Busy returns the error that clients get while a script has overrun, or nil.
func (e *Engine) Busy() error {
	switch {
	case !e.overrun.busy:
		return nil
	case e.script.Function:
		return Error("BUSY Redis is busy running a script. You can only call FUNCTION KILL or SHUTDOWN NOSAVE.")
	}
	return Error("BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE.")
}

// lockIdle takes the lock at a time when no script is part-way.
func (e *Engine) lockIdle() {
	e.mu.Lock()
	for e.overrun.busy {
		e.scriptEnded.Wait()
	}
}

func (e *Engine) dispatchScripted(c *Client, r *request) {
	o := &e.overrun
	if o.resume == nil {
		o.resume, o.stop = iter.Pull(func(yield func(bool) bool) {
			for o.yield = yield; ; {
				if e.dispatch(o.client, &o.request); !yield(false) {
					return
				}
			}
		})
	}
	o.client, o.request = c, *r
	if stillRunning, _ := o.resume(); stillRunning {
		e.upkeepBy(e.Keyspace.Now() + 1)
	} else {
		o.client, o.request = nil, request{}
	}
}

func (e *Engine) resumeScript() {
	o := &e.overrun
	c := o.client
	if stillRunning, _ := o.resume(); stillRunning {
		return
	}
	o.client, o.request, c.overran = nil, request{}, false
	if c.lane.attend(c); c.abandoned {
		c.release()
	}
	e.scriptEnded.Broadcast()
}

// Poll must be called about every millisecond of a script's running. It reports whether
// the script was killed, which must then end at once, whatever errors it catches.
func (s *Script) Poll() (killed bool) {
	e, o := s.engine, &s.engine.overrun
	now := e.clock()
	threshold := e.Config().BusyThreshold
	if s.killed || o.client.internal || threshold == 0 || now.Sub(s.started).Milliseconds() < threshold ||
		o.client.overran && time.Now().Before(o.sliceEnd) {
		return s.killed
	}
	if !o.client.overran {
		e.Logger.Warn("a script has overrun, and other clients are answered BUSY", "client", o.client.Peer.Addr, "took", now.Sub(s.started))
		o.outliveBatch()
		e.log.outliveBatch()
	}
	e.yieldToClients()
	o.sliceEnd = time.Now().Add(overrunSlice)
	if s.killed = s.killed || o.stopping == KillAll || o.stopping == KillReaders && !s.wrote; s.killed && s.wrote {
		e.log, o.spoilt = effectLogs{}, true
		e.SetLoading(true)
	}
	return s.killed
}

// outliveBatch copies what the coroutine still needs of the batch's buffer.
func (o *overrun) outliveBatch() {
	o.client.overran = true
	o.request = request{command: o.request.command, args: new(savedArgs).save(o.request.args)}
	if tx := o.client.tx; tx != nil {
		tx.outliveBatch()
	}
}

// yieldToClients puts the half-made unit out of reach of the few commands that run meanwhile.
func (e *Engine) yieldToClients() {
	o := &e.overrun
	calls, began, depth, running, log, ready := e.calls, e.began, e.depth, e.running, e.log, e.blocking.ready
	e.depth, e.running, e.log, e.blocking.ready, o.busy = 0, nil, effectLogs{}, nil, true
	e.updateAdmission()
	o.yield(true)
	e.calls, e.began, e.depth, e.running, e.log, e.blocking.ready, o.busy = calls, began, depth, running, log, ready, false
	e.updateAdmission()
}
