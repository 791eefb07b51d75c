package rdb

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/redpoll/redpoll/datatypes/stream"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/pack"
)

// Streams are written in the type that Redis 7.0 and Valkey know too, unless that
// would lose state which Redis 8.8 keeps. The little else that the older type
// cannot hold follows the value as an AUX field, which other servers pass over,
// in a payload as in a file.
const (
	streamsVersion      = 10
	novelStreamsVersion = 14
	streamAuxName       = "redpoll-stream"

	streamIDBytes = 16
	entryDeleted  = 1
	entryShared   = 2
)

// versionForStreams returns the oldest version that can hold some streams.
func versionForStreams(f keyspace.StreamFeatures) int {
	switch {
	case f.Novel:
		return novelStreamsVersion
	case f.Any:
		return streamsVersion
	}
	return writtenVersion
}

// versionForStream is that for the payload of one.
func versionForStream(entry *keyspace.Entry) int {
	s, _ := entry.Stream()
	return versionForStreams(keyspace.StreamFeatures{Any: true, Novel: s.Novel()})
}

func (e *Encoder) streamType() byte {
	if e.version == novelStreamsVersion {
		return typeStream5
	}
	return typeStream2
}

func (e *Encoder) streamPiece(p *keyspace.Piece) {
	switch {
	case p.First:
		e.bytes = appendLength(e.bytes, p.Len)
	case p.Trailer:
		e.ledger(stream.ReadTrailer(p.Body.Bytes))
	case len(p.Body.Bytes) > 0:
		e.streamNode(p.Body.Bytes)
	}
}

func appendNumbers(dst []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		if n > math.MaxUint32 {
			dst = binary.BigEndian.AppendUint64(append(dst, 0x81), n)
		} else {
			dst = appendLength(dst, int(n))
		}
	}
	return dst
}

func (e *Encoder) numbers(numbers ...uint64) { e.bytes = appendNumbers(e.bytes, numbers...) }
func (e *Encoder) millis(ms int64)           { e.bytes = binary.LittleEndian.AppendUint64(e.bytes, uint64(ms)) }

func (e *Encoder) rawID(id stream.ID) {
	e.bytes = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(e.bytes, id.Ms), id.Seq)
}

func (e *Encoder) streamNode(b stream.Block) {
	w, base := &e.node, b.Base()
	live, deleted := b.Counts()
	count, names := b.Names()
	w.start()
	w.integers(int64(live), int64(deleted), int64(count))
	for range count {
		var name []byte
		name, names = pack.Next(names, &e.scratch)
		w.item(name)
	}
	w.integers(0)
	for entry := range b.Entries {
		e.streamEntry(entry, base)
	}
	e.numbers(streamIDBytes)
	e.rawID(base)
	e.text(w.finish())
}

func (e *Encoder) streamEntry(entry *stream.Entry, base stream.ID) {
	w := &e.node
	flags, before := int64(0), w.count
	if entry.Deleted {
		flags |= entryDeleted
	}
	if entry.Shared {
		flags |= entryShared
	}
	if w.integers(flags, int64(entry.ID.Ms-base.Ms), int64(entry.ID.Seq-base.Seq)); !entry.Shared {
		w.integers(int64(entry.Pairs))
	}
	for range entry.Pairs {
		field, value := entry.NextPair(&e.scratch)
		if !entry.Shared {
			w.item(field)
		}
		w.item(value)
		e.scratch.Reset()
	}
	w.integers(int64(w.count - before))
}

func (e *Encoder) ledger(l *stream.Ledger) {
	novel := e.streamType() == typeStream5
	e.numbers(uint64(l.Count), l.LastID.Ms, l.LastID.Seq, l.FirstID.Ms, l.FirstID.Seq)
	e.numbers(l.MaxDeletedID.Ms, l.MaxDeletedID.Seq, l.Added, uint64(len(l.Groups)))
	for i := range l.Groups {
		e.group(&l.Groups[i], novel)
	}
	if !novel {
		e.streamAux(l)
		return
	}
	e.numbers(uint64(cmp.Or(l.Seconds, stream.UsualRetention)), uint64(cmp.Or(l.Tokens, stream.UsualRetention)), uint64(len(l.Producers)))
	for _, p := range l.Producers {
		e.text([]byte(p.Name))
		e.numbers(uint64(len(p.Tokens)))
		for _, token := range p.Tokens {
			e.text([]byte(token.Name))
			e.numbers(token.ID.Ms, token.ID.Seq)
		}
	}
	e.numbers(l.Recorded, l.Repeated)
}

func (e *Encoder) group(g *stream.GroupRecord, novel bool) {
	e.text([]byte(g.Name))
	e.numbers(g.LastID.Ms, g.LastID.Seq, uint64(g.Read), uint64(len(g.Pending)))
	owned, unowned := make([][]*stream.PendingRecord, len(g.Consumers)), []*stream.PendingRecord(nil)
	for i := range g.Pending {
		p := &g.Pending[i]
		e.rawID(p.ID)
		e.millis(p.Time)
		if e.numbers(uint64(p.Deliveries)); p.Owner == stream.NoOwner {
			unowned = append(unowned, p)
		} else {
			owned[p.Owner] = append(owned[p.Owner], p)
		}
	}
	e.numbers(uint64(len(g.Consumers)))
	for i, c := range g.Consumers {
		e.text([]byte(c.Name))
		if e.millis(c.Seen); novel {
			e.millis(c.Active)
		}
		e.pendingIDs(owned[i])
	}
	if novel {
		slices.SortStableFunc(unowned, func(a, b *stream.PendingRecord) int { return cmp.Compare(a.Turn, b.Turn) })
		e.pendingIDs(unowned)
	}
}

func (e *Encoder) pendingIDs(pending []*stream.PendingRecord) {
	e.numbers(uint64(len(pending)))
	for _, p := range pending {
		e.rawID(p.ID)
	}
}

// streamAux writes the retention, the counts of tokens, and each consumer's active time.
func (e *Encoder) streamAux(l *stream.Ledger) {
	value := appendNumbers(nil, uint64(l.Seconds), uint64(l.Tokens), l.Recorded, l.Repeated)
	for _, g := range l.Groups {
		for _, c := range g.Consumers {
			value = appendNumbers(value, uint64(c.Active))
		}
	}
	e.bytes = append(e.bytes, opAux)
	e.text([]byte(streamAuxName))
	e.text(value)
}
