package persistence

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
)

const (
	// maxQueuedBytes is how far the disk may fall behind before writers wait.
	maxQueuedBytes = 32 << 20
	logTick        = 100 * time.Millisecond
)

// An appendLog writes effects to the AOF on a goroutine of its own. It takes all
// that has queued since its last write, so one sync serves everyone who waits,
// while commands go on running.
type appendLog struct {
	m    *Manager
	wake chan struct{}
	done chan struct{}

	// The engine's lock guards these.
	queued          []byte
	blocks          []block // earlier than queued
	busy            bool    // the writer has been woken
	gathering       bool    // what is queued waits for a lull, so that more can share its sync
	gathered        func()  // ends that
	prodded         bool    // it owes a pass, even with nothing queued
	listed          bool    // the manifest lists it, so it counts as keeping the data
	closing         bool
	written, synced int64 // positions
	err             error // of the last write

	// The writer's own.
	current  *increment
	syncing  chan syncResult // of a sync that runs beside the writes, or nil
	lastSync time.Time
	spare    []byte
	broken   error // a fatal one, after which nothing may be written or synced
	progress struct{ synced, bytes int64 }
}

// A block is effects up to a position, and what to do once they are written.
type block struct {
	effects  []byte
	position int64
	mark     string
	then     func(error)
}

type syncResult struct {
	size, position int64
	err            error
}

// startLog starts logging from the present position. The lock is held. If inc is
// nil, the first block must open one.
func (m *Manager) startLog(inc *increment) *appendLog {
	l := &appendLog{m: m, wake: make(chan struct{}, 1), done: make(chan struct{}), current: inc}
	l.written, l.synced, l.progress.synced = m.engine.Position(), m.engine.Position(), m.engine.Position()
	l.gathered = func() {
		l.gathering = false
		l.rouse()
	}
	m.log = l
	m.engine.SetLog(l.add)
	m.running.Go(l.run)
	return l
}

func (l *appendLog) add(unit []byte) {
	if l.queued = append(l.queued, unit...); len(l.queued) > maxQueuedBytes && l.err == nil {
		l.m.engine.PauseWrites(engine.ReasonLog, true)
	}
	if !l.gathering {
		l.gathering = true
		l.m.engine.AtLull(l.gathered)
	}
}

func (l *appendLog) rouse() {
	if !l.busy {
		l.busy = true
		l.m.engine.AddBackground(1)
		l.wake <- struct{}{}
	}
}

// prod has the writer consider anew whether to sync. The lock is held.
func (l *appendLog) prod() {
	l.prodded = true
	l.rouse()
}

// after has the writer call then once all effects so far are written, or writing
// them has failed. The lock is held.
func (l *appendLog) after(then func(error)) {
	l.blocks, l.queued = append(l.blocks, block{l.queued, l.m.engine.Position(), l.m.Replication.Mark(), then}), nil
	l.rouse()
}

// close stops logging. The writer finishes the file by itself. The lock is held.
func (l *appendLog) close() {
	if !l.closing {
		l.closing = true
		l.m.engine.SetLog(nil)
		l.after(nil)
	}
}

func (l *appendLog) run() {
	defer close(l.done)
	ticker := time.NewTicker(logTick)
	defer ticker.Stop()
	for open := true; open; {
		var err error
		select {
		case <-l.wake:
			open = l.drain()
			continue
		case result := <-l.syncing:
			err = l.endSync(result)
		case <-ticker.C:
			// Writes have paused, so none is coming to vouch for the last.
			if l.current != nil && time.Since(l.lastSync) > logTick {
				err = l.current.vouch()
			}
		}
		l.m.engine.Do(func() {
			if l.rouse(); err != nil {
				l.m.fail(err)
			}
		})
	}
}

// drain writes until nothing is queued or a write fails. It reports whether the log is still open.
func (l *appendLog) drain() (open bool) {
	var todo []block
	var err error
	for first := true; ; first = false {
		var policy string
		more := false
		l.m.engine.Do(func() {
			if !first {
				l.report(todo, err)
			}
			more = first || err == nil && (len(l.queued) > 0 && !l.gathering || len(l.blocks) > 0 || l.prodded)
			if open = l.m.fatal == nil && (!l.closing || more); open && more {
				todo, policy = l.take(todo[:0])
			} else {
				more, l.busy = false, !open
				l.m.engine.AddBackground(-1)
			}
		})
		if !more {
			break
		}
		todo, err = l.commit(todo, policy)
		l.m.engine.Yield()
	}
	if !open {
		l.end(err)
	}
	return open
}

// take moves the queue to the writer. The lock is held.
func (l *appendLog) take(todo []block) (_ []block, policy string) {
	e := l.m.engine
	todo, l.blocks, l.prodded = append(todo, l.blocks...), nil, false
	// Retries of a failed write must not pile up empty blocks.
	if !l.closing && (len(l.queued) > 0 || len(todo) == 0) {
		todo = append(todo, block{effects: l.queued, position: e.Position(), mark: l.m.Replication.Mark()})
		l.queued, l.spare = l.spare[:0], nil
	}
	e.PauseWrites(engine.ReasonLog, false)
	if l.m.wantedSync > l.synced {
		return todo, config.FsyncAlways
	}
	return todo, e.Config().AppendFsync
}

// commit writes blocks and syncs as the policy asks. It returns those that are left.
func (l *appendLog) commit(todo []block, policy string) ([]block, error) {
	for i, b := range todo {
		if err := l.write(b); err != nil {
			for j := i; j < len(todo); j++ {
				if todo[j].then != nil {
					todo[j].then(err)
					todo[j].then = nil
				}
			}
			return todo[i:], err
		}
		if b.then != nil {
			if b.then(nil); l.broken != nil {
				return nil, l.broken
			}
		}
		todo[i] = block{}
	}
	return todo[:0], l.syncIfDue(policy)
}

func (l *appendLog) syncIfDue(policy string) error {
	// Under steady writes drain never returns to run, which would otherwise see to this.
	if len(l.syncing) > 0 {
		if err := l.endSync(<-l.syncing); err != nil {
			return err
		}
	}
	switch inc := l.current; {
	case inc == nil || inc.position == l.progress.synced && inc.unvouched <= inc.synced:
	case policy == config.FsyncAlways:
		return l.syncNow()
	case policy == config.FsyncEverySecond && l.syncing == nil && time.Since(l.lastSync) >= time.Second:
		result, done := syncResult{size: inc.size, position: inc.position}, make(chan syncResult, 1)
		l.syncing, l.lastSync = done, time.Now()
		go func() {
			result.err = inc.file.Sync()
			done <- result
		}()
	}
	return nil
}

func (l *appendLog) write(b block) error {
	const maxSpareBytes = 4 << 20
	if l.current == nil {
		return nil // Its first file could not be made, and it is about to be closed.
	}
	if len(b.effects) == 0 && b.position == l.current.position && b.mark == l.current.mark {
		l.spare = b.effects
		return nil
	}
	size := l.current.size
	buffer, err := l.current.append(b.effects, b.position, b.mark)
	if l.progress.bytes += l.current.size - size; cap(buffer) <= maxSpareBytes {
		l.spare = buffer
	}
	return err
}

func (l *appendLog) endSync(result syncResult) error {
	if l.syncing = nil; result.err != nil {
		return syncError{result.err}
	}
	l.current.synced, l.progress.synced = result.size, result.position
	return nil
}

func (l *appendLog) syncNow() error {
	if l.syncing != nil {
		if err := l.endSync(<-l.syncing); err != nil {
			return err
		}
	}
	if err := l.current.sync(); err != nil {
		return err
	}
	l.progress.synced, l.lastSync = l.current.position, time.Now()
	return nil
}

// report tells the engine how far the log has come. The lock is held.
func (l *appendLog) report(left []block, err error) {
	m := l.m
	if isFatal(err) {
		m.fail(err)
		return
	}
	if l.blocks = append(slices.Clone(left), l.blocks...); l.current != nil {
		l.written, l.synced = l.current.position, l.progress.synced
	}
	m.logBytes, l.progress.bytes = m.logBytes+l.progress.bytes, 0
	if (err == nil) != (l.err == nil) {
		l.setFault(err)
	}
	l.announce()
}

// announce releases the replies that the log now covers. The lock is held.
func (l *appendLog) announce() {
	if !l.listed || l.m.fatal != nil {
		return
	}
	safe := l.written
	if l.m.engine.Config().AppendFsync == config.FsyncAlways {
		safe = l.synced
	}
	l.m.engine.SetSafe(engine.GateDisk, safe)
	l.m.Replication.Synced()
}

func (l *appendLog) setFault(err error) {
	e := l.m.engine
	l.err = err
	e.SetLenient(err != nil)
	if err == nil {
		e.RefuseWrites(engine.ReasonLog, nil)
		e.Logger.Warn("the AOF is being written again")
		return
	}
	e.PauseWrites(engine.ReasonLog, false)
	e.RefuseWrites(engine.ReasonLog, engine.Error("MISCONF Errors writing to the AOF file: "+causeOf(err)))
	e.Logger.Error("cannot write the AOF: refusing writes until it can", "error", err)
}

// causeOf leaves the path out of an error, for clients.
func causeOf(err error) string {
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	text := fmt.Sprint(err)
	return strings.ToUpper(text[:1]) + text[1:]
}

// end closes the file. err is why the last effects could not be written, if they could not.
func (l *appendLog) end(err error) {
	e := l.m.engine
	if inc := l.current; inc != nil {
		e.Do(func() { err = cmp.Or(l.m.fatal, err) })
		if err == nil {
			err = l.syncNow()
		} else if l.syncing != nil {
			<-l.syncing
		}
		if err == nil {
			err = inc.finish()
		}
		err = errors.Join(err, inc.file.Close())
	}
	e.Do(func() {
		if isFatal(err) {
			l.m.fail(err)
		} else if err != nil {
			e.Logger.Error("the AOF lacks its last writes", "error", err)
		}
		l.m.logEnded(err)
	})
}
