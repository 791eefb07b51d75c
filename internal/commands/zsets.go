package commands

import (
	"math"

	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/numeric"
)

var zsetCommands = []command{
	{Name: "zadd", Arity: -4, Flags: grows | fast, Keys: key(update), Member: -1, Run: zadd(0),
		Since: "1.2.0", Syntax: "key:key [NX | XX] [GT | LT] [CH] [INCR] <score:double member> ...", Summary: "Adds members to a sorted set, or changes their scores."},
	{Name: "zincrby", Arity: 4, Flags: grows | fast, Keys: key(modify), Member: 3, Run: zadd(zaddIncr),
		Since: "1.2.0", Syntax: "key:key increment:double member", Summary: "Adds to a member's score."},
	{Name: "zrem", Arity: -3, Flags: writes | fast, Keys: key(remove), Member: 2, Run: zrem,
		Since: "1.2.0", Syntax: "key:key member ...", Summary: "Removes members from a sorted set."},
	{Name: "zcard", Arity: 2, Flags: reads | fast, Keys: key(inspect), Run: zcard,
		Since: "1.2.0", Syntax: "key:key", Summary: "Counts the members of a sorted set."},
	{Name: "zscore", Arity: 3, Flags: reads | fast, Keys: key(access), Member: 2, Run: zscore(false),
		Since: "1.2.0", Syntax: "key:key member", Summary: "Reads a member's score."},
	{Name: "zmscore", Arity: -3, Flags: reads | fast, Keys: key(access), Member: 2, Run: zscore(true),
		Since: "6.2.0", Syntax: "key:key member ...", Summary: "Reads the scores of several members."},
	{Name: "zrank", Arity: -3, Flags: reads | fast, Keys: key(access), Member: 2, Run: zrank(false),
		Since: "2.0.0", Syntax: "key:key member [WITHSCORE]", Summary: "Gives a member's place, counted from the lowest score."},
	{Name: "zrevrank", Arity: -3, Flags: reads | fast, Keys: key(access), Member: 2, Run: zrank(true),
		Since: "2.0.0", Syntax: "key:key member [WITHSCORE]", Summary: "Gives a member's place, counted from the highest score."},
	{Name: "zrandmember", Arity: -2, Flags: reads | brief, Keys: key(access), Run: zrandmember, Tips: engine.TipVaries,
		Since: "6.2.0", Syntax: "key:key [count:int [WITHSCORES]]", Summary: "Picks members of a sorted set at random."},
	{Name: "zscan", Arity: -3, Flags: reads, Keys: key(access), Run: zscan, Tips: engine.TipVaries,
		Since: "2.8.0", Syntax: "key:key " + scanSyntax, Summary: "Walks a sorted set a few members at a time."},
}

func zsetEvent(name string) keyspace.Event { return event(config.EventsSortedSet, name) }

type zaddFlags uint8

const (
	zaddNX zaddFlags = 1 << iota
	zaddXX
	zaddGT
	zaddLT
	zaddCH
	zaddIncr
)

// parse adds the flags that follow the key, and returns the position of the first score.
func (f *zaddFlags) parse(c *call) (first int, err error) {
	for first = 2; first < len(c.Args) && len(c.Args[first]) > 1 && c.Args[first][0] > '9'; first++ {
		bit, err := choice(c, first, "nx", "xx", "gt", "lt", "ch", "incr")
		if err != nil {
			break
		}
		*f |= 1 << bit
	}
	switch rest, order := len(c.Args)-first, *f&(zaddNX|zaddGT|zaddLT); {
	case rest == 0 || rest%2 != 0:
		err = errSyntax
	case *f&zaddNX != 0 && *f&zaddXX != 0:
		err = engine.Error("ERR XX and NX options at the same time are not compatible")
	case order&(order-1) != 0:
		err = engine.Error("ERR GT, LT, and/or NX options at the same time are not compatible")
	case *f&zaddIncr != 0 && rest > 2:
		err = engine.Error("ERR INCR option supports a single increment-element pair")
	}
	return first, err
}

// apply returns the score that a member is to have, if the flags let it be set.
func (f zaddFlags) apply(m *datatypes.Member, score float64) (_ float64, permitted bool) {
	if !m.Exists || f&zaddNX != 0 {
		return score, !m.Exists && f&zaddXX == 0
	}
	if f&zaddIncr != 0 {
		score += m.Score
	}
	forbidden := f&zaddGT != 0 && score <= m.Score || f&zaddLT != 0 && score >= m.Score
	return score, !forbidden
}

func zadd(implied zaddFlags) handler {
	return func(c *call) error {
		flags := implied
		first, err := flags.parse(c)
		if err != nil {
			return err
		}
		var buffer [8]float64
		scores := buffer[:0]
		for i := first; i < len(c.Args); i += 2 {
			score, ok := numeric.ParseFloat(c.Args[i])
			if !ok {
				return errNotFloat
			}
			scores = append(scores, score)
		}
		_, err = addScored(c, flags, scores, c.Args[first+1:], 2)
		return err
	}
}

// addScored gives scores to the members that lie a step apart in args, and reports whether any changed.
func addScored(c *call, flags zaddFlags, scores []float64, args [][]byte, step int) (bool, error) {
	e := c.Write(1)
	z, err := e.SortedSet()
	if err != nil {
		return false, err
	}
	var m datatypes.Member
	var score float64
	before, changed, permitted := z.Len(), 0, false
	for i := range scores {
		z.Find(&m, args[step*i])
		if score, permitted = flags.apply(&m, scores[i]); math.IsNaN(score) {
			return false, engine.Error("ERR resulting score is not a number (NaN)")
		}
		if permitted && (!m.Exists || score != m.Score) {
			z.Put(&m, score)
			changed++
		}
	}
	happened := zsetEvent("zadd")
	switch {
	case flags&zaddIncr != 0:
		happened = zsetEvent("zincr")
		replyScore(c, score, permitted)
	case flags&zaddCH != 0:
		c.Reply.Count(changed)
	default:
		c.Reply.Count(z.Len() - before)
	}
	if changed > 0 {
		e.Changed(happened)
	}
	return changed > 0, nil
}

func replyScore(c *call, score float64, found bool) {
	if found {
		c.Reply.Double(score)
	} else {
		c.Reply.Null()
	}
}

// beginScored starts an array of members, or of members with their scores.
func beginScored(c *call, n int, withScores bool) {
	if withScores {
		c.Reply.Pairs(n)
	} else {
		c.Reply.Array(n)
	}
}

// replyScored writes an element of the array that beginScored started.
func replyScored(c *call, e datatypes.Scored, withScore bool) {
	if !withScore {
		c.Reply.Bulk(e.Member)
		return
	}
	c.Reply.Pair()
	c.Reply.Bulk(e.Member)
	c.Reply.Double(e.Score)
}

func zrem(c *call) error {
	e := c.Write(1)
	z, err := e.SortedSet()
	if err != nil {
		return err
	}
	before := z.Len()
	for _, member := range c.Args[2:] {
		z.Remove(member)
	}
	if c.Reply.Count(before - z.Len()); z.Len() < before {
		e.Changed(zsetEvent("zrem"))
	}
	return nil
}

func zcard(c *call) error {
	z, err := c.Read(1).SortedSet()
	return replyCount(c, z.Len(), err)
}

func zscore(array bool) handler {
	return func(c *call) error {
		z, err := c.Read(1).SortedSet()
		if err != nil {
			return err
		}
		if array {
			c.Reply.Array(len(c.Args) - 2)
		}
		for _, member := range c.Args[2:] {
			score, found := z.Score(member)
			replyScore(c, score, found)
		}
		return nil
	}
}

func zrank(reverse bool) handler {
	return func(c *call) error {
		withScore := len(c.Args) == 4
		if len(c.Args) > 4 {
			return c.ArityError()
		}
		if withScore && !c.Is(3, "withscore") {
			return errSyntax
		}
		z, err := c.Read(1).SortedSet()
		if err != nil {
			return err
		}
		var m datatypes.Member
		switch z.Find(&m, c.Args[2]); {
		case !m.Exists && withScore:
			c.Reply.NullArray()
			return nil
		case !m.Exists:
			c.Reply.Null()
			return nil
		case withScore:
			c.Reply.Array(2)
		}
		rank := z.Rank(&m)
		if reverse {
			rank = z.Len() - 1 - rank
		}
		if c.Reply.Count(rank); withScore {
			c.Reply.Double(m.Score)
		}
		return nil
	}
}

func zrandmember(c *call) error {
	s, err := parseSample(c, "withscores")
	if err != nil {
		return err
	}
	z, err := c.Read(1).SortedSet()
	if err != nil {
		return err
	}
	return s.reply(c, z.Len(), func(count int) {
		z.Sample(count, s.distinct, func(e datatypes.Scored) bool {
			replyScored(c, e, s.paired)
			return s.fits(c)
		})
	})
}
