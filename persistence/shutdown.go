package persistence

import (
	"cmp"
	"context"
	"errors"

	"github.com/redpoll/redpoll/internal/engine"
)

// A Saving says whether to take a snapshot at shutdown.
type Saving int

// The choices.
const (
	SaveIfScheduled Saving = iota
	SaveAlways
	SaveNever
)

// Shutdown pauses writes for good and puts everything on disk. If it cannot, it
// returns why, and unless force is set it lets the server go on. It takes the lock.
func (m *Manager) Shutdown(saving Saving, force bool) (err error) {
	e := m.engine
	var running *job
	e.Do(func() {
		m.stopping, running = true, m.job
		e.PauseWrites(engine.ReasonShutdown, true)
	})
	if running != nil {
		running.abandon()
		<-running.done
	}
	var rewrite, save bool
	e.Do(func() {
		sound := !e.Loading() && m.fatal == nil
		rewrite = sound && e.Config().AppendOnly && !m.logging()
		save = sound && (saving == SaveAlways || saving == SaveIfScheduled && len(e.Config().SavePoints) > 0)
	})
	if rewrite {
		err = m.runJob(context.Background(), jobRewrite)
	}
	if err = errors.Join(err, m.syncLog()); save {
		err = errors.Join(err, m.runJob(context.Background(), jobSave))
	}
	if err != nil && !force {
		e.Do(func() {
			m.stopping = false
			e.PauseWrites(engine.ReasonShutdown, false)
		})
	}
	return err
}

// Close ends the log and unlocks the directory. It follows a Shutdown that
// succeeded or was forced, and takes the lock.
func (m *Manager) Close() (err error) {
	m.engine.Do(func() {
		if m.closed, m.logErr = true, nil; m.log != nil {
			m.log.close()
		}
	})
	m.running.Wait()
	if m.engine.Do(func() { err = cmp.Or(m.fatal, m.logErr) }); m.lock != nil {
		err = errors.Join(err, m.lock.Close())
	}
	return err
}
