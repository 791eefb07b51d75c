package persistence

import (
	"context"
	"errors"
	"fmt"

	"github.com/redpoll/redpoll/internal/config"
)

// A choice is what was loaded, and what remains to be done to the files.
type choice struct {
	loaded        *source
	origin        origin
	savedPosition int64
	torn          *Damage
	setAside      string // the path of the files that lost
}

// choose loads the snapshot or the AOF, whichever the settings keep up, provided
// that it holds all that the other does.
func (m *Manager) choose(ctx context.Context) (c choice, err error) {
	cfg := m.engine.Config()
	snapshot, snapshotErr := m.findSnapshot()
	log, logErr := m.findLog()
	var other *source
	switch {
	case cfg.LoadFrom == config.LoadSnapshot:
		if c.loaded, err = snapshot, snapshotErr; log != nil || logErr != nil {
			c.setAside, m.manifest = m.paths.logDir, nil
		}
	case cfg.LoadFrom == config.LoadLog:
		if c.loaded, err = log, logErr; snapshot != nil || snapshotErr != nil {
			c.setAside = m.snapshotPath()
		}
	case snapshotErr != nil && log != nil:
		err = fmt.Errorf("%w; to load %s instead, start with --load-from aof", snapshotErr, log.path)
	case snapshotErr != nil || logErr != nil:
		err = errors.Join(snapshotErr, logErr)
	case cfg.AppendOnly && log != nil:
		c.loaded, other = log, snapshot
	default:
		c.loaded, other = snapshot, log
	}
	switch {
	case err != nil:
		return c, err
	case c.loaded == nil && c.setAside != "":
		return c, fmt.Errorf("load-from is %s, but %s has no such file", cfg.LoadFrom, cfg.Dir)
	case c.loaded == nil && other != nil:
		return c, fmt.Errorf("appendonly is off, yet the only data is in the AOF %s: "+
			"turn appendonly on, start with --load-from aof, or move it away", other.path)
	case c.loaded == nil:
		return c, nil
	}
	if c.origin = c.loaded.origin; other != nil {
		c.torn, err = m.loadCovering(ctx, c.loaded, other)
		// The files that are written from now on must be seen to cover the other too.
		if c.origin.history == "" && other.history != "" {
			c.origin = origin{history: other.history, position: other.position + 1}
		}
	} else {
		c.torn, err = m.load(ctx, c.loaded)
	}
	if snapshot != nil && snapshot.history == c.origin.history {
		c.savedPosition = min(snapshot.position, c.origin.position)
	}
	return c, err
}

// loadCovering loads a source, unless the other may hold something that it lacks.
func (m *Manager) loadCovering(ctx context.Context, s, other *source) (torn *Damage, err error) {
	var reason string
	switch {
	case s.isLog && s.damage() != nil:
		return nil, s.damage()
	case s.history != "" && other.history != "" && s.history != other.history:
		reason = "they come from different servers"
	case s.history != "" && other.history != "" && s.position < other.position:
		reason = other.path + " has later writes"
	case s.history != "" && other.history != "" && other.damage() != nil:
		reason = other.path + " is damaged"
	case s.history != "" && other.history != "", other.modified.Before(s.modified):
		return m.load(ctx, s)
	default:
		torn, same, err := m.loadIfSame(ctx, s, other)
		if same || err != nil {
			return torn, err
		}
		reason = other.path + " is newer and holds other data"
	}
	return nil, fmt.Errorf("cannot tell whether to load %s or %s, since %s: choose with --load-from rdb or --load-from aof, "+
		"and the other is renamed and kept", s.path, other.path, reason)
}

// damage returns the first that the seals show, other than a torn end.
func (s *source) damage() error {
	for _, f := range s.files {
		if d := f.seals.damage; d != nil && !d.Torn {
			return d
		}
	}
	return nil
}

// loadIfSame loads the two in turn, so that it needs no more memory than for one.
func (m *Manager) loadIfSame(ctx context.Context, s, other *source) (torn *Damage, same bool, err error) {
	e := m.engine
	if _, err := m.load(ctx, other); err != nil {
		return nil, false, fmt.Errorf("%w; to pass over %s, choose with --load-from", err, other.path)
	}
	var first uint64
	e.Do(func() {
		first = digestOf(e.Keyspace, m.began)
		flushAll(e.Keyspace, e.Flush)
	})
	if torn, err = m.load(ctx, s); err == nil {
		e.Do(func() { same = first == digestOf(e.Keyspace, m.began) })
	}
	return torn, same, err
}
