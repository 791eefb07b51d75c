package persistence

import (
	"errors"

	"github.com/redpoll/redpoll/internal/engine"
)

// logging reports whether the AOF holds all the data.
func (m *Manager) logging() bool { return m.log != nil && m.log.listed && !m.log.closing }

// syncLog waits until the AOF, if there is one, is on disk up to now. It takes the lock.
func (m *Manager) syncLog() error {
	var l *appendLog
	result := make(chan error, 1)
	m.engine.Do(func() {
		switch l = m.log; {
		case m.fatal != nil:
			l = nil
			result <- m.fatal
		case !m.logging():
			l = nil
			result <- nil
		default:
			l.after(func(err error) { result <- l.orSync(err) })
		}
	})
	return awaitLog(l, result)
}

// orSync is for the writer: unless there is an error already, it syncs.
func (l *appendLog) orSync(err error) error {
	if err == nil {
		err = l.syncNow()
	}
	return l.stopIfFatal(err)
}

// stopIfFatal is for the writer, and returns its argument.
func (l *appendLog) stopIfFatal(err error) error {
	if isFatal(err) {
		l.broken = err
		l.m.engine.Do(func() { l.m.fail(err) })
	}
	return err
}

// awaitLog returns a result that the writer of a log, which may be nil, gives unless it ends first.
func awaitLog(l *appendLog, result chan error) error {
	if l == nil {
		return <-result
	}
	select {
	case err := <-result:
		return err
	case <-l.done:
	}
	select {
	case err := <-result:
		return err
	default:
		return errors.New("the AOF was closed")
	}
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
