package commands

import (
	"bytes"
	"math"

	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/table"
)

func zeroIfNaN(x float64) float64 {
	if math.IsNaN(x) {
		return 0
	}
	return x
}

func (q *zQuery) weigh(in *input, score float64) float64 {
	if q.aggregate == aggregateCount {
		return in.weight
	}
	return float64(in.weight * score) // The conversion forbids fusing this with an addition.
}

func (q *zQuery) fold(total, score float64) float64 {
	switch {
	case q.aggregate == aggregateSum || q.aggregate == aggregateCount:
		return zeroIfNaN(total + score)
	case q.aggregate == aggregateMin && score < total, q.aggregate == aggregateMax && score > total:
		return score
	}
	return total
}

func (q *zQuery) intersection() (result []datatypes.Scored) {
	q.inputs[0].all(func(e datatypes.Scored) bool {
		e.Score = zeroIfNaN(q.weigh(&q.inputs[0], e.Score))
		for i := 1; i < len(q.inputs); i++ {
			score, found := q.inputs[i].score(e.Member)
			if !found {
				return true
			}
			e.Score = q.fold(e.Score, q.weigh(&q.inputs[i], score))
		}
		result = append(result, e)
		return len(result) != q.limit
	})
	return result
}

// A tally is a list of members that finds each by name.
type tally struct {
	store   *datatypes.Store
	index   table.Table
	members []datatypes.Scored
}

func newTally(store *datatypes.Store, inputs []input) tally {
	largest, total := 0, 0
	for i := range inputs {
		largest, total = max(largest, inputs[i].len()), total+inputs[i].len()
	}
	// Many inputs may well repeat each other, so their total is not trusted.
	expected := min(total, 2*largest)
	t := tally{store, table.New(store.Heap), make([]datatypes.Scored, 0, expected)}
	t.index.Reserve(expected)
	return t
}

// find returns a member's entry, or nil and the hash with which to add it.
func (t *tally) find(member []byte) (*datatypes.Scored, table.Hash) {
	hash := t.store.Hash(member)
	for _, slot := range t.index.Find(hash) {
		if e := &t.members[slot.Name()]; bytes.Equal(e.Member, member) {
			return e, hash
		}
	}
	return nil, hash
}

func (t *tally) add(hash table.Hash, e datatypes.Scored) {
	t.index.Insert(hash, uint64(len(t.members)))
	t.members = append(t.members, e)
}

func (t *tally) free() {
	for more := true; more; {
		more = t.index.Release(nil)
	}
}

// tallyAll combines the scores of inputs by member.
func (q *zQuery) tallyAll(store *datatypes.Store, inputs []input) tally {
	t := newTally(store, inputs)
	for i := range inputs {
		for e := range inputs[i].all {
			e.Score = zeroIfNaN(q.weigh(&inputs[i], e.Score))
			if known, hash := t.find(e.Member); known != nil {
				known.Score = q.fold(known.Score, e.Score)
			} else {
				t.add(hash, e)
			}
		}
	}
	return t
}

func (q *zQuery) union(store *datatypes.Store) []datatypes.Scored {
	t := q.tallyAll(store, q.inputs)
	t.free()
	return t.members
}

func (q *zQuery) difference(store *datatypes.Store) (result []datatypes.Scored) {
	others, total := q.inputs[1:], 0
	for i := range others {
		total += others[i].len()
	}
	excluded := func(member []byte) bool {
		for i := range others {
			if _, found := others[i].score(member); found {
				return true
			}
		}
		return false
	}
	if mergingIsCheaper(q.inputs[0].len(), len(others), total) {
		t := q.tallyAll(store, others)
		defer t.free()
		excluded = func(member []byte) bool {
			known, _ := t.find(member)
			return known != nil
		}
	}
	for e := range q.inputs[0].all {
		if !excluded(e.Member) {
			result = append(result, e)
		}
	}
	return result
}
