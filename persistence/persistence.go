// Package persistence keeps the data on disk: snapshots, the append-only file
// (AOF), and recovery from either. The files are Redis's own formats.
//
// Invariant: with the AOF on, no reply reports a change until the log holds it,
// and at every instant the files on disk load to a state that includes it. Where
// the files leave any doubt, the server stops and asks.
package persistence

import (
	"io"
	"path/filepath"
	"sync"
	"time"

	"github.com/redpoll/redpoll/internal/config"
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

// paths are those of the directory that is in use, and of the AOF in it.
type paths struct{ dir, singleLog, logDir, manifest, stem string }

func pathsOf(cfg *config.Config) paths {
	p := paths{dir: cfg.Dir, singleLog: cfg.Path(cfg.AppendFileName), logDir: cfg.Path(cfg.AppendDirName), stem: cfg.AppendFileName}
	p.manifest = p.part(p.stem + manifestSuffix)
	return p
}

func (p paths) part(name string) string { return filepath.Join(p.logDir, name) }

func (p paths) tempBase() string { return p.part(tempPrefix + p.stem + ".base.rdb") }

func (m *Manager) snapshotPath() string {
	cfg := m.engine.Config()
	return cfg.Path(cfg.DBFileName)
}

const errNoDirectory engine.Error = "ERR this server has no directory, so it keeps nothing on disk"

// New registers the commands of persistence with an engine. Recover must follow.
func New(e *engine.Engine, options Options) *Manager {
	m := &Manager{Options: options, engine: e, began: e.Keyspace.Now(), lastSave: e.Now(), history: engine.NewID(), paths: pathsOf(e.Config())}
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
	m.engine.RefuseWrites(engine.ReasonShutdown, writeRefusal(err))
	m.Stop()
}
