package commands

import (
	"bytes"

	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/numeric"
)

const (
	limitSyntax        = "[LIMIT offset:int count:int]"
	rangeOptionsSyntax = "[BYSCORE | BYLEX] [REV] " + limitSyntax
)

var zsetRangeCommands = []command{
	{Name: "zrange", Arity: -4, Flags: reads | brief, Keys: key(access), Run: zrange(rangeQuery{open: true}),
		Since: "1.2.0", Syntax: "key:key start stop " + rangeOptionsSyntax + " [WITHSCORES]", Summary: "Reads members by rank, by score or by name."},
	{Name: "zrangestore", Arity: -5, Flags: grows, Keys: twoKeys(overwrite, access), Run: zrangestore,
		Since: "6.2.0", Syntax: "dst:key src:key min max " + rangeOptionsSyntax, Summary: "Stores a range of a sorted set."},
	{Name: "zrevrange", Arity: -4, Flags: reads | brief, Keys: key(access), Run: zrange(rangeQuery{reverse: true}), ReplacedBy: "ZRANGE with REV",
		Since: "1.2.0", Syntax: "key:key start:int stop:int [WITHSCORES]", Summary: "Reads members by rank, highest score first."},
	{Name: "zrangebyscore", Arity: -4, Flags: reads | brief, Keys: key(access), Run: zrange(rangeQuery{by: byScore}), ReplacedBy: "ZRANGE with BYSCORE",
		Since: "1.0.5", Syntax: "key:key min:double max:double [WITHSCORES] " + limitSyntax, Summary: "Reads the members between two scores."},
	{Name: "zrevrangebyscore", Arity: -4, Flags: reads | brief, Keys: key(access), Run: zrange(rangeQuery{by: byScore, reverse: true}),
		ReplacedBy: "ZRANGE with BYSCORE and REV",
		Since:      "2.2.0", Syntax: "key:key max:double min:double [WITHSCORES] " + limitSyntax, Summary: "Reads the members between two scores, highest first."},
	{Name: "zrangebylex", Arity: -4, Flags: reads | brief, Keys: key(access), Run: zrange(rangeQuery{by: byLex}), ReplacedBy: "ZRANGE with BYLEX",
		Since: "2.8.9", Syntax: "key:key min max " + limitSyntax, Summary: "Reads the members between two names."},
	{Name: "zrevrangebylex", Arity: -4, Flags: reads | brief, Keys: key(access), Run: zrange(rangeQuery{by: byLex, reverse: true}),
		ReplacedBy: "ZRANGE with BYLEX and REV",
		Since:      "2.8.9", Syntax: "key:key max min " + limitSyntax, Summary: "Reads the members between two names, last first."},
	{Name: "zcount", Arity: 4, Flags: reads | fast, Keys: key(access), Run: countRange(byScore),
		Since: "2.0.0", Syntax: "key:key min:double max:double", Summary: "Counts the members between two scores."},
	{Name: "zlexcount", Arity: 4, Flags: reads | fast, Keys: key(access), Run: countRange(byLex),
		Since: "2.8.9", Syntax: "key:key min max", Summary: "Counts the members between two names."},
	{Name: "zremrangebyrank", Arity: 4, Flags: writes, Keys: key(remove), Run: removeRange(byRank),
		Since: "2.0.0", Syntax: "key:key start:int stop:int", Summary: "Removes the members between two ranks."},
	{Name: "zremrangebyscore", Arity: 4, Flags: writes, Keys: key(remove), Run: removeRange(byScore),
		Since: "1.2.0", Syntax: "key:key min:double max:double", Summary: "Removes the members between two scores."},
	{Name: "zremrangebylex", Arity: 4, Flags: writes, Keys: key(remove), Run: removeRange(byLex),
		Since: "2.8.9", Syntax: "key:key min max", Summary: "Removes the members between two names."},
}

type rangeKind uint8

const (
	byRank rangeKind = iota
	byScore
	byLex
)

// A rangeQuery selects members of a sorted set.
type rangeQuery struct {
	by         rangeKind
	reverse    bool
	open       bool // options may choose the two above
	withScores bool

	limited       bool
	offset, limit int64

	start, stop int64
	scores      [2]datatypes.ScoreBound
	names       [2]datatypes.LexBound
}

// parse reads two bounds from a position on, and then the options.
func (q *rangeQuery) parse(c *call, at int) (err error) {
	for i := at + 2; i < len(c.Args) && err == nil; i++ {
		switch {
		case c.Is(i, "withscores") && c.Command.Flags&reads != 0:
			q.withScores = true
		case c.Is(i, "limit") && i+2 < len(c.Args):
			q.offset, q.limit, err = twoInts(c, i+1)
			q.limited, i = true, i+2
		case c.Is(i, "rev") && q.open && !q.reverse:
			q.reverse = true
		case c.Is(i, "byscore") && q.open && q.by == byRank:
			q.by = byScore
		case c.Is(i, "bylex") && q.open && q.by == byRank:
			q.by = byLex
		default:
			err = errSyntax
		}
	}
	switch {
	case err != nil:
		return err
	case q.limited && q.limit != -1 && q.by == byRank:
		return errSyntaxBecause + "LIMIT is only supported in combination with either BYSCORE or BYLEX"
	case q.withScores && q.by == byLex:
		return errSyntaxBecause + "WITHSCORES not supported in combination with BYLEX"
	case q.by == byRank:
		q.start, q.stop, err = twoInts(c, at)
		return err
	}
	for i, text := range c.Args[at : at+2] {
		if q.reverse {
			i = 1 - i
		}
		if q.by == byScore {
			q.scores[i], err = parseScoreBound(text)
		} else {
			q.names[i], err = parseLexBound(text)
		}
		if err != nil {
			break
		}
	}
	return err
}

func parseScoreBound(text []byte) (datatypes.ScoreBound, error) {
	text, exclusive := bytes.CutPrefix(text, []byte("("))
	score, ok := numeric.ParseFloatLoose(text)
	if !ok {
		return datatypes.ScoreBound{}, engine.Error("ERR min or max is not a float")
	}
	return datatypes.ScoreBound{Score: score, Exclusive: exclusive}, nil
}

func parseLexBound(text []byte) (datatypes.LexBound, error) {
	switch {
	case string(text) == "-":
		return datatypes.LexBound{Infinity: -1}, nil
	case string(text) == "+":
		return datatypes.LexBound{Infinity: 1}, nil
	case len(text) > 0 && (text[0] == '(' || text[0] == '['):
		return datatypes.LexBound{Member: text[1:], Exclusive: text[0] == '('}, nil
	}
	return datatypes.LexBound{}, engine.Error("ERR min or max not valid string range item")
}

// ranks returns the selected members as ranks [from, to).
func (q *rangeQuery) ranks(z *datatypes.SortedSet) (from, to int) {
	switch q.by {
	case byScore:
		from, to = z.ScoreRanks(q.scores[0], q.scores[1])
	case byLex:
		from, to = z.LexRanks(q.names[0], q.names[1])
	default:
		if from, to = indexRange(q.start, q.stop, z.Len()); q.reverse {
			return z.Len() - to, z.Len() - from
		}
		return from, to
	}
	if !q.limited {
		return from, to
	}
	count := to - from - int(q.offset)
	if q.limit >= 0 {
		count = min(count, int(q.limit))
	}
	switch {
	case q.offset < 0 || count <= 0:
		return 0, 0
	case q.reverse:
		return to - int(q.offset) - count, to - int(q.offset)
	}
	return from + int(q.offset), from + int(q.offset) + count
}

// read parses a query on the key at a position, and finds its members.
func (q *rangeQuery) read(c *call, position int) (z datatypes.SortedSet, from, to int, err error) {
	if err = q.parse(c, position+1); err == nil {
		z, err = c.Read(position).SortedSet()
	}
	if err == nil {
		from, to = q.ranks(&z)
	}
	return z, from, to, err
}

func zrange(fixed rangeQuery) handler {
	return func(c *call) error {
		q := fixed
		z, from, to, err := q.read(c, 1)
		if err != nil {
			return err
		}
		beginScored(c, to-from, q.withScores)
		z.Walk(from, to, q.reverse, func(e datatypes.Scored) bool {
			replyScored(c, e, q.withScores)
			return true
		})
		return nil
	}
}

func zrangestore(c *call) error {
	q := rangeQuery{open: true}
	z, from, to, err := q.read(c, 2)
	if err != nil {
		return err
	}
	members := make([]datatypes.Scored, 0, to-from)
	z.Walk(from, to, false, func(e datatypes.Scored) bool {
		members = append(members, e)
		return true
	})
	storeSorted(c, 1, members, zsetEvent("zrangestore"))
	return nil
}

func countRange(by rangeKind) handler {
	return func(c *call) error {
		q := rangeQuery{by: by}
		_, from, to, err := q.read(c, 1)
		return replyCount(c, to-from, err)
	}
}

func removeRange(by rangeKind) handler {
	return func(c *call) error {
		q := rangeQuery{by: by}
		if err := q.parse(c, 2); err != nil {
			return err
		}
		e := c.Write(1)
		z, err := e.SortedSet()
		if err != nil {
			return err
		}
		from, to := q.ranks(&z)
		if from < to {
			z.RemoveRanks(from, to)
			e.Changed(zsetEvent(c.Command.Name))
		}
		return replyCount(c, to-from, nil)
	}
}
