package persistence

import (
	"slices"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
)

// This file holds replies and refuses writes, as far as the state of the log calls for.

// report tells the engine how far the log has come. The lock is held.
func (l *appendLog) report(left []block, err error) {
	m := l.m
	if isFatal(err) {
		m.fail(err)
		return
	}
	if l.blocks = append(slices.Clone(left), l.blocks...); l.writer.current != nil {
		l.written, l.synced = l.writer.current.position, l.writer.synced
	}
	m.logBytes, l.writer.unreportedBytes = m.logBytes+l.writer.unreportedBytes, 0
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
	e.RefuseWrites(engine.ReasonLog, writeRefusal(err))
	e.Logger.Error("cannot write the AOF: refusing writes until it can", "error", err)
}

func (m *Manager) logEnded(err error) {
	e := m.engine
	m.log, m.logErr = nil, err
	e.SetLog(nil)
	if m.fatal != nil || m.closed && err != nil {
		return // What is held can never be safe.
	}
	e.SetSafe(engine.GateDisk, engine.Ungated)
	e.SetLenient(false)
	e.RefuseWrites(engine.ReasonLog, nil)
	e.PauseWrites(engine.ReasonLog, false)
	m.Replication.Synced()
}
