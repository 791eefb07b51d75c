package persistence

import (
	"math"

	"github.com/zeebo/xxh3"

	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/pack"
)

// digestOf sums a hash of every library, and of every element that has not expired
// by a time. Equal data has equal digests, however it is laid out.
func digestOf(ks *keyspace.Keyspace, now int64) uint64 {
	d := digester{now: now}
	for _, source := range ks.Libraries.Sources() {
		d.sum += xxh3.HashString(source)
	}
	var batch keyspace.Batch
	for snapshot, more := ks.StartSnapshot(), true; more; batch.Pieces(d.add) {
		more = snapshot.Next(&batch)
	}
	return d.sum
}

type digester struct {
	now      int64
	sum      uint64
	key, run uint64 // hashes of the current key, and of what orders its items
	expired  bool
	scratch  pack.Scratch
}

func (d *digester) add(p *keyspace.Piece) {
	if p.First {
		d.key = xxh3.HashSeed(p.Key, uint64(p.Deadline)<<20^uint64(p.DB)<<3^uint64(p.Kind))
		d.run, d.expired = d.key, d.hasPassed(p.Deadline)
	}
	switch {
	case d.expired:
	case p.Kind == keyspace.String:
		// A string is cut into pieces by its length alone.
		d.run = xxh3.HashSeed(p.Body.Bytes, d.run)
		d.sum += d.run
	case p.Kind == keyspace.Stream:
		d.addStream(p)
	case p.Kind == keyspace.SortedSet:
		p.Body.Scored(func(e datatypes.Scored) { d.sum += xxh3.HashSeed(e.Member, d.key^math.Float64bits(e.Score+0)) })
	case p.Kind == keyspace.Hash:
		p.Body.Fields(&d.scratch, func(name, value []byte, deadline int64) {
			if !d.hasPassed(deadline) {
				d.run = xxh3.HashSeed(name, d.key)
				d.sum += d.run + xxh3.HashSeed(value, d.run^uint64(deadline))
			}
		})
	default:
		p.Body.Items(&d.scratch, func(item []byte) {
			if p.Kind == keyspace.Set {
				d.run = d.key
			}
			d.run = xxh3.HashSeed(item, d.run)
			d.sum += d.run
		})
	}
	d.scratch.Reset()
}

func (d *digester) hasPassed(deadline int64) bool {
	return deadline != keyspace.NoDeadline && deadline < d.now
}
