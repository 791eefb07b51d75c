package persistence

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
)

// A rewrite starts a new increment at its snapshot's position, writes the snapshot
// as a new base, and then lists only those two. Turning the AOF on is the same,
// but nothing is listed until the end.

// cutLog has the effects from now on go to a new increment. The lock is held.
func (m *Manager) cutLog(j *job) {
	if !m.engine.Config().AppendOnly {
		return
	}
	listed := m.log != nil
	if !listed {
		m.startLog(nil)
	}
	l := m.log
	j.log, j.rotated = l, make(chan error, 1)
	m.engine.SetLog(l.add) // Each file starts with a SELECT of its own.
	l.after(func(err error) {
		if listed {
			if err = l.orSync(err); err == nil {
				err = l.current.finish()
			}
		} else {
			err = m.prepareLogDir()
		}
		if err == nil {
			err = m.rotate(l, j, listed)
		}
		if err == nil {
			j.increment = l.current.part
		}
		j.rotated <- l.stopIfFatal(err)
	})
}

// rotate moves the writer to a new increment, and lists that if asked to.
func (m *Manager) rotate(l *appendLog, j *job, list bool) error {
	inc, err := m.addIncrement(j.position, j.mark, list)
	if err != nil {
		return err
	}
	if l.current != nil {
		_ = l.current.file.Close() // It is synced, so nothing can be lost.
	}
	l.current = inc
	return nil
}

func (m *Manager) addIncrement(position int64, mark string, list bool) (*increment, error) {
	p := m.manifest.next(m.paths.stem, roleIncrement)
	inc, err := createIncrement(m.Disk, m.paths.part(p.name), p, m.history, position, mark)
	if err != nil {
		return nil, errors.New(err.Error()) // Even a failed sync is harmless in a file that is dropped.
	}
	if err = m.Disk.SyncDir(m.paths.logDir); err == nil && list {
		err = m.setManifest(append(slices.Clone(m.manifest), p))
	}
	if err != nil {
		return nil, errors.Join(err, inc.file.Close())
	}
	return inc, nil
}

func (m *Manager) setManifest(parts manifest) error {
	path := m.paths.manifest
	if err := parts.prepare(m.Disk, path); err != nil {
		return err
	}
	if err := m.Disk.Rename(tempPath(path), path); err != nil {
		return err
	}
	m.manifest = parts
	// Neither list could be relied on, and the log may soon be in a file that only one has.
	if err := m.Disk.SyncDir(m.paths.logDir); err != nil {
		return syncError{err}
	}
	return nil
}

// prepareLogDir makes the AOF's directory, if there is no AOF yet. Until there is
// a manifest, a temporary one shows that any parts there are only a false start.
func (m *Manager) prepareLogDir() error {
	if err := m.lockDir(); err != nil {
		return err
	}
	if _, found, err := exists(m.Disk, m.paths.manifest); found || err != nil {
		if found {
			m.manifest, err = readManifest(m.Disk, m.paths.manifest)
		}
		return err
	}
	if err := m.Disk.Mkdir(m.paths.logDir); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := writeFile(m.Disk, tempPath(m.paths.manifest), strings.NewReader("")); err != nil {
		return err
	}
	return errors.Join(m.Disk.SyncDir(m.paths.logDir), m.Disk.SyncDir(m.paths.dir))
}

func (m *Manager) rewrite(j *job) (err error) {
	if j.log != nil {
		err = awaitLog(j.log, j.rotated)
	} else {
		err = m.prepareLogDir()
	}
	temp := m.paths.tempBase()
	if err := m.writeSnapshot(j, temp, err); err != nil {
		return err
	}
	parts := manifest{m.manifest.next(m.paths.stem, roleBase)}
	if err := publish(m.Disk, temp, m.paths.part(parts[0].name)); err != nil {
		_ = m.Disk.Remove(temp) // If it stays, the next attempt writes over it.
		return err
	}
	if j.log != nil {
		parts = append(parts, j.increment)
	}
	for _, old := range m.manifest {
		if old.name != parts[0].name && old.name != j.increment.name {
			parts = append(parts, part{old.name, old.sequence, roleObsolete})
		}
	}
	if err := m.setManifest(parts); err != nil {
		return err
	}
	if err := m.removeObsolete(); isFatal(err) {
		return err
	} else if err != nil {
		m.engine.Logger.Warn("cannot remove the AOF's old files yet", "error", err)
	}
	size, err := m.sizeOf(m.manifest)
	m.engine.Do(func() { m.logBytes, m.rewrittenBytes = size, size })
	if err != nil {
		m.engine.Logger.Warn("cannot measure the AOF", "error", err)
	}
	return nil
}

func (m *Manager) removeObsolete() error {
	obsolete := m.manifest.with(roleObsolete)
	if len(obsolete) == 0 {
		return nil
	}
	for _, p := range obsolete {
		if err := m.Disk.Remove(m.paths.part(p.name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return m.setManifest(m.manifest.live())
}

func (m *Manager) sizeOf(parts manifest) (size int64, err error) {
	for _, p := range parts.live() {
		info, err := m.Disk.Stat(m.paths.part(p.name))
		if err != nil {
			return size, err
		}
		size += info.Size()
	}
	return size, nil
}

func (m *Manager) endRewrite(j *job) {
	switch l := j.log; {
	case isFatal(j.err):
		m.fail(j.err)
	case l == nil || l.listed || l != m.log:
	case j.err != nil:
		l.close() // The schedule tries again, from a new snapshot.
	default:
		l.listed = true
		l.announce()
	}
}
