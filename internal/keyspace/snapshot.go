package keyspace

import (
	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/chain"
	"github.com/redpoll/redpoll/internal/memory"
	"github.com/redpoll/redpoll/internal/table"
)

// A Snapshot reads all the data as it stood at one moment, while commands go on
// changing it, and with no fork.
//
// Every record carries a stamp, one bit. Starting a snapshot flips the value that
// means "seen", so all records become unseen at once. A record is stamped when the
// walk takes it, when it is created, and when a write is about to change it, in
// which case its old value is taken first. The walk passes over stamped ones.
//
// A short value is taken by copy. A long one is only held, and copied a piece at a time.
type Snapshot struct {
	ks *Keyspace
	// dbs holds each database as of the start, so a flush or a swap changes nothing here.
	dbs     []*contents
	outline Outline
	db      int
	cursor  uint64

	taken Batch       // short values that writes have handed over
	long  []longValue // of which the first may be partly read
	// pinned holds the blocks of long strings, and whether their keys have let go of them.
	pinned map[memory.Ref]bool
}

// An Outline is what is known of a snapshot before its keys are read.
type Outline struct {
	Sizes       []Size // by database
	Libraries   []string
	Streams     StreamFeatures
	TimedHashes int
}

// A Size is how many keys a database has, and how many of them have a deadline.
type Size struct{ Keys, Deadlines int }

type longValue struct {
	head    Batch // until it is read
	kind    Kind
	nodes   *chain.Frozen
	block   memory.Ref
	rest    []byte // of the block
	trailer []byte
}

const (
	// maxCopiedBytes is the longest string that is taken by copy. Longer blocks never relocate.
	maxCopiedBytes = memory.MaxRelocatedBytes
	batchBytes     = 96 << 10
)

// HasNovelStreams reports whether an Outline would now have Streams.Novel.
func (ks *Keyspace) HasNovelStreams() bool { return ks.streamFeatures().Novel }

func (ks *Keyspace) outline() Outline {
	o := Outline{Libraries: ks.Libraries.Sources(), Streams: ks.streamFeatures(), TimedHashes: ks.TimedHashes()}
	for i := range ks.dbs {
		o.Sizes = append(o.Sizes, Size{ks.dbs[i].Len(), ks.dbs[i].deadlines})
	}
	return o
}

// StartSnapshot starts the only snapshot, between commands. It must be read to its end.
func (ks *Keyspace) StartSnapshot() *Snapshot {
	s := &Snapshot{ks: ks, pinned: map[memory.Ref]bool{}, outline: ks.outline()}
	for i := range ks.dbs {
		c := ks.dbs[i].contents
		c.snapshotDB, c.inSnapshot = i, true
		s.dbs = append(s.dbs, c)
	}
	ks.snapshot, ks.stamp = s, ks.stamp^flagStamp
	return s
}

// Outline needs no lock.
func (s *Snapshot) Outline() Outline { return s.outline }

// Next refills a batch, with a fraction of a millisecond's work. It reports
// whether more follows; if not, the snapshot has ended.
func (s *Snapshot) Next(b *Batch) (more bool) {
	*b = (*b)[:0]
	// Nothing may come between the pieces of a long value.
	if len(s.long) == 0 || s.long[0].head != nil {
		*b, s.taken = s.taken, *b
	}
	const maxSteps = 256
	for steps, limit := 0, len(*b)+batchBytes; steps < maxSteps && len(*b) < limit; steps++ {
		switch {
		case len(s.long) > 0:
			s.readLong(b)
		case s.db < len(s.dbs):
			s.walk(b)
			steps += 7
		case len(s.taken) > 0:
			return true
		default:
			s.ks.snapshot = nil
			return false
		}
	}
	return true
}

func (s *Snapshot) walk(b *Batch) {
	var buffer [80]table.Slot
	c := s.dbs[s.db]
	slots, cursor := s.ks.scanSlots(c, s.cursor, 64, buffer[:0])
	for i, slot := range slots {
		// Values that are large for a batch must not add up to a pause.
		if i > 0 && len(*b) > 2*batchBytes && slot.Hash() != slots[i-1].Hash() {
			cursor = uint64(slot.Hash())
			break
		}
		s.take(b, s.db, s.ks.heap.At(memory.Ref(slot.Name())))
	}
	if s.cursor = cursor; cursor == 0 {
		s.db++
		if c.inSnapshot = false; c.flushed {
			s.ks.discard(&flushed{s.ks, c})
		}
	}
}

// take adds a record's value to the snapshot, unless it is stamped.
func (s *Snapshot) take(b *Batch, db int, r record) {
	ks := s.ks
	if r[0]&flagStamp == ks.stamp {
		return
	}
	r[0] ^= flagStamp
	start, end := r.keyBounds()
	value, long := r[end:][:r.payloadSize()], longValue{kind: r.kind()}
	if r.has(flagExternal) {
		var size int
		long.block, size = external(value)
		value = ks.heap.Bytes(long.block, size)
	}
	length := len(value)
	switch {
	case r.has(flagLarge):
		large := ks.larges.get(value)
		long.nodes, length = large.Nodes().Freeze(), large.Len()
		if trailed, ok := large.(datatypes.Trailed); ok {
			long.trailer = trailed.AppendTrailer(nil)
		}
	case length > maxCopiedBytes && long.kind == String:
		long.rest, s.pinned[long.block] = value, false
	default:
		b.end(b.begin(formWhole, long.kind, db, r[start:end], r.deadline()), length)
		*b = append(*b, value...)
		return
	}
	long.head.begin(formHead, long.kind, db, r[start:end], r.deadline())
	long.head.describe(length, ks.nextFieldDeadline(r))
	s.long = append(s.long, long)
}

func (s *Snapshot) readLong(b *Batch) {
	var more bool
	v := &s.long[0]
	*b, v.head = append(*b, v.head...), nil
	start := b.begin(formMore, v.kind, 0, nil, 0)
	if v.nodes != nil {
		*b, more = v.nodes.Next(*b)
	} else {
		size := min(len(v.rest), batchBytes)
		*b, v.rest = append(*b, v.rest[:size]...), v.rest[size:]
		if more = len(v.rest) > 0; !more {
			if s.pinned[v.block] {
				s.ks.heap.Free(v.block)
			}
			delete(s.pinned, v.block)
		}
	}
	if b.end(start, len(*b)-start-pieceHeaderBytes); more {
		return
	}
	if v.trailer != nil {
		b.end(b.begin(formTrailer, v.kind, 0, nil, 0), len(v.trailer))
		*b = append(*b, v.trailer...)
	}
	s.long[0], s.long = longValue{}, s.long[1:]
}

// preserve precedes any change to a key that exists.
func (e *Entry) preserve() {
	if s := e.db.ks.snapshot; s != nil && !e.draft {
		s.take(&s.taken, e.db.snapshotDB, e.record)
	}
}

// isPinned reports whether a string's block must not be written.
func (ks *Keyspace) isPinned(block memory.Ref) (pinned bool) {
	if ks.snapshot != nil {
		_, pinned = ks.snapshot.pinned[block]
	}
	return pinned
}

// freeBlock frees the block of an external value, or leaves that to the snapshot.
func (ks *Keyspace) freeBlock(block memory.Ref) {
	if ks.isPinned(block) {
		ks.snapshot.pinned[block] = true
	} else {
		ks.heap.Free(block)
	}
}
