package persistence

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/redpoll/redpoll/datatypes/stream"
	"github.com/redpoll/redpoll/internal/keyspace"
)

// addStream leaves out what equal copies may differ in: when consumers were seen, and tokens, which age.
func (d *digester) addStream(p *keyspace.Piece) {
	switch {
	case p.Trailer:
		d.addLedger(stream.ReadTrailer(p.Body.Bytes))
	case len(p.Body.Bytes) > 0:
		for e := range stream.Block(p.Body.Bytes).Entries {
			if e.Deleted {
				continue
			}
			d.chainNumbers(e.ID.Ms, e.ID.Seq)
			for range e.Pairs {
				field, value := e.NextPair(&d.scratch)
				d.run = xxh3.HashSeed(value, xxh3.HashSeed(field, d.run))
				d.scratch.Reset()
			}
		}
	}
}

func (d *digester) addLedger(l *stream.Ledger) {
	d.chainNumbers(l.LastID.Ms, l.LastID.Seq, l.MaxDeletedID.Ms, l.MaxDeletedID.Seq, l.Added)
	for _, g := range l.Groups {
		d.run = xxh3.HashStringSeed(g.Name, d.run)
		d.chainNumbers(g.LastID.Ms, g.LastID.Seq, uint64(g.Read))
		for _, c := range g.Consumers {
			d.run = xxh3.HashStringSeed(c.Name, d.run)
		}
		for _, p := range g.Pending {
			d.chainNumbers(p.ID.Ms, p.ID.Seq, uint64(p.Time), uint64(p.Deliveries), uint64(p.Owner))
		}
	}
	d.sum += d.run
}

func (d *digester) chainNumbers(numbers ...uint64) {
	var buffer [8]byte
	for _, n := range numbers {
		d.run = xxh3.HashSeed(binary.LittleEndian.AppendUint64(buffer[:0], n), d.run)
	}
}
