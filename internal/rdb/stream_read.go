package rdb

import (
	"bytes"
	"math"
	"slices"

	"github.com/redpoll/redpoll/datatypes/stream"
	"github.com/redpoll/redpoll/internal/numeric"
	"github.com/redpoll/redpoll/internal/pack"
)

// A streamDecoder reads one stream.
type streamDecoder struct {
	*decoder
	valueType byte
	stream    *stream.Stream
	ledger    stream.Ledger
	top       stream.ID // of the last live entry
	firstLive stream.ID // of the node
	lastPut   stream.ID

	// The items of the node that is being read, and those not yet taken.
	items, rest  [][]byte
	damaged      bool
	names, pairs [][]byte
	scratch      pack.Scratch
}

// readStream reads into d.draft.
func (d *decoder) readStream(valueType byte) {
	r := streamDecoder{decoder: d, valueType: valueType, stream: d.draft.NewStream()}
	for range d.each {
		r.readNode()
	}
	r.readCounters()
	for range d.each {
		r.ledger.Groups = append(r.ledger.Groups, r.readGroup())
	}
	if valueType >= typeStream4 {
		r.readProducers()
	} else {
		r.readAux()
	}
	if d.err == nil {
		if err := r.stream.Adopt(&r.ledger); err != nil {
			d.fail(err.Error())
		}
	}
}

func (r *streamDecoder) id() stream.ID { return stream.ID{Ms: r.number(), Seq: r.number()} }

func idOf(raw []byte) stream.ID {
	return stream.ID{Ms: bigEndian(raw[:len(raw)/2]), Seq: bigEndian(raw[len(raw)/2:])}
}

func (r *streamDecoder) readNode() {
	start, raw := r.offset(), r.text()
	if len(raw) != streamIDBytes {
		r.failAt(start, "a stream's node has no id")
	}
	base := idOf(raw)
	r.items = r.items[:0]
	r.scratch.Reset()
	r.unpack(listpack, func(item []byte) {
		if len(item) <= len(r.walker.digits) { // It may lie in those digits.
			item = r.scratch.Copy(item)
		}
		r.items = append(r.items, item)
	})
	// The entries are checked before any is kept, so that no block is left without a live one.
	if live := r.readEntries(base, false); r.damaged {
		r.failAt(start, "a stream's node is damaged")
	} else if live > 0 && r.err == nil && r.keeps() {
		r.readEntries(base, true)
	}
}

func (r *streamDecoder) takeItems(n int64) (items [][]byte) {
	if n < 0 || n > int64(len(r.rest)) {
		r.rest, r.damaged = nil, true
		return nil
	}
	items, r.rest = r.rest[:n], r.rest[n:]
	return items
}

func (r *streamDecoder) takeInt() (n int64) {
	ok := false
	if items := r.takeItems(1); len(items) > 0 {
		n, ok = numeric.ParseInt(items[0])
	}
	r.damaged = r.damaged || !ok
	return n
}

// readEntries goes through the node's items, to check them or else to keep them.
func (r *streamDecoder) readEntries(base stream.ID, keep bool) (live int64) {
	r.rest = r.items
	statedLive, statedDeleted := r.takeInt(), r.takeInt()
	r.names = r.takeItems(r.takeInt())
	r.damaged = r.takeInt() != 0 || r.damaged
	var deleted int64
	for started := false; len(r.rest) > 0 && !r.damaged; {
		id, flags := r.readEntry(base)
		if flags&entryDeleted != 0 {
			deleted++
		} else if live++; !keep {
			if r.damaged, r.top = r.damaged || !r.top.Less(id), id; live == 1 {
				r.firstLive = id
			}
		}
		if keep {
			started = r.put(id, flags, started)
		}
	}
	if !keep {
		r.ledger.Count += int(live)
	}
	r.damaged = r.damaged || live != statedLive || deleted != statedDeleted
	return live
}

// readEntry leaves the entry's fields in pairs.
func (r *streamDecoder) readEntry(base stream.ID) (id stream.ID, flags int64) {
	before := len(r.rest)
	flags, id = r.takeInt(), stream.ID{Ms: base.Ms + uint64(r.takeInt()), Seq: base.Seq + uint64(r.takeInt())}
	if r.pairs = r.pairs[:0]; flags&entryShared != 0 {
		for i, value := range r.takeItems(int64(len(r.names))) {
			r.pairs = append(r.pairs, r.names[i], value)
		}
	} else {
		r.pairs = append(r.pairs, r.takeItems(2*max(min(r.takeInt(), math.MaxInt32), -1))...)
	}
	used := int64(before - len(r.rest))
	r.damaged = r.takeInt() != used || r.damaged
	return id, flags
}

// put keeps an entry, and reports whether the node's block has been started.
// XSETID can leave a node with deleted entries that are out of order, and those are dropped.
func (r *streamDecoder) put(id stream.ID, flags int64, started bool) bool {
	deleted := flags&entryDeleted != 0
	if deleted && (!r.lastPut.Less(id) || !started && !id.Less(r.firstLive)) {
		return started
	}
	if !r.lastPut.Less(id) {
		previous, _ := id.Previous()
		r.stream.Rewind(previous)
	}
	if !started {
		header := make([][]byte, 2*len(r.names))
		for i, name := range r.names {
			header[2*i] = name
		}
		r.stream.StartBlock(id, header)
	}
	r.stream.Put(id, r.pairs, flags&entryShared != 0, deleted)
	r.lastPut = id
	return true
}

func (r *streamDecoder) readCounters() {
	l, start := &r.ledger, r.offset()
	if r.number() != uint64(l.Count) {
		r.failAt(start, "a stream's length is not that of its nodes")
	}
	if l.LastID, l.Added = r.id(), uint64(l.Count); l.LastID.Less(r.top) {
		r.failAt(start, "a stream has an entry above its last id")
	}
	if r.valueType >= typeStream2 {
		r.id() // the first
		l.MaxDeletedID, l.Added = r.id(), r.number()
	}
}

// unclaimed is the Owner of a pending entry that no list has named yet.
const unclaimed = stream.NoOwner - 1

func comparePending(p stream.PendingRecord, id stream.ID) int { return p.ID.Compare(id) }

func (r *streamDecoder) readGroup() (g stream.GroupRecord) {
	start := r.offset()
	g.Name, g.LastID = string(r.text()), r.id()
	if r.valueType >= typeStream2 {
		g.Read = max(int64(r.number()), stream.Unknown)
	} else {
		r.stream.Counters = r.ledger.Counters
		g.Read = r.stream.AddedUpTo(g.LastID)
	}
	for range r.each {
		g.Pending = append(g.Pending, stream.PendingRecord{
			ID: idOf(r.take(streamIDBytes)), Time: r.integer(8), Deliveries: int64(r.number()), Owner: unclaimed, Turn: uint32(len(g.Pending)),
		})
	}
	slices.SortFunc(g.Pending, func(a, b stream.PendingRecord) int { return a.ID.Compare(b.ID) })
	claimed := 0
	for range r.each {
		c := stream.ConsumerRecord{Name: string(r.text())}
		c.Seen = r.integer(8)
		if c.Active = c.Seen; r.valueType >= typeStream3 {
			c.Active = r.integer(8)
		}
		claimed += r.readOwned(g.Pending, uint32(len(g.Consumers)))
		g.Consumers = append(g.Consumers, c)
	}
	if r.valueType >= typeStream5 {
		claimed += r.readOwned(g.Pending, stream.NoOwner)
	}
	// A search finds only the first of two like ids, so this catches those too.
	if claimed != len(g.Pending) {
		r.failAt(start, "a group has a pending entry that belongs to no consumer")
	}
	return g
}

// readOwned gives an owner to the pending entries that a list names, and counts them.
func (r *streamDecoder) readOwned(pending []stream.PendingRecord, owner uint32) (count int) {
	for range r.each {
		at, found := slices.BinarySearchFunc(pending, idOf(r.take(streamIDBytes)), comparePending)
		if !found || pending[at].Owner != unclaimed {
			r.fail("a consumer has an entry that is not pending, or is another's")
			break
		}
		if pending[at].Owner = owner; owner == stream.NoOwner {
			pending[at].Turn = uint32(count)
		}
		count++
	}
	return count
}

func (r *streamDecoder) setRetention(seconds, tokens uint64) {
	if seconds < 1 || seconds > stream.MaxRetainedSeconds || tokens < 1 || tokens > stream.MaxRetainedTokens {
		r.fail("a stream's limits for idempotency are out of range")
	}
	r.ledger.Retention = stream.Retention{Seconds: int32(seconds), Tokens: int32(tokens)}
}

func (r *streamDecoder) readProducers() {
	l := &r.ledger
	r.setRetention(r.number(), r.number())
	for range r.each {
		p := stream.ProducerRecord{Name: string(r.text())}
		for range r.each {
			p.Tokens = append(p.Tokens, stream.Token{Name: string(r.text()), ID: r.id()})
		}
		l.Producers = append(l.Producers, p)
	}
	l.Recorded, l.Repeated = r.number(), r.number()
}

// readAux reads what Encoder.streamAux wrote, if that comes next.
func (r *streamDecoder) readAux() {
	head := append([]byte{opAux, byte(len(streamAuxName))}, streamAuxName...)
	if len(r.buffer)-r.at < len(head) && r.source != nil && r.remaining() >= int64(len(head)) {
		r.refill(len(head))
	}
	if !bytes.HasPrefix(r.buffer[r.at:], head) {
		return
	}
	r.take(len(head))
	value, l := r.text(), &r.ledger
	aux := input{buffer: value, size: int64(len(value))}
	seconds, tokens := aux.number(), aux.number()
	l.Recorded, l.Repeated = aux.number(), aux.number()
	for _, g := range l.Groups {
		for i := range g.Consumers {
			g.Consumers[i].Active = int64(aux.number())
		}
	}
	if aux.err != nil {
		r.fail("the field that follows a stream is cut short")
	} else if seconds|tokens != 0 {
		r.setRetention(seconds, tokens)
	}
}
