package engine

import (
	"time"
)

// Upkeep is the work that no request asks for: timeouts, expiry and freeing
// memory. It runs in slices, so that no reply waits long for it. A busy lane runs
// the slices that fall due between its batches; RunUpkeep covers idle times.
const (
	upkeepSlice = 200 * time.Microsecond
	upkeepPause = 400 * time.Microsecond // between slices, while there is work
	upkeepTick  = 100 * time.Millisecond // while there is none
)

type upkeep struct {
	due          time.Time
	sooner       chan struct{}
	clientsCheck time.Time
	ticks        []func()
	lastTick     time.Time
	noSweeping   bool
	unfinished   bool // the last slice left work
}

// SetSweeping is DEBUG SET-ACTIVE-EXPIRE. While off, a key expires only when it is looked up.
func (e *Engine) SetSweeping(on bool) { e.upkeep.noSweeping = !on }

// OnTick adds a function to call about ten times a second, with the lock held.
func (e *Engine) OnTick(tick func()) { e.upkeep.ticks = append(e.upkeep.ticks, tick) }

// RunUpkeep does upkeep until stop is closed. It takes the lock itself.
func (e *Engine) RunUpkeep(stop <-chan struct{}) {
	timer := time.NewTimer(upkeepTick)
	defer timer.Stop()
	var burst burstWatch
	for {
		select {
		case <-stop:
			return
		case <-timer.C:
		case <-e.upkeep.sooner:
		}
		e.mu.Lock()
		e.readClock()
		e.runUpkeepSlice()
		e.sendBroadcasts()
		e.lull()
		timer.Reset(e.upkeep.due.Sub(e.now))
		e.mu.Unlock()
		burst.check(e.buffers.Made())
	}
}

// upkeepBy has upkeep run no later than a time in Unix milliseconds.
func (e *Engine) upkeepBy(ms int64) {
	if ms > 0 && ms < e.upkeep.due.UnixMilli() {
		e.upkeep.due = e.now.Add(time.Duration(ms-e.Keyspace.Now()) * time.Millisecond)
		select {
		case e.upkeep.sooner <- struct{}{}:
		default:
		}
	}
}

func (e *Engine) upkeepIfDue() {
	if !e.now.Before(e.upkeep.due) {
		e.runUpkeepSlice()
	}
}

// sliceLength keeps upkeep's share of the time when a pause has overrun, as an idle
// server's do: its timers are good only to a millisecond.
func (u *upkeep) sliceLength(now time.Time) time.Duration {
	const longest = time.Millisecond
	if !u.unfinished {
		return upkeepSlice
	}
	late := max(now.Sub(u.due), 0)
	return min(upkeepSlice+late/(upkeepPause/upkeepSlice), longest)
}

func (e *Engine) runUpkeepSlice() {
	u := &e.upkeep
	if e.overrun.busy {
		e.resumeScript()
		e.readClock()
		u.due = e.now.Add(upkeepPause)
		return
	}
	if e.now.Sub(u.lastTick).Abs() >= upkeepTick/2 {
		u.lastTick = e.now
		e.Keyspace.Store.Heap.Settle()
		e.RecountMemory()
		for _, tick := range u.ticks {
			tick()
		}
	}
	if e.now.Sub(u.clientsCheck).Abs() >= time.Second {
		u.clientsCheck = e.now
		e.checkClients()
	}
	nextTimeout := e.timeOutWaiters()
	if end := e.admission.pauseEnd; end != 0 && end <= e.Keyspace.Now() {
		e.UnpauseClients()
	} else if end != 0 && (nextTimeout == 0 || end < nextTimeout) {
		nextTimeout = end
	}

	// A slice is measured in real time, whatever the server's clock says.
	busy, start, length := true, time.Now(), u.sliceLength(e.now)
	evicting := e.needsRoom() && e.makeRoom()
	for busy && time.Since(start) < length {
		swept := !u.noSweeping && e.Keyspace.Sweep()
		e.log.endUnit()
		busy = e.Keyspace.Tidy() || swept || e.limitTracking(100)
	}
	e.retryWaiters()
	e.OnDelay("upkeep", time.Since(start))

	e.readClock()
	wait := upkeepTick
	if u.unfinished = busy || evicting; u.unfinished {
		wait = upkeepPause
	} else if left := nextTimeout - e.Keyspace.Now(); nextTimeout != 0 && left < wait.Milliseconds() {
		wait = time.Duration(left+1) * time.Millisecond
	}
	u.due = e.now.Add(wait)
}
