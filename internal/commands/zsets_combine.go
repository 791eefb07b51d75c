package commands

import (
	"math"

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

// tallyAll combines the scores of inputs by member.
func (q *zQuery) tallyAll(store *datatypes.Store, inputs []zInput) tally {
	largest, total := 0, 0
	for i := range inputs {
		largest, total = max(largest, inputs[i].len()), total+inputs[i].len()
	}
	// Many inputs may well repeat each other, so their total is not trusted.
	t := newTally(store, min(total, 2*largest))
	for i := range inputs {
		for e := range inputs[i].all {
			e.Score = zeroIfNaN(q.weigh(&inputs[i], e.Score))
			if known := t.add(e); known != nil {
				known.Score = q.fold(known.Score, e.Score)
			}
		}
	}
	return t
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
		excluded = t.has
	}
	for e := range q.inputs[0].all {
		if !excluded(e.Member) {
			result = append(result, e)
		}
	}
	return result
}
