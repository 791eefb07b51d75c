package persistence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Recover loads what the directory holds, and opens the AOF if that is on.
// Meanwhile clients are answered LOADING. It takes the lock.
func (m *Manager) Recover(ctx context.Context) error {
	e, cfg := m.engine, m.engine.Config()
	if m.Disk == nil {
		e.Do(m.Replication.Ready)
		return nil
	}
	if !m.Shared || keepsFiles(cfg) {
		if err := m.lockDir(); err != nil {
			return err
		}
	}
	if err := m.refuseRepeatedLoadFrom(cfg); err != nil {
		return err
	}
	started := time.Now()
	c, err := m.choose(ctx)
	if err != nil {
		return withRemedy(err)
	}
	keys := 0
	e.Do(func() {
		m.history, e.Keyspace.Changes = cmp.Or(c.origin.history, m.history), c.origin.position
		m.savedPosition = c.savedPosition
		keys = e.Keyspace.Len()
		m.Replication.Restore(c.origin.mark)
	})
	if c.loaded == nil {
		e.Logger.Info("found no data to load", "dir", cfg.Dir)
	} else {
		e.Logger.Info("loaded", "from", c.loaded.path, "keys", keys, "took", time.Since(started).Round(time.Millisecond))
	}
	if err := m.repair(c); err != nil {
		return err
	}
	if cfg.AppendOnly {
		if err := m.openLog(ctx, c.loaded); err != nil {
			return cmp.Or(ctx.Err(), fmt.Errorf("open the AOF: %w", err))
		}
	}
	if err := m.noteLoadFrom(cfg); err != nil {
		return err
	}
	m.describeGuarantee()
	e.Do(func() {
		e.Stats.Commands, e.Stats.InputBytes, e.Stats.ErrorReplies = 0, 0, 0
		e.SetLoading(false)
		m.Reconfigure()
		m.Replication.Ready()
	})
	return nil
}

// repair makes the changes to the files that a choice calls for.
func (m *Manager) repair(c choice) error {
	logger, cfg := m.engine.Logger, m.engine.Config()
	if c.torn != nil && !cfg.LoadTruncated {
		return withRemedy(fmt.Errorf("%w, and aof-load-truncated is off", c.torn))
	}
	if c.torn == nil && c.setAside == "" {
		return nil
	}
	if err := m.lockDir(); err != nil {
		return err
	}
	if c.torn != nil {
		kept, err := cutFile(m.Disk, c.torn.Path, c.torn.Offset)
		if err != nil {
			return fmt.Errorf("cut an unfinished write from %s: %w", c.torn.Path, err)
		}
		logger.Warn("cut an unfinished write from the AOF", "file", c.torn.Path, "offset", c.torn.Offset, "kept", kept)
	}
	losers := []string{c.setAside}
	if c.setAside == m.paths.logDir {
		losers = append(losers, m.paths.singleLog)
	}
	for _, path := range losers {
		if _, found, _ := exists(m.Disk, path); path == "" || !found {
			continue
		}
		kept, err := setAside(m.Disk, path, "unused")
		if err != nil {
			return fmt.Errorf("set %s aside: %w", path, err)
		}
		logger.Warn("set aside what load-from did not choose; start without that setting from now on", "path", path, "kept", kept)
	}
	return nil
}

// openLog goes on with the AOF that was loaded, or else makes one of the data.
func (m *Manager) openLog(ctx context.Context, loaded *source) (err error) {
	e := m.engine
	if loaded == nil || loaded.path != m.paths.logDir {
		return m.runJob(ctx, jobRewrite)
	}
	// After a crash of the process alone, what was just read may not be on disk yet.
	last := loaded.files[len(loaded.files)-1]
	inc := &increment{position: last.seals.position, mark: last.seals.mark}
	if inc.file, err = m.Disk.Edit(last.path); err != nil {
		return err
	}
	info, err := m.Disk.Stat(last.path)
	if err = errors.Join(err, inc.file.Sync(), m.Disk.SyncDir(m.paths.logDir), m.Disk.SyncDir(m.paths.dir)); err != nil {
		return errors.Join(err, inc.file.Close())
	}
	inc.size, inc.synced, inc.unvouched = info.Size(), info.Size(), info.Size()
	if last.hasSnapshot || last.origin.history == "" {
		_ = inc.file.Close() // It was only synced.
		var position int64
		e.Do(func() { position = e.Position() })
		if inc, err = m.addIncrement(position, "", true); err != nil {
			return err
		}
	}
	_ = m.Disk.Remove(m.paths.tempBase()) // A crash during a rewrite leaves one, as large as the data.
	if err := m.removeObsolete(); isFatal(err) {
		return errors.Join(err, inc.file.Close())
	}
	e.Do(func() {
		m.logBytes, m.rewrittenBytes = loaded.size(), loaded.files[0].size
		// Another server's parts may be in a format that only it reads.
		m.rewrites.wanted = slices.ContainsFunc(loaded.files, func(f dataFile) bool { return f.origin.history == "" })
		l := m.startLog(inc)
		l.listed = true
		l.announce()
	})
	return nil
}
