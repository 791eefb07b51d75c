package persistence

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/rdb"
)

type jobKind int

const (
	jobSave jobKind = iota
	jobRewrite
	jobExport
	jobDiscard
)

// A job writes a snapshot to a file. One runs at a time.
type job struct {
	kind    jobKind
	work    func(*job) error
	begin   func() []rdb.Aux // may be nil
	dialect rdb.Dialect

	mark     string
	started  time.Time
	position int64
	snapshot *keyspace.Snapshot
	aux      []rdb.Aux
	bytes    int64
	keys     atomic.Int64

	// For a rewrite with the AOF on: the log, and how starting its next increment went.
	log       *appendLog
	rotated   chan error
	increment part

	abandoned atomic.Bool
	done      chan struct{}
	err       error
}

var errAbandoned = errors.New("it was called off")

func (j *job) abandon() { j.abandoned.Store(true) }

// attempts is the record of one kind of job.
type attempts struct {
	wanted   bool // it starts as soon as it can
	count    int64
	failures int64 // in a row
	ended    time.Time
	took     time.Duration
}

func (m *Manager) attemptsOf(kind jobKind) *attempts {
	switch kind {
	case jobSave:
		return &m.saves
	case jobRewrite:
		return &m.rewrites
	default:
		return new(attempts) // No one asks after the others.
	}
}

func (m *Manager) newJob(kind jobKind) *job {
	if kind == jobRewrite {
		return &job{kind: kind, work: m.rewrite}
	}
	return &job{kind: kind, work: func(j *job) error { return m.saveAs(j, m.snapshotPath()) }}
}

func (m *Manager) startJob(kind jobKind) { m.start(m.newJob(kind)) }

// start starts a job between commands, when no other runs.
func (m *Manager) start(j *job) {
	e := m.engine
	if j.begin != nil {
		j.aux = j.begin()
	}
	j.started, j.position, j.mark = e.Now(), e.Position(), m.Replication.Mark()
	j.snapshot, j.done = e.Keyspace.StartSnapshot(), make(chan struct{})
	j.aux = append(j.aux, m.headerOf(j)...)
	if m.job, m.attemptsOf(j.kind).wanted = j, false; j.kind == jobRewrite {
		m.cutLog(j)
	}
	computed := e.Computing()
	m.running.Go(func() {
		j.err = j.work(j)
		computed()
		e.Do(func() { m.endJob(j) })
		close(j.done)
	})
}

// whenIdle calls f, with the lock held, once no job runs and no log is closing.
// If urgent is set it calls off a job that does.
func (m *Manager) whenIdle(ctx context.Context, urgent bool, f func()) (err error) {
	for {
		var busy <-chan struct{}
		m.engine.Do(func() {
			switch err = ctx.Err(); {
			case err != nil:
			case m.job != nil:
				if busy = m.job.done; urgent {
					m.job.abandon()
				}
			case m.log != nil && m.log.closing:
				busy = m.log.done
			default:
				f()
			}
		})
		if busy == nil {
			return err
		}
		select {
		case <-busy:
		case <-ctx.Done():
		}
	}
}

// run runs a job to its end. It takes the lock.
func (m *Manager) run(ctx context.Context, j *job) error {
	if err := m.whenIdle(ctx, false, func() { m.start(j) }); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, j.abandon)()
	<-j.done
	return j.err
}

// runJob saves or rewrites, and waits for that. It takes the lock.
func (m *Manager) runJob(ctx context.Context, kind jobKind) error {
	if m.Disk == nil {
		return errNoDirectory
	}
	return m.run(ctx, m.newJob(kind))
}

func (m *Manager) endJob(j *job) {
	e, a := m.engine, m.attemptsOf(j.kind)
	what := [...]string{jobSave: "snapshot", jobRewrite: "AOF rewrite", jobExport: "snapshot for a replica", jobDiscard: "snapshot of the old data"}[j.kind]
	m.job, a.ended, a.took = nil, e.Now(), e.Now().Sub(j.started)
	switch {
	case j.err == nil:
		a.count, a.failures = a.count+1, 0
		e.Logger.Info(what+" finished", "keys", j.keys.Load(), "bytes", j.bytes, "took", a.took.Round(time.Millisecond))
	case !errors.Is(j.err, errAbandoned):
		a.failures++
		e.Logger.Error(what+" failed, and the last good files stay", "error", j.err)
	}
	if j.kind == jobRewrite {
		m.endRewrite(j)
	}
	if j.kind != jobSave {
		return
	}
	if j.err == nil {
		m.savedPosition, m.lastSave = j.position, e.Now()
	}
	m.updateSaveRefusal()
	m.resumeSaveWaiters(j.err)
}
