package persistence

import (
	"errors"
	"time"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
)

// keepsFiles reports whether a server writes files unasked.
func keepsFiles(cfg *config.Config) bool { return cfg.AppendOnly || len(cfg.SavePoints) > 0 }

// Permit returns why settings cannot be put in force, if they cannot.
func Permit(disk Disk, cfg *config.Config) error {
	if disk == nil && keepsFiles(cfg) {
		return errors.New("appendonly and save need a directory")
	}
	return nil
}

// Reconfigure follows a change of settings. Turning the AOF on is left to the schedule.
func (m *Manager) Reconfigure() {
	m.updateSaveRefusal()
	switch on := m.engine.Config().AppendOnly; {
	case m.engine.Loading():
	case m.log != nil && !on:
		if m.job != nil && m.job.log != nil {
			m.job.abandon()
		}
		m.log.close()
	case m.log != nil:
		m.log.requestPass() // It may have to sync what it has only written.
	}
}

// idle reports whether a job may start.
func (m *Manager) idle() bool {
	return m.Disk != nil && m.job == nil && !m.stopping && m.fatal == nil && !m.engine.Loading() && (m.log == nil || !m.log.closing)
}

// schedule starts the job that is due, if one is.
func (m *Manager) schedule() {
	switch {
	case !m.idle():
	case m.rewrites.wanted || m.rewriteIsDue() && m.mayRetry(&m.rewrites):
		m.startJob(jobRewrite)
	case m.saves.wanted || m.saveIsDue() && m.mayRetry(&m.saves):
		m.startJob(jobSave)
	}
}

// mayRetry waits longer after each failure, as each failed rewrite leaves an increment.
func (m *Manager) mayRetry(a *attempts) bool {
	pause := time.Duration(min(a.failures, 5)) * time.Second
	if a == &m.rewrites && m.logging() {
		pause = time.Duration(min(a.failures*a.failures, 3600)) * time.Second
	}
	return m.engine.Now().Sub(a.ended).Abs() >= pause
}

func (m *Manager) rewriteIsDue() bool {
	cfg := m.engine.Config()
	if m.log == nil || m.log.err != nil {
		return m.log == nil && cfg.AppendOnly
	}
	return cfg.RewritePercentage > 0 && m.logBytes > cfg.RewriteMinBytes &&
		m.logBytes*100/max(m.rewrittenBytes, 1)-100 >= cfg.RewritePercentage
}

func (m *Manager) saveIsDue() bool {
	changes, elapsed := m.engine.Position()-m.savedPosition, m.engine.Now().Sub(m.lastSave)
	for _, p := range m.engine.Config().SavePoints {
		// While writes are refused for a failed save, only another try can end that.
		if m.saves.failures > 0 || changes >= p.Changes && elapsed.Seconds() > float64(p.Seconds) {
			return true
		}
	}
	return false
}

const errSaveFailed engine.Error = "MISCONF Redis is configured to save RDB snapshots, but it's currently unable to persist to disk. " +
	"Commands that may modify the data set are disabled, because this instance is configured to report errors during writes if RDB " +
	"snapshotting fails (stop-writes-on-bgsave-error option). Please check the Redis logs for details about the RDB error."

func (m *Manager) updateSaveRefusal() {
	var refusal error
	if cfg := m.engine.Config(); m.saves.failures > 0 && cfg.StopWritesOnSaveError && len(cfg.SavePoints) > 0 {
		refusal = errSaveFailed
	}
	m.engine.RefuseWrites(engine.ReasonSnapshot, refusal)
}
