package datatypes

import (
	"bytes"
	"math"
	"sort"
)

// Every range is turned into ranks, so that counting, reading and removing are
// each written once.

// A ScoreBound is one end of a range of scores.
type ScoreBound struct {
	Score     float64
	Exclusive bool
}

// A LexBound is one end of a range of members.
type LexBound struct {
	Member    []byte
	Exclusive bool
	Infinity  int // -1 if below every member, 1 if above
}

// seek returns how many members are less than e.
func (z *SortedSet) seek(e Scored) int {
	if z.large != nil {
		return z.large.list.Seek(e)
	}
	_, index := z.run().Seek(e)
	return index
}

// countBelow returns how many scores are below one, or equal too if orEqual is set.
func (z *SortedSet) countBelow(score float64, orEqual bool) int {
	switch {
	case orEqual && math.IsInf(score, 1):
		return z.Len()
	case orEqual:
		score = math.Nextafter(score, math.Inf(1))
	case math.IsInf(score, -1):
		return 0
	}
	return z.seek(Scored{Score: score})
}

// ScoreRanks returns the ranks [from, to) of the scores between two bounds.
func (z *SortedSet) ScoreRanks(low, high ScoreBound) (from, to int) {
	from = z.countBelow(low.Score, low.Exclusive)
	return from, max(from, z.countBelow(high.Score, !high.Exclusive))
}

// precedes reports whether a member is below the bound, or equal too if orEqual is set.
func (b LexBound) precedes(member []byte, orEqual bool) bool {
	if b.Infinity != 0 {
		return b.Infinity > 0
	}
	order := bytes.Compare(member, b.Member)
	return order < 0 || orEqual && order == 0
}

// LexRanks returns the ranks [from, to) of the members between two bounds. That
// means something only if members are in order too, as when all scores are equal.
func (z *SortedSet) LexRanks(low, high LexBound) (from, to int) {
	if z.Len() == 0 {
		return 0, 0
	}
	score := z.At(0).Score
	uniform := score == z.At(z.Len()-1).Score
	count := func(b LexBound, orEqual bool) int {
		switch {
		case b.Infinity != 0:
			return max(0, b.Infinity*z.Len())
		case !uniform:
			return sort.Search(z.Len(), func(rank int) bool { return !b.precedes(z.At(rank).Member, orEqual) })
		case orEqual:
			var buffer [64]byte
			return z.seek(Scored{Score: score, Member: append(append(buffer[:0], b.Member...), 0)})
		}
		return z.seek(Scored{Score: score, Member: b.Member})
	}
	from = count(low, low.Exclusive)
	return from, max(from, count(high, !high.Exclusive))
}
