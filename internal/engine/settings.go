package engine

import (
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/keyspace"
)

// Config returns the settings, which must not be changed. It needs no lock.
func (e *Engine) Config() *config.Config { return e.config.Load() }

// SetConfig puts settings in force.
func (e *Engine) SetConfig(cfg *config.Config) {
	e.config.Store(cfg)
	e.Keyspace.Events = cfg.KeyspaceEvents
	e.Keyspace.SetPolicy(cfg)
	e.updateRoom()
	e.setTiming(cfg)
}

// A ConfigHook prepares for new settings. It returns what puts them in force, which may be nil, or why it cannot.
type ConfigHook func(old, next *config.Config) (commit func(), err error)

// OnConfig adds a hook for Reconfigure.
func (e *Engine) OnConfig(hook ConfigHook) { e.configHooks = append(e.configHooks, hook) }

// Reconfigure is SetConfig for CONFIG SET, which changes all or nothing.
func (e *Engine) Reconfigure(next *config.Config) error {
	var commits []func()
	for _, hook := range e.configHooks {
		commit, err := hook(e.Config(), next)
		if err != nil {
			return err
		} else if commit != nil {
			commits = append(commits, commit)
		}
	}
	e.SetConfig(next)
	for _, commit := range commits {
		commit()
	}
	return nil
}

// MaxValueBytes returns the limit on one argument or string.
func (e *Engine) MaxValueBytes() int {
	if e.replaying {
		return keyspace.MaxValueBytes
	}
	return e.maxBulk()
}

// maxBulk needs no lock.
func (e *Engine) maxBulk() int { return int(min(e.Config().ProtoMaxBulkLen, keyspace.MaxValueBytes)) }
