package persistence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/rdb"
)

// This file is the files' part in a full sync: Export on the master, and Verify and Replace on the replica.

// TempFile returns a file that has no name, and so cannot be left behind. It needs no lock.
func (m *Manager) TempFile() (File, error) {
	disk, dir := m.Disk, m.engine.Config().Dir
	if disk == nil {
		disk, dir = OS{}, os.TempDir()
	}
	path := filepath.Join(dir, tempPrefix+engine.NewID())
	f, err := disk.Create(path)
	if err != nil {
		return nil, err
	}
	if err := disk.Remove(path); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// Export writes a snapshot to a TempFile. begin is called at its instant, with the
// lock held, and may add to its header. It takes the lock.
func (m *Manager) Export(ctx context.Context, dialect rdb.Dialect, begin func() []rdb.Aux) (File, int64, error) {
	f, err := m.TempFile()
	if err != nil {
		return nil, 0, err
	}
	j := &job{kind: jobExport, begin: begin, dialect: dialect, work: func(j *job) error { return m.encodeSnapshot(j, f, nil) }}
	if err := m.run(ctx, j); err != nil {
		return nil, 0, errors.Join(err, f.Close())
	}
	return f, j.bytes, nil
}

// Verify returns an error if a snapshot would not load. It holds the start of one value at a time.
func Verify(ctx context.Context, r *io.SectionReader, databases int) (rdb.Info, error) {
	ks := keyspace.New(databases, nil)
	defer ks.Close()
	ks.SetLoading(true)
	info, err := rdb.Load(readerFunc(func(p []byte) (int, error) {
		flushAll(ks, (*keyspace.DB).Flush)
		n, err := r.Read(p)
		return n, cmp.Or(ctx.Err(), err)
	}), r.Size(), ks, rdb.Options{KeysOnly: true, MostElements: 4096})
	if err == nil && len(info.Unsupported) > 0 {
		err = fmt.Errorf("it holds %s, which is not supported", info.Unsupported[0])
	}
	return info, err
}

// A Replacement says how to replace the data. Its functions are called with the lock held.
type Replacement struct {
	// KeepOld has the old data saved first, in place of the last that was.
	KeepOld bool
	// Emptied follows the end of the old data, and Loaded the arrival of all the new.
	Emptied func()
	Loaded  func(rdb.Info)
}

// discardedName is the file in which a former master's data is kept.
const discardedName = "discarded.rdb"

// Replace loads a snapshot in place of the data, while clients are answered
// LOADING. The files keep the old data until they have all the new. It takes the lock.
func (m *Manager) Replace(ctx context.Context, r *io.SectionReader, how Replacement) error {
	e := m.engine
	if how.KeepOld && m.Disk != nil {
		path := e.Config().Path(discardedName)
		if err := m.run(ctx, &job{kind: jobDiscard, work: func(j *job) error { return m.saveAs(j, path) }}); err != nil {
			return fmt.Errorf("keep this server's own data in %s: %w", path, err)
		}
		e.Logger.Warn("the master's data replaces this server's own, which is kept", "file", path)
	}
	if err := m.whenIdle(ctx, true, func() {
		if m.log != nil {
			m.log.close()
		}
		e.SetLoading(true)
		flushAll(e.Keyspace, e.Flush)
		m.loading = loadProgress{started: e.Now(), total: r.Size()}
		how.Emptied()
	}); err != nil {
		return err
	}
	info, err := m.loadSnapshot(m.watch(ctx, r), r.Size(), 0)
	e.Do(func() {
		if err == nil {
			how.Loaded(info)
		} else {
			flushAll(e.Keyspace, e.Flush)
		}
	})
	// If this fails, the schedule tries again.
	if err == nil && e.Config().AppendOnly {
		_ = m.runJob(ctx, jobRewrite)
	}
	e.Do(func() {
		// A server that is stopping must not save the nothing that it is left with.
		if e.SetLoading(m.stopping && err != nil); err == nil {
			m.KeepMark()
		}
	})
	return err
}
