package persistence

import (
	"errors"
	"io"

	"github.com/redpoll/redpoll/internal/config"
)

// Relocate follows a change of dir, if adopt then succeeds in putting the
// settings in force. The old files stay. The AOF starts afresh in a new directory, as
// when it is turned on.
func (m *Manager) Relocate(next *config.Config, adopt func() error) error {
	lock, err := m.lockNewDir(next.Dir)
	if err != nil {
		return config.UpdateError("dir", err.Error())
	}
	if err := adopt(); err != nil {
		if lock != nil {
			_ = lock.Close() // Nothing was written there.
		}
		return err
	}
	if lock == nil {
		return nil
	}
	m.leaveDir()
	m.paths, m.lock, m.manifest = pathsOf(next), lock, nil
	return nil
}

// lockNewDir returns nil if dir is the present one.
func (m *Manager) lockNewDir(dir string) (io.Closer, error) {
	switch {
	case dir == m.paths.dir:
		return nil, nil
	case m.Disk == nil:
		return nil, errors.New("this server keeps nothing on disk")
	case !m.idle() || m.log != nil && m.log.err != nil:
		return nil, errors.New("files are being written or loaded; try again when that is done")
	}
	return m.Disk.Lock(dir)
}

// leaveDir ends the log, and unlocks its directory once it has been written out.
func (m *Manager) leaveDir() {
	log, lock := m.log, m.lock
	unlock := func() {
		if lock != nil {
			_ = lock.Close() // At worst it stays locked until the process ends.
		}
	}
	if log == nil {
		unlock()
		return
	}
	log.close()
	m.running.Go(func() {
		<-log.done
		unlock()
	})
}
