package datatypes

import (
	"github.com/redpoll/redpoll/internal/chain"
	"github.com/redpoll/redpoll/internal/pack"
	"github.com/redpoll/redpoll/skiplist"
)

// A Run is a packed collection or one node of a large one, as plain bytes. It can
// be copied and read anywhere, with no Store and no lock.
type Run struct {
	// Bytes needs skiplist.Overread bytes of capacity past its end.
	Bytes []byte
	// Packed is set for a whole packed collection.
	Packed bool
}

func (l *largeList) Nodes() *chain.Chain      { return &l.nodes }
func (d *dict) Nodes() *chain.Chain           { return &d.nodes }
func (z *largeSortedSet) Nodes() *chain.Chain { return z.list.Leaves() }

// PackedLen returns the number of elements, members or fields of a packed collection.
func PackedLen(bytes []byte) int { return (&packed{bytes: bytes}).count() }

func (r Run) body() []byte {
	if r.Packed {
		return r.Bytes[countBytes:]
	}
	return r.Bytes
}

// Items visits the elements of a list or the members of a set, each valid only until visit returns.
func (r Run) Items(scratch *pack.Scratch, visit func(item []byte)) {
	body := r.body()
	if r.Packed && isIntset(body) {
		for i := range PackedLen(r.Bytes) {
			visit(scratch.Int(intset(body).at(i)))
		}
		return
	}
	leadOf(body).walk(body, scratch, func(item []byte) bool {
		visit(item)
		return true
	})
}

// Fields visits the fields of a hash, expired or not.
func (r Run) Fields(scratch *pack.Scratch, visit func(name, value []byte, deadline int64)) {
	for body := r.body(); len(body) > 0; {
		if pack.Dead(body) {
			body = body[fieldSize(body):]
			continue
		}
		name, rest := pack.Next(body, scratch)
		deadline, rest := cutDeadline(rest)
		var value []byte
		value, body = pack.Next(rest, scratch)
		visit(name, value, deadline)
	}
}

// NextDeadline is Hash.NextDeadline for a whole packed hash.
func (r Run) NextDeadline() int64 {
	if len(r.Bytes) == 0 {
		return 0
	}
	return deadlineOf(r.body())
}

// NextDeadline is Hash.NextDeadline for a large one.
func NextDeadline(hash Large) int64 { return hash.(*dict).nextDeadline() }

// Scored visits the members of a sorted set.
func (r Run) Scored(visit func(Scored)) {
	for run, at := skiplist.Run(r.body()), 0; at < len(run); {
		var e Scored
		e, at = run.At(at)
		visit(e)
	}
}
