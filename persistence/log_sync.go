package persistence

import "errors"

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
			l.after(func(err error) { result <- l.syncUnless(err) })
		}
	})
	return awaitLog(l, result)
}

// syncUnless syncs unless there is an error already. It is for the log's goroutine.
func (l *appendLog) syncUnless(err error) error {
	if err == nil {
		err = l.writer.syncNow()
	}
	return l.stopIfFatal(err)
}

// stopIfFatal returns its argument. It is for the log's goroutine.
func (l *appendLog) stopIfFatal(err error) error {
	if isFatal(err) {
		l.writer.broken = err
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

// IsSynced reports whether the AOF is on disk up to a position.
func (m *Manager) IsSynced(position int64) bool { return m.logging() && m.log.synced >= position }

// SyncSoon has the AOF synced up to a position, whatever appendfsync says.
func (m *Manager) SyncSoon(position int64) {
	if m.wantedSync = max(m.wantedSync, position); m.log != nil {
		m.log.requestPass()
	}
}
