package persistence

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/redpoll/redpoll/internal/commands"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/rdb"
)

type jobKind int

const (
	jobSave jobKind = iota
	jobRewrite
)

// A job writes a snapshot to a file, as dump.rdb or as the AOF's base. One runs at a time.
type job struct {
	kind     jobKind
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
	if kind == jobSave {
		return &m.saves
	}
	return &m.rewrites
}

const (
	auxHistory  = "redpoll-history"
	auxPosition = "redpoll-position"
)

// startJob starts a job between commands, when no other runs.
func (m *Manager) startJob(kind jobKind) *job {
	e := m.engine
	j := &job{kind: kind, started: e.Now(), position: e.Position(), snapshot: e.Keyspace.StartSnapshot(), done: make(chan struct{})}
	j.aux = []rdb.Aux{
		{Name: "redis-ver", Value: commands.RedisVersion}, {Name: "redis-bits", Value: "64"},
		{Name: "ctime", Value: strconv.FormatInt(e.Now().Unix(), 10)}, {Name: "aof-base", Value: strconv.Itoa(int(kind))},
		{Name: auxHistory, Value: m.history}, {Name: auxPosition, Value: strconv.FormatInt(j.position, 10)},
	}
	m.job, m.attemptsOf(kind).wanted = j, false
	work := m.save
	if kind == jobRewrite {
		work = m.rewrite
		m.cutLog(j)
	}
	e.AddBackground(1)
	m.running.Go(func() {
		j.err = work(j)
		e.AddBackground(-1)
		e.Do(func() { m.endJob(j) })
		close(j.done)
	})
	return j
}

// runJob runs a job to its end, while the schedule starts none. It takes the lock.
func (m *Manager) runJob(ctx context.Context, kind jobKind) error {
	if m.Disk == nil {
		return errNoDirectory
	}
	var j *job
	for j == nil {
		var closing *appendLog
		m.engine.Do(func() {
			if m.log != nil && m.log.closing {
				closing = m.log
			} else {
				j = m.startJob(kind)
			}
		})
		if closing != nil {
			<-closing.done
		}
	}
	defer context.AfterFunc(ctx, j.abandon)()
	<-j.done
	return j.err
}

func (m *Manager) endJob(j *job) {
	e, a := m.engine, m.attemptsOf(j.kind)
	what := [...]string{jobSave: "snapshot", jobRewrite: "AOF rewrite"}[j.kind]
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
		return
	}
	if j.err == nil {
		m.savedPosition, m.lastSave = j.position, e.Now()
	}
	m.updateSaveRefusal()
	m.resumeSaveWaiters(j.err)
}

// writeSnapshot writes the job's snapshot to a new, synced file. Whatever goes
// wrong, even before it is called, it reads the snapshot to its end.
func (m *Manager) writeSnapshot(j *job, path string, err error) error {
	// Syncing as it goes keeps the last sync from holding up the log's.
	const syncEveryBytes = 4 << 20
	var f File
	if err == nil {
		f, err = m.Disk.Create(path)
	}
	encoder := rdb.NewEncoder(j.aux, j.snapshot.Sizes())
	var batch keyspace.Batch
	var keys, synced int64
	for more := true; more; m.engine.Yield() {
		m.engine.Do(func() { more = j.snapshot.Next(&batch) })
		if err == nil && j.abandoned.Load() {
			err = errAbandoned
		}
		if err != nil {
			continue
		}
		batch.Pieces(func(p *keyspace.Piece) {
			if encoder.Add(p); p.First {
				keys++
			}
		})
		j.keys.Store(keys)
		encoded := encoder.Take(!more)
		_, err = f.WriteAt(encoded, j.bytes)
		if j.bytes += int64(len(encoded)); err == nil && (!more || j.bytes-synced >= syncEveryBytes) {
			synced, err = j.bytes, f.Sync()
		}
	}
	if f == nil {
		return err
	}
	if err = errors.Join(err, f.Close()); err != nil {
		_ = m.Disk.Remove(path) // If it stays, the next attempt writes over it.
	}
	return err
}

func (m *Manager) save(j *job) error {
	temp := tempPath(m.paths.snapshot)
	if err := m.writeSnapshot(j, temp, m.lockDir()); err != nil {
		return err
	}
	// A snapshot that was ahead of the AOF would leave the next start to ask which to load.
	err := m.syncLog()
	if err == nil {
		err = publish(m.Disk, temp, m.paths.snapshot)
	}
	if err != nil {
		_ = m.Disk.Remove(temp) // as above
	}
	return err
}
