package persistence

import (
	"math"

	"github.com/zeebo/xxh3"

	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/pack"
)

// digestOf sums a hash of every element of every key that has not expired by a
// time. Equal data has equal digests, however it is laid out.
func digestOf(ks *keyspace.Keyspace, now int64) uint64 {
	d := digester{now: now}
	var batch keyspace.Batch
	for snapshot, more := ks.StartSnapshot(), true; more; batch.Pieces(d.add) {
		more = snapshot.Next(&batch)
	}
	return d.sum
}

type digester struct {
	now      int64
	sum      uint64
	key, run uint64 // hashes of the current key, and of what orders or pairs its items
	items    int
	expired  bool
	scratch  pack.Scratch
}

func (d *digester) add(p *keyspace.Piece) {
	if p.First {
		d.key = xxh3.HashSeed(p.Key, uint64(p.Deadline)<<20^uint64(p.DB)<<3^uint64(p.Kind))
		d.run, d.items, d.expired = d.key, 0, p.Deadline != keyspace.NoDeadline && p.Deadline < d.now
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
	default:
		p.Body.Items(p.Kind == keyspace.Hash, &d.scratch, func(item []byte) {
			if p.Kind == keyspace.Set || p.Kind == keyspace.Hash && d.items%2 == 0 {
				d.run = d.key
			}
			d.run, d.items = xxh3.HashSeed(item, d.run), d.items+1
			d.sum += d.run
		})
		d.scratch.Reset()
	}
}
