package keyspace

import (
	"github.com/redpoll/redpoll/internal/memory"
	"github.com/redpoll/redpoll/internal/table"
)

// A releaser frees its memory a little at a time.
type releaser interface{ Release() (more bool) }

// freeValue frees whatever a record's payload refers to.
func (ks *Keyspace) freeValue(r record) {
	switch {
	case r.has(flagExternal):
		block, _ := external(r.payload())
		ks.freeBlock(block)
	case r.has(flagLarge):
		ks.discard(ks.larges.remove(r.payload()))
	}
}

// discard frees something small at once, and leaves the rest for Tidy.
func (ks *Keyspace) discard(r releaser) {
	const stepsAtOnce = 4
	for range stepsAtOnce {
		if !r.Release() {
			return
		}
	}
	ks.garbage = append(ks.garbage, r)
}

// Garbage returns how many deleted values and databases still hold memory.
func (ks *Keyspace) Garbage() int { return len(ks.garbage) }

// Tidy does a small step of freeing memory, and reports whether there was any to do.
func (ks *Keyspace) Tidy() bool {
	if len(ks.garbage) == 0 {
		return ks.heap.Trim() || !ks.loading && (ks.defragment() || ks.dropEmptyIndex())
	}
	if !ks.garbage[0].Release() {
		ks.garbage[0], ks.garbage = nil, ks.garbage[1:]
		ks.Stats.FreedLater++
	}
	return true
}

// dropEmptyIndex frees the index of one database that has no keys left. Deleting
// the last key does not, or a queue that keeps running dry would rebuild it each time.
func (ks *Keyspace) dropEmptyIndex() (found bool) {
	for i := range ks.dbs {
		if db := &ks.dbs[i]; db.Len() == 0 && db.index.Size() > 0 {
			db.detach()
			return true
		}
	}
	return false
}

func (db *DB) detach() {
	db.ks.epoch++
	if db.flushed = true; !db.inSnapshot {
		db.ks.discard(&flushed{db.ks, db.contents})
	}
	db.contents = db.ks.newContents()
}

// flushed is a database that was emptied.
type flushed struct {
	ks *Keyspace
	*contents
}

func (f *flushed) Release() bool {
	return f.index.Release(func(slots []table.Slot) {
		for _, slot := range slots {
			f.ks.prefetchRecord(slot)
		}
		for _, slot := range slots {
			ref := memory.Ref(slot.Name())
			f.ks.freeValue(f.ks.heap.At(ref))
			f.ks.heap.Free(ref)
		}
	})
}
