package persistence

import (
	"cmp"
	"time"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
)

// This file is the log's goroutine, which passes between the lock and the disk.

const logTick = 100 * time.Millisecond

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
		case result := <-l.writer.syncing:
			err = l.writer.endSync(result)
		case <-ticker.C:
			err = l.writer.vouchIfQuiet()
		}
		l.m.engine.Do(func() {
			if l.wakeWriter(); err != nil {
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
			more = first || err == nil && (len(l.queued) > 0 && !l.gathering || len(l.blocks) > 0 || l.passOwed)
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
		todo, err = l.writer.commit(todo, policy)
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
	todo, l.blocks, l.passOwed = append(todo, l.blocks...), nil, false
	// Retries of a failed write must not pile up empty blocks.
	if !l.closing && (len(l.queued) > 0 || len(todo) == 0) {
		todo = append(todo, block{effects: l.queued, position: e.Position(), mark: l.m.Replication.Mark()})
		l.queued, l.writer.spare = l.writer.spare[:0], nil
	}
	e.PauseWrites(engine.ReasonLog, false)
	if l.m.wantedSync > l.synced {
		return todo, config.FsyncAlways
	}
	return todo, e.Config().AppendFsync
}

// end closes the file. err is why the last effects could not be written, if they could not.
func (l *appendLog) end(err error) {
	e := l.m.engine
	if l.writer.current != nil {
		e.Do(func() { err = cmp.Or(l.m.fatal, err) })
		err = l.writer.close(err)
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
