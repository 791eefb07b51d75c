package persistence

import (
	"errors"
	"time"

	"github.com/redpoll/redpoll/internal/config"
)

// A logWriter puts blocks in the current increment, and syncs them. It belongs to
// the log's goroutine, and knows nothing of the engine or its lock.
type logWriter struct {
	current  *increment      // nil until a block has opened the first
	syncing  chan syncResult // of a sync that runs beside the writes, or nil
	lastSync time.Time
	spare    []byte // a written block's buffer, for the next queue
	broken   error  // a fatal one, after which nothing may be written or synced

	synced          int64 // a position
	unreportedBytes int64
}

type syncResult struct {
	size, position int64
	err            error
}

// commit writes blocks and syncs as the policy asks. It returns those that are left.
func (w *logWriter) commit(todo []block, policy string) ([]block, error) {
	for i, b := range todo {
		if err := w.write(b); err != nil {
			for j := i; j < len(todo); j++ {
				if todo[j].then != nil {
					todo[j].then(err)
					todo[j].then = nil
				}
			}
			return todo[i:], err
		}
		if b.then != nil {
			if b.then(nil); w.broken != nil {
				return nil, w.broken
			}
		}
		todo[i] = block{}
	}
	return todo[:0], w.syncIfDue(policy)
}

func (w *logWriter) write(b block) error {
	if w.current == nil {
		return nil // Its first file could not be made, and it is about to be closed.
	}
	if len(b.effects) == 0 && b.position == w.current.position && b.mark == w.current.mark {
		w.recycle(b.effects)
		return nil
	}
	size := w.current.size
	buffer, err := w.current.append(b.effects, b.position, b.mark)
	w.unreportedBytes += w.current.size - size
	w.recycle(buffer)
	return err
}

// recycle keeps a buffer for the next queue: a large one only while the writes go on filling it.
func (w *logWriter) recycle(buffer []byte) {
	const smallBytes, leastShare = 4 << 20, 16
	if size := cap(buffer); size <= smallBytes || size <= 2*maxQueuedBytes && len(buffer) >= size/leastShare {
		w.spare = buffer
	}
}

func (w *logWriter) syncIfDue(policy string) error {
	// Under steady writes the log never gets back to its select, which would otherwise see to this.
	if len(w.syncing) > 0 {
		if err := w.endSync(<-w.syncing); err != nil {
			return err
		}
	}
	switch inc := w.current; {
	case inc == nil || inc.position == w.synced && inc.unvouched <= inc.synced:
	case policy == config.FsyncAlways:
		return w.syncNow()
	case policy == config.FsyncEverySecond && w.syncing == nil && time.Since(w.lastSync) >= time.Second:
		result, done := syncResult{size: inc.size, position: inc.position}, make(chan syncResult, 1)
		w.syncing, w.lastSync = done, time.Now()
		go func() {
			result.err = inc.file.Sync()
			done <- result
		}()
	}
	return nil
}

func (w *logWriter) endSync(result syncResult) error {
	if w.syncing = nil; result.err != nil {
		return syncError{result.err}
	}
	w.current.synced, w.synced = result.size, result.position
	return nil
}

func (w *logWriter) syncNow() error {
	if w.syncing != nil {
		if err := w.endSync(<-w.syncing); err != nil {
			return err
		}
	}
	if err := w.current.sync(); err != nil {
		return err
	}
	w.synced, w.lastSync = w.current.position, time.Now()
	return nil
}

// vouchIfQuiet adds a seal once writes have paused, since none is coming to vouch for the last.
func (w *logWriter) vouchIfQuiet() error {
	if w.current == nil || time.Since(w.lastSync) <= logTick {
		return nil
	}
	return w.current.vouch()
}

// switchTo goes on in another increment. The present one, if any, is finished.
func (w *logWriter) switchTo(inc *increment) {
	if w.current != nil {
		_ = w.current.file.Close() // It is synced, so nothing can be lost.
	}
	w.current = inc
}

// close closes the file, which it first finishes unless there is an error already.
func (w *logWriter) close(err error) error {
	if err == nil {
		err = w.syncNow()
	} else if w.syncing != nil {
		<-w.syncing
	}
	if err == nil {
		err = w.current.finish()
	}
	return errors.Join(err, w.current.file.Close())
}
