package persistence

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"time"

	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/rdb"
)

type loadProgress struct {
	started           time.Time
	done, total       int64
	keys, expiredKeys int64
}

// A contents says what to do with the two things that a file may hold.
type contents struct {
	snapshot func(r io.Reader, size int64) (rdb.Info, error)
	commands func(r *commandReader) error
	// watch may wrap the reader of a file.
	watch func(io.Reader) io.Reader
}

// read reads a source's files in order. A torn end of the last is no error: it is
// returned, and what precedes it has been read.
func (s *source) read(disk Disk, c contents) (torn *Damage, err error) {
	for _, f := range s.files {
		if torn != nil {
			torn.Torn, torn.Cause = false, torn.Cause+", yet other parts follow"
			return nil, torn
		}
		err = withFile(disk, f.path, func(r *io.SectionReader) error { return f.read(r, s.isLog, c) })
		if damage := (*Damage)(nil); errors.As(err, &damage) && damage.Torn {
			torn = damage
		} else if err != nil {
			return nil, err
		}
	}
	return torn, nil
}

func (f *dataFile) read(r *io.SectionReader, isLog bool, c contents) error {
	start, end, damage := int64(0), r.Size(), f.seals.damage
	if f.hasSnapshot {
		info, err := c.snapshot(c.watch(r), end)
		if start = info.Size; err != nil || !isLog {
			return asDamage(f.path, err)
		}
	}
	if damage != nil && !damage.Torn {
		return damage
	} else if damage != nil {
		end = damage.Offset
	}
	err := c.commands(&commandReader{path: f.path, in: c.watch(io.NewSectionReader(r, start, end-start)), offset: start, size: end})
	if err == nil && damage != nil {
		return damage
	}
	return err
}

// readerFunc lets a function stand as a reader.
type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// load adds a source's data to the keyspace.
func (m *Manager) load(ctx context.Context, s *source) (torn *Damage, err error) {
	e := m.engine
	defer e.InBackground()()
	e.Do(func() { m.loading = loadProgress{started: e.Now(), total: s.size()} })
	// Commands that follow, from a log or a master, may depend on keys that have expired since.
	skipBefore := m.began
	if s.isLog || s.mark != "" {
		skipBefore = 0
	}
	torn, err = s.read(m.Disk, contents{
		snapshot: func(r io.Reader, size int64) (rdb.Info, error) { return m.loadSnapshot(r, size, skipBefore) },
		commands: m.replay,
		watch:    func(r io.Reader) io.Reader { return m.watch(ctx, r) },
	})
	return torn, cmp.Or(ctx.Err(), err)
}

// watch reports the progress of a reader, and fails it once ctx has ended.
func (m *Manager) watch(ctx context.Context, r io.Reader) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		n, err := r.Read(p)
		var now loadProgress
		m.engine.Do(func() {
			m.loading.done = min(m.loading.done+int64(n), m.loading.total)
			now = m.loading
		})
		if m.Progress != nil {
			m.Progress(now.done, now.total)
		}
		runtime.Gosched() // so that clients are told LOADING, even on one core
		return n, cmp.Or(ctx.Err(), err)
	})
}

func (m *Manager) loadSnapshot(r io.Reader, size, skipBefore int64) (info rdb.Info, err error) {
	e := m.engine
	e.Do(func() {
		info, err = rdb.Load(readerFunc(func(p []byte) (n int, err error) {
			e.Unlocked(func() { n, err = r.Read(p) })
			return n, err
		}), size, e.Keyspace, rdb.Options{SkipExpiredBefore: skipBefore})
		m.loading.keys, m.loading.expiredKeys = int64(info.Keys), int64(info.Expired)
	})
	return info, err
}

// replay runs the commands of one file.
func (m *Manager) replay(r *commandReader) error {
	replayer := m.engine.NewReplayer(0)
	defer replayer.Close()
	return r.readAll(replayer)
}

// flushAll empties the databases and frees their memory at once.
func flushAll(ks *keyspace.Keyspace, flush func(*keyspace.DB)) {
	for i := range ks.Databases() {
		flush(ks.DB(i))
	}
	ks.Libraries.Clear()
	for ks.Garbage() > 0 {
		ks.Tidy()
	}
}
