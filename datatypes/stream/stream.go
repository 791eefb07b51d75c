// Package stream implements streams. It knows neither the protocol nor the keyspace.
//
// Entries are packed in the blocks of a chain. The last block is the one that
// grows. When it is full its contents move to a block of just their size, which
// an index finds by its last ID. Consumer groups keep their pending entries in
// indexes of the same kind, so the collector sees one pointer for many of them.
//
// Invariant: every block has a live entry, and no entry comes before a block's
// Tag, which is an offset, unless it is deleted.
package stream

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/chain"
	"github.com/redpoll/redpoll/internal/memory"
	"github.com/redpoll/redpoll/internal/pack"
)

// A Store is what all the streams of one server share.
type Store struct {
	heap    *memory.Heap
	buffer  []byte
	streams int
	goBytes int
	// novelties counts the things that only Redis 8.6 and later know: producers,
	// settings for them, and pending entries with no owner.
	novelties int
	tracking  map[*Stream]struct{} // the streams that have producers
}

// Census reports whether there are streams, and whether any is Novel.
func (st *Store) Census() (some, novel bool) { return st.streams > 0, st.novelties > 0 }

// GoBytes returns about how much of the Go heap the streams take.
func (st *Store) GoBytes() int { return st.goBytes }

const streamBytes = int(unsafe.Sizeof(Stream{}))

// Counters are what a stream remembers of entries that may be gone.
type Counters struct {
	LastID, MaxDeletedID ID
	Added                uint64
}

// A Stream is a log of entries, with the groups that read it.
type Stream struct {
	Counters
	store  *Store
	nodes  chain.Chain
	sealed *index[chain.ID] // every block but the last; nil until there is one
	length int
	// hint is an entry near the last one read, where the next search is likely to end.
	hint      position
	groups    *roster[Group]
	producers *producers
	retention Retention
}

type position struct {
	node chain.ID
	at   uint32
}

// New returns an empty stream.
func (st *Store) New(heap *memory.Heap) *Stream {
	st.heap = heap
	st.streams++
	st.goBytes += streamBytes
	return &Stream{store: st, nodes: chain.New(heap)}
}

// Count returns the number of entries. The stream may be nil.
func (s *Stream) Count() int {
	if s == nil {
		return 0
	}
	return s.length
}

// Nodes returns the chain, each node of which is a Block.
func (s *Stream) Nodes() *chain.Chain { return &s.nodes }

// Len returns the number of blocks, which is the length that files state.
func (s *Stream) Len() int {
	if s.sealed != nil {
		return s.sealed.count + min(s.length, 1)
	}
	return min(s.length, 1)
}

func (s *Stream) block(node chain.ID) Block { return s.nodes.Bytes(node) }

const maxBlockBytes = 1 << 30

// Limits say when a block is full. Zero is no limit.
type Limits struct{ Bytes, Entries int64 }

func totalBytes(items [][]byte) (size int) {
	for _, item := range items {
		size += len(item)
	}
	return size
}

// Fits reports whether an entry can have these fields and values.
func Fits(pairs [][]byte) bool { return totalBytes(pairs) <= maxBlockBytes }

// Add appends an entry that Fits, whose ID must be above LastID.
func (s *Stream) Add(id ID, pairs [][]byte, limits Limits) {
	if limits.Bytes == 0 || limits.Bytes > maxBlockBytes {
		limits.Bytes = maxBlockBytes
	}
	fits, shared := false, true
	if s.nodes.Last != 0 {
		b := s.block(s.nodes.Last)
		live, deleted := b.Counts()
		fits = int64(b.weight()+totalBytes(pairs)) < limits.Bytes && (limits.Entries == 0 || int64(live+deleted) < limits.Entries)
		shared = !fits || b.shares(pairs)
	}
	if !fits {
		s.StartBlock(id, pairs)
	}
	s.Put(id, pairs, shared, false)
	s.LastID = id
	s.Added++
}

// appendItems encodes every step-th item, and adds up their weights.
func appendItems(dst []byte, items [][]byte, first, step int) (_ []byte, weight int) {
	var item pack.Item
	for i := first; i < len(items); i += step {
		item.Encode(items[i])
		used := len(dst)
		dst = slices.Grow(dst, item.Size())[:used+item.Size()]
		item.Put(dst[used:])
		weight += itemWeight(items[i])
	}
	return dst, weight
}

func (st *Store) keep(buffer []byte) {
	const maxKeptBytes = 1 << 20
	if cap(buffer) > cap(st.buffer) && cap(buffer) <= maxKeptBytes {
		st.buffer = buffer[:0]
	}
}

// StartBlock begins a block whose shared names are those of pairs. With Put, it
// lets a loader keep the blocks that it reads. A live entry must follow.
func (s *Stream) StartBlock(base ID, pairs [][]byte) {
	header := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(s.store.buffer, base.Ms), base.Seq)
	header = binary.AppendUvarint(append(header, make([]byte, headerBytes-liveAt)...), uint64(len(pairs)/2))
	header, weight := appendItems(header, pairs, 0, 2)
	Block(header).add(weightAt, emptyWeight+intWeight(int64(len(pairs)/2))+weight+intWeight(0))
	Block(header).add(entriesAt, len(header))
	s.seal(len(header))
	tail := s.nodes.Last
	copy(s.nodes.Splice(tail, 0, s.nodes.Node(tail).Size(), len(header)), header)
	s.nodes.Node(tail).Tag = uint32(len(header))
	s.store.keep(header)
}

// seal ends the last block, and leaves a last node whose contents are of no use.
func (s *Stream) seal(capacity int) {
	const maxCopiedBytes = 16 << 10
	tail := s.nodes.Last
	if tail == 0 {
		s.nodes.Insert(0, capacity)
		return
	}
	full, b := tail, s.block(tail)
	if len(b) <= maxCopiedBytes {
		// The last node keeps its room, so it need not grow again.
		full = s.nodes.Insert(s.nodes.Node(tail).Prev, len(b))
		copy(s.nodes.Splice(full, 0, 0, len(b)), b)
		s.nodes.Node(full).Tag = s.nodes.Node(tail).Tag
		if s.hint.node == tail {
			s.hint.node = full
		}
	} else {
		s.nodes.Insert(tail, capacity)
	}
	if s.sealed == nil {
		s.sealed = &index[chain.ID]{}
	}
	s.sealed.insert(s.store.heap, b.lastID(), full)
}

// Put appends an entry to the last block, and leaves the Counters alone. If it is
// to have the block's shared names, those in pairs are not read.
func (s *Stream) Put(id ID, pairs [][]byte, shared, deleted bool) {
	tail := s.nodes.Last
	b := s.block(tail)
	base, seq := b.Base(), id.Seq
	if id.Ms == base.Ms {
		seq -= base.Seq
	}
	body := binary.AppendUvarint(binary.AppendUvarint(s.store.buffer, id.Ms-base.Ms), seq)
	var flags, weight int
	count := int64(len(pairs) / 2)
	if shared {
		body, weight = appendItems(body, pairs, 1, 2)
		flags, weight = flagShared, weight+intWeight(count+3)
	} else {
		body, weight = appendItems(binary.AppendUvarint(body, uint64(count)), pairs, 0, 1)
		weight += intWeight(count) + intWeight(2*count+4)
	}
	weight += intWeight(0) + intWeight(int64(id.Ms-base.Ms)) + intWeight(int64(id.Seq-base.Seq))
	counter := deletedAt
	if deleted {
		flags |= flagDeleted
	} else {
		counter = liveAt
		s.length++
	}
	head := len(body)<<flagBits | flags
	size := varintBytes(head) + len(body)
	room := s.nodes.Splice(tail, len(b), 0, size+varintBytes(size))
	copy(room[binary.PutUvarint(room, uint64(head)):], body)
	binary.PutUvarint(room[size:], uint64(size))
	slices.Reverse(room[size:])
	b = s.block(tail)
	b.add(counter, 1)
	b.add(weightAt, weight)
	s.store.keep(body)
}

// Rewind sets LastID, which must not be below a live entry. Deleted entries above
// it are dropped, so that those to come are in order.
func (s *Stream) Rewind(last ID) {
	s.LastID, s.hint = last, position{}
	for tail := s.nodes.Last; tail != 0 && last.Less(s.block(tail).lastID()); {
		b := s.block(tail)
		at := b.before(len(b))
		s.nodes.Splice(tail, at, len(b)-at, 0)
		s.block(tail).add(deletedAt, -1)
	}
}

// Novel reports whether the stream has state that only Redis 8.6 and later know.
func (s *Stream) Novel() bool {
	for g := range s.EachGroup {
		if g.unowned > 0 {
			return true
		}
	}
	return s.retention.unusual() || s.producers != nil && s.producers.count > 0
}

// Size returns the bytes that the stream occupies.
func (s *Stream) Size() int {
	size := streamBytes + s.nodes.Size()
	if s.sealed != nil {
		size += s.sealed.size()
	}
	if s.groups != nil {
		for g := range s.groups.all {
			size += g.size()
		}
	}
	if s.producers != nil {
		size += s.producers.bytes
	}
	return size
}

// Clone returns a copy.
func (s *Stream) Clone() datatypes.Large {
	clone := s.store.New(s.store.heap)
	clone.length = s.length
	for node := s.nodes.First; node != 0; node = s.nodes.Node(node).Next {
		b := s.block(node)
		copied := clone.nodes.Insert(clone.nodes.Last, len(b))
		copy(clone.nodes.Splice(copied, 0, 0, len(b)), b)
		if clone.nodes.Node(copied).Tag = s.nodes.Node(node).Tag; node == s.nodes.Last {
			break
		}
		if clone.sealed == nil {
			clone.sealed = &index[chain.ID]{}
		}
		clone.sealed.insert(s.store.heap, b.lastID(), copied)
	}
	_ = clone.Adopt(ReadTrailer(s.AppendTrailer(nil))) // A stream's own ledger is sound.
	return clone
}

// Defragment is like table.Table.Defragment.
func (s *Stream) Defragment(step int) (more bool) {
	more = s.nodes.Defragment(step)
	if s.sealed != nil {
		more = s.sealed.defragment(s.store.heap, step) || more
	}
	if s.groups != nil {
		more = s.defragmentGroups(step) || more
	}
	return more
}

// Release frees a bounded part of the stream, and reports whether any is left.
func (s *Stream) Release() (more bool) {
	if s.store == nil {
		return false
	}
	s.Retain(Retention{})
	if s.nodes.Release() || s.sealed != nil && s.sealed.release(s.store.heap) || s.releaseGroups() {
		return true
	}
	s.store.streams--
	s.store.goBytes -= streamBytes
	s.store = nil
	return false
}
