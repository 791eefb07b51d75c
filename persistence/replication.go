package persistence

// Replication is how the files keep their place in a replication stream. All
// are called with the engine's lock held.
type Replication struct {
	// Mark returns a short text without spaces, to be kept with the data as it now is.
	Mark func() string
	// Restore is given the mark of the data that was loaded, and Ready follows once clients are let in.
	Restore func(mark string)
	Ready   func()
	// Synced is called when IsSynced may have a new answer.
	Synced func()
}

// History returns the id that the files share.
func (m *Manager) History() string { return m.history }

// KeepMark puts a mark on disk that has changed although the data has not.
func (m *Manager) KeepMark() {
	if m.log != nil {
		m.log.requestPass()
	}
	m.saves.wanted = m.saves.wanted || m.log == nil && len(m.engine.Config().SavePoints) > 0
}
