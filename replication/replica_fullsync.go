package replication

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/rdb"
	"github.com/redpoll/redpoll/persistence"
)

// fullSync replaces the data with the master's snapshot, once that is whole on disk and known to load.
func (s *session) fullSync(ctx context.Context, id string, offset int64) (err error) {
	n := s.node
	var verify, keepOld, guard, newID bool
	if err := s.update(ctx, func() {
		n.endFailover()
		s.state, s.received.done, s.received.total = linkSyncing, 0, -1
		verify, newID = n.holdsData(), id != n.id
		keepOld, guard = verify && n.ownWrites, s.onGuard() && s.history == "" && newID
	}); err != nil {
		return err
	}
	file, err := n.store.TempFile()
	if err != nil {
		return refusal{err}
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	size, err := s.receive(file)
	if err != nil {
		return fmt.Errorf("receive the master's snapshot: %w", err)
	}
	defer s.every(time.Second, func() error { return s.write([]byte("\n")) })()

	if verify {
		info, err := persistence.Verify(ctx, io.NewSectionReader(file, 0, size), n.engine.Config().Databases)
		if err != nil {
			return refusal{fmt.Errorf("cannot use the master's snapshot: %w", err)}
		}
		// Redis gives no history, but one that restarted with nothing has a new id and no keys.
		if guard && info.Keys == 0 {
			return cmp.Or(s.update(ctx, func() {
				n.refusedEmpty = true
				n.store.KeepMark()
			}), errCameBackEmpty)
		}
	}
	err = n.store.Replace(ctx, io.NewSectionReader(file, 0, size), persistence.Replacement{
		KeepOld: keepOld,
		Emptied: n.disownStream,
		Loaded: func(info rdb.Info) {
			db, _ := strconv.Atoi(info.Field(auxStreamDB))
			// This server's own replicas go by its history, so under Redis that changes only with an empty start.
			if newID && info.Keys == 0 {
				n.history = engine.NewID()
			}
			n.id, n.history, n.ownWrites, n.refusedEmpty = id, cmp.Or(s.history, n.history), false, false
			n.streamDB = min(max(db, 0), n.engine.Keyspace.Databases()-1)
			n.startStream(offset)
			n.engine.Logger.Info("loaded the master's snapshot", "keys", info.Keys, "bytes", size, "offset", offset)
		},
	})
	if err != nil {
		return refusal{fmt.Errorf("cannot use the master's snapshot: %w", err)}
	}
	return nil
}

// receive copies the snapshot to a file. It comes after its length, or between two copies of a mark.
func (s *session) receive(file persistence.File) (size int64, err error) {
	const markBytes = 40
	header, err := s.line()
	if err != nil {
		return 0, err
	}
	mark, marked := strings.CutPrefix(header, "$EOF:")
	total, err := strconv.ParseInt(strings.TrimPrefix(header, "$"), 10, 64)
	if marked && len(mark) == markBytes {
		total = -1
	} else if err != nil || total < 0 || header[0] != '$' {
		return 0, fmt.Errorf("it began with %.200q", header)
	}
	var in io.Reader = s.in
	if !marked {
		in = io.LimitReader(in, total)
	}
	var tail []byte
	for buffer := make([]byte, pumpBytes); size != total; {
		n, err := in.Read(buffer)
		if err != nil {
			return 0, err
		}
		if _, err := file.WriteAt(buffer[:n], size); err != nil {
			return 0, refusal{err}
		}
		size += int64(n)
		e := s.node.engine
		e.Do(func() { s.received.done, s.received.total, s.heard = size, total, e.Now() })
		// Nothing follows the mark until the replica has acknowledged.
		tail = append(tail[max(len(tail)-markBytes, 0):], buffer[max(n-markBytes, 0):n]...)
		if marked && bytes.HasSuffix(tail, []byte(mark)) {
			return size - markBytes, nil
		}
	}
	return size, nil
}
