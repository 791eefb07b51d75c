package commands

import (
	"math"
	"slices"

	"github.com/redpoll/redpoll/datatypes"
)

func zeroIfNaN(x float64) float64 {
	if math.IsNaN(x) {
		return 0
	}
	return x
}

func (q *zQuery) weigh(in *zInput, score float64) float64 {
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

// Each operation builds its result in an empty slice that it is given.

func (q *zQuery) intersection(result []datatypes.Scored) []datatypes.Scored {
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

// tallyAll combines the scores of inputs by member.
func (q *zQuery) tallyAll(t *tally, inputs []zInput, members []datatypes.Scored) []datatypes.Scored {
	largest, total := 0, 0
	for i := range inputs {
		largest, total = max(largest, inputs[i].len()), total+inputs[i].len()
	}
	// Many inputs may well repeat each other, so their total is not trusted.
	expected := min(total, 2*largest)
	t.reserve(expected, members)
	members = slices.Grow(members, expected)
	for i := range inputs {
		for e := range inputs[i].all {
			e.Score = zeroIfNaN(q.weigh(&inputs[i], e.Score))
			if at := t.place(members, e.Member); at < len(members) {
				members[at].Score = q.fold(members[at].Score, e.Score)
			} else {
				members = append(members, e)
			}
		}
	}
	return members
}

func (q *zQuery) union(store *datatypes.Store, result []datatypes.Scored) []datatypes.Scored {
	return q.tallyAll(&tally{store, make([]tallySlot, 2*fewOrdered)}, q.inputs, result)
}

func (q *zQuery) difference(store *datatypes.Store, result []datatypes.Scored) []datatypes.Scored {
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
		t := tally{store, make([]tallySlot, 2*fewOrdered)}
		merged := q.tallyAll(&t, others, nil)
		excluded = func(member []byte) bool { return t.has(merged, member) }
	}
	for e := range q.inputs[0].all {
		if !excluded(e.Member) {
			result = append(result, e)
		}
	}
	return result
}
