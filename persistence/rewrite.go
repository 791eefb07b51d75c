package persistence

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
			if err = l.syncUnless(err); err == nil {
				err = l.writer.current.finish()
			}
		} else {
			err = m.prepareLogDir()
		}
		if err == nil {
			err = m.rotate(l, j, listed)
		}
		if err == nil {
			j.increment = l.writer.current.part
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
	l.writer.switchTo(inc)
	return nil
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
