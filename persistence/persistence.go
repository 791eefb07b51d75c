// Package persistence keeps the data on disk: snapshots, the append-only file
// (AOF), and recovery from either. The files are Redis's own formats.
//
// Invariant: with the AOF on, no reply reports a change until the log holds it,
// and at every instant the files on disk load to a state that includes it. Where
// the files leave any doubt, the server stops and asks.
package persistence

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"sync"
	"time"

	"github.com/redpoll/redpoll/internal/engine"
)

// Options say where a Manager keeps its files, and whom it tells of what.
type Options struct {
	// Disk is nil for a server that keeps nothing.
	Disk Disk
	// Shared lets a server that has nothing to write yet leave the directory unlocked until it has.
	Shared bool
	// Progress, if set, is told how many bytes are loaded.
	Progress func(loaded, total int64)
	// Stop is called, with the engine's lock held, when the server can no longer keep its promise.
	Stop func()
}

// A Manager sees to the files of one server. The engine's lock guards it, and its
// exported methods say if they take that themselves.
type Manager struct {
	Options
	// Replication must be set before Recover.
	Replication Replication
	engine      *engine.Engine
	paths       paths
	running     sync.WaitGroup

	history  string // shared by all files that descend from one empty start
	began    int64  // keys that had expired by then are not worth loading
	stopping bool   // which a refused shutdown undoes
	closed   bool
	fatal    error
	loading  loadProgress

	job            *job
	saves          attempts
	rewrites       attempts
	savedPosition  int64
	lastSave       time.Time
	log            *appendLog
	logErr         error // how the last log ended
	logBytes       int64 // of all parts
	rewrittenBytes int64 // after the last rewrite, or at the start
	saveWaiters    []engine.Suspension
	wantedSync     int64

	// These pass between recovery, the one job and the log's writer, never used by two at once.
	lock     io.Closer
	manifest manifest
}

type paths struct{ dir, snapshot, singleLog, logDir, manifest, stem string }

func (p paths) part(name string) string { return filepath.Join(p.logDir, name) }

func (p paths) tempBase() string { return p.part(tempPrefix + p.stem + ".base.rdb") }

const errNoDirectory engine.Error = "ERR this server has no directory, so it keeps nothing on disk"

// New registers the commands of persistence with an engine. Recover must follow.
func New(e *engine.Engine, options Options) *Manager {
	cfg := e.Config()
	logDir := filepath.Join(cfg.Dir, cfg.AppendDirName)
	m := &Manager{Options: options, engine: e, began: e.Keyspace.Now(), lastSave: e.Now(), history: engine.NewID(), paths: paths{
		dir: cfg.Dir, snapshot: filepath.Join(cfg.Dir, cfg.DBFileName), singleLog: filepath.Join(cfg.Dir, cfg.AppendFileName),
		logDir: logDir, manifest: filepath.Join(logDir, cfg.AppendFileName+manifestSuffix), stem: cfg.AppendFileName,
	}}
	m.registerCommands()
	e.OnTick(m.schedule)
	e.SetLoading(options.Disk != nil)
	return m
}

func (m *Manager) lockDir() (err error) {
	if m.lock == nil {
		m.lock, err = m.Disk.Lock(m.paths.dir)
	}
	return err
}

// fail stops the server, and sees that no held reply is ever sent.
func (m *Manager) fail(err error) {
	if m.fatal != nil {
		return
	}
	m.fatal = err
	m.engine.Logger.Error("stopping, since it is unknown what the disk holds", "error", err)
	m.engine.RefuseWrites(engine.ReasonShutdown, engine.Error("MISCONF Errors writing to the AOF file: "+causeOf(err)))
	m.Stop()
}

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
