package persistence

import (
	"bytes"
	"context"
	"fmt"

	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/rdb"
)

// Reload saves a snapshot if there is a disk, and then encodes and decodes all the data
// under one hold of the lock, so that no write can fall between. It calls done, with the lock held, at the end.
func (m *Manager) Reload(done func(error)) {
	m.running.Go(func() {
		var err error
		if m.Disk != nil {
			err = m.runJob(context.Background(), jobSave)
		}
		_ = m.whenIdle(context.Background(), false, func() { // Only its context could fail it.
			if err == nil && !m.engine.Loading() {
				m.roundTrip()
			}
			done(err)
		})
	})
}

func (m *Manager) roundTrip() {
	ks := m.engine.Keyspace
	snapshot := ks.StartSnapshot()
	encoder := rdb.NewEncoder(nil, snapshot.Outline(), rdb.Redis)
	var batch keyspace.Batch
	for more := true; more; batch.Pieces(encoder.Add) {
		more = snapshot.Next(&batch)
	}
	file := encoder.Take(true)
	ks.SetLoading(true)
	defer ks.SetLoading(false)
	flushAll(ks, (*keyspace.DB).Clear)
	// Going on with part of the data would let it replace the files.
	if _, err := rdb.Load(bytes.NewReader(file), int64(len(file)), ks, rdb.Options{}); err != nil {
		panic(fmt.Errorf("load the snapshot that was just made: %w", err))
	}
}
