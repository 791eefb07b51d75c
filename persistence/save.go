package persistence

import (
	"errors"

	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/rdb"
)

// encodeSnapshot writes the job's snapshot to a file. Whatever goes wrong, even
// before it is called, it reads the snapshot to its end.
func (m *Manager) encodeSnapshot(j *job, f File, err error) error {
	// Syncing as it goes keeps the last sync from holding up the log's.
	const syncEveryBytes = 1 << 20
	encoder := rdb.NewEncoder(j.aux, j.snapshot.Outline(), j.dialect)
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
		switch j.bytes += int64(len(encoded)); {
		case err != nil || j.kind == jobExport:
		case !more:
			err = f.Sync()
		case j.bytes-synced >= syncEveryBytes:
			synced = j.bytes
			f.StartSync()
		}
	}
	return err
}

// writeSnapshot is encodeSnapshot for a new file, which it leaves synced or else removes.
func (m *Manager) writeSnapshot(j *job, path string, err error) error {
	var f File
	if err == nil {
		f, err = m.Disk.Create(path)
	}
	if err = m.encodeSnapshot(j, f, err); f == nil {
		return err
	}
	if err = errors.Join(err, f.Close()); err != nil {
		_ = m.Disk.Remove(path) // If it stays, the next attempt writes over it.
	}
	return err
}

func (m *Manager) saveAs(j *job, path string) error {
	temp := tempPath(path)
	if err := m.writeSnapshot(j, temp, m.lockDir()); err != nil {
		return err
	}
	// A snapshot that was ahead of the AOF would leave the next start to ask which to load.
	err := m.syncLog()
	if err == nil {
		err = publish(m.Disk, temp, path)
	}
	if err != nil {
		_ = m.Disk.Remove(temp) // as above
	}
	return err
}
