package commands

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/numeric"
)

const (
	inputsSyntax   = "numkeys:int key:key ..."
	weightedSyntax = inputsSyntax + " [WEIGHTS <weight:double ...>] [AGGREGATE <SUM | MIN | MAX | COUNT>]"
)

var (
	inputKeys      = engine.CountedKeys(1, 1, access)
	storeInputKeys = append(key(overwrite), engine.CountedKeys(2, 1, access)...)
)

var zsetAlgebraCommands = []command{
	{Name: "zunion", Arity: -3, Flags: reads, Keys: inputKeys, Run: zcombine(zUnion),
		Since: "6.2.0", Syntax: weightedSyntax + " [WITHSCORES]", Summary: "Lists the members that any input has, combining their scores."},
	{Name: "zinter", Arity: -3, Flags: reads, Keys: inputKeys, Run: zcombine(zInter),
		Since: "6.2.0", Syntax: weightedSyntax + " [WITHSCORES]", Summary: "Lists the members that all inputs have, combining their scores."},
	{Name: "zdiff", Arity: -3, Flags: reads, Keys: inputKeys, Run: zcombine(zDiff),
		Since: "6.2.0", Syntax: inputsSyntax + " [WITHSCORES]", Summary: "Lists the members that only the first input has."},
	{Name: "zunionstore", Arity: -4, Flags: grows, Keys: storeInputKeys, Run: zcombine(zUnion),
		Since: "2.0.0", Syntax: "destination:key " + weightedSyntax, Summary: "Stores the members that any input has, combining their scores."},
	{Name: "zinterstore", Arity: -4, Flags: grows, Keys: storeInputKeys, Run: zcombine(zInter),
		Since: "2.0.0", Syntax: "destination:key " + weightedSyntax, Summary: "Stores the members that all inputs have, combining their scores."},
	{Name: "zdiffstore", Arity: -4, Flags: grows, Keys: storeInputKeys, Run: zcombine(zDiff),
		Since: "6.2.0", Syntax: "destination:key " + inputsSyntax, Summary: "Stores the members that only the first input has."},
	{Name: "zintercard", Arity: -3, Flags: reads, Keys: inputKeys, Run: zcombine(zInterCard),
		Since: "7.0.0", Syntax: inputsSyntax + " [LIMIT limit:int]", Summary: "Counts the members that all inputs have."},
}

type zOperation int

const (
	zUnion zOperation = iota
	zInter
	zDiff
	zInterCard
)

type aggregate int

const (
	aggregateSum aggregate = iota
	aggregateMin
	aggregateMax
	aggregateCount
)

// A zInput is a sorted set, or a set whose members all score 1.
type zInput struct {
	sorted datatypes.SortedSet
	plain  datatypes.Set
	weight float64
}

func (in *zInput) len() int { return in.sorted.Len() + in.plain.Len() }

func (in *zInput) all(yield func(datatypes.Scored) bool) {
	if in.plain.Len() == 0 {
		in.sorted.All(yield)
		return
	}
	in.plain.All(func(member []byte) bool { return yield(datatypes.Scored{Score: 1, Member: member}) })
}

func (in *zInput) score(member []byte) (score float64, found bool) {
	if in.plain.Len() == 0 {
		return in.sorted.Score(member)
	}
	return 1, in.plain.Has(member)
}

// A zQuery is the arguments of ZUNION and its like.
type zQuery struct {
	inputs     []zInput
	aggregate  aggregate
	withScores bool
	limit      int
}

// appendInputs looks up the counted keys, and returns the position of the first option too.
func appendInputs(inputs []zInput, c *call) (_ []zInput, options int, err error) {
	at := c.Command.Keys[len(c.Command.Keys)-1].Index
	keys, err := c.Int(at)
	switch {
	case err != nil:
		return nil, 0, err
	case keys < 1:
		return nil, 0, engine.Error("ERR at least 1 input key is needed for '" + c.Command.Name + "' command")
	case keys >= int64(len(c.Args)-at):
		return nil, 0, errSyntax
	}
	options = at + 1 + int(keys)
	for i := at + 1; i < options && err == nil; i++ {
		inputs = append(inputs, zInput{weight: 1})
		if in, e := &inputs[len(inputs)-1], c.Read(i); e.Kind() == keyspace.Set {
			in.plain, err = e.Set()
		} else {
			in.sorted, err = e.SortedSet()
		}
	}
	return inputs, options, err
}

func (q *zQuery) parseOptions(c *call, op zOperation, from int) (err error) {
	weighted := op == zUnion || op == zInter
	for i := from; i < len(c.Args) && err == nil; i++ {
		switch rest := len(c.Args) - i - 1; {
		case weighted && c.Is(i, "weights") && rest >= len(q.inputs):
			for n := range q.inputs {
				i++
				var ok bool
				if q.inputs[n].weight, ok = numeric.ParseFloat(c.Args[i]); !ok {
					return engine.Error("ERR weight value is not a float")
				}
			}
		case weighted && c.Is(i, "aggregate") && rest > 0:
			i++
			var n int
			n, err = choice(c, i, "sum", "min", "max", "count")
			q.aggregate = aggregate(n)
		case op != zInterCard && c.Is(i, "withscores") && c.Command.Flags&reads != 0:
			q.withScores = true
		case op == zInterCard && c.Is(i, "limit") && rest > 0:
			i++
			q.limit, err = intAtLeast(c, i, 0, errLimit)
		default:
			err = errSyntax
		}
	}
	return err
}

func zcombine(op zOperation) handler {
	return func(c *call) error {
		inputs, options, err := appendInputs(make([]zInput, 0, fewSets), c)
		if err != nil {
			return err
		}
		q := zQuery{inputs: inputs}
		if err := q.parseOptions(c, op, options); err != nil {
			return err
		}
		if op != zDiff {
			// Smallest first is quickest, and the order in which Redis rounds its sums.
			slices.SortStableFunc(q.inputs, func(a, b zInput) int { return cmp.Compare(a.len(), b.len()) })
		}
		result := make([]datatypes.Scored, 0, fewOrdered)
		switch op {
		case zUnion:
			result = q.union(c.Engine.Keyspace.Store, result)
		case zDiff:
			result = q.difference(c.Engine.Keyspace.Store, result)
		default:
			result = q.intersection(result)
		}
		if op == zInterCard {
			return replyCount(c, len(result), nil)
		}
		sortScored(result)
		if c.Command.Flags&writes != 0 {
			storeSorted(c, 1, result, zsetEvent(c.Command.Name))
			if q.aggregate == aggregateCount {
				logSortedSet(c, c.Peek(1)) // Only Redis 8.8 knows COUNT.
			}
			return nil
		}
		beginScored(c, len(result), q.withScores)
		for _, e := range result {
			replyScored(c, e, q.withScores)
		}
		return nil
	}
}

// logSortedSet logs commands that make a key what it now is: a sorted set, or nothing.
func logSortedSet(c *call, e *keyspace.Entry) {
	z, err := e.SortedSet()
	if err != nil || !c.Logging() {
		return
	}
	c.LogAs("DEL", e.Name())
	args := [][]byte{e.Name()}
	for scored := range z.All {
		args = append(args, numeric.AppendFloat(nil, scored.Score), scored.Member)
	}
	if len(args) > 1 {
		c.LogAs("ZADD", args...)
	}
}

func sortScored(members []datatypes.Scored) {
	orderByScore(members, func(e datatypes.Scored) float64 { return e.Score }, func(a, b datatypes.Scored) int {
		if a.Score != b.Score {
			return cmp.Compare(a.Score, b.Score)
		}
		return bytes.Compare(a.Member, b.Member)
	})
}

// storeSorted stores members that are in order at the key at a position, and replies with their number.
func storeSorted(c *call, position int, members []datatypes.Scored, stored keyspace.Event) {
	draft := c.DB.Draft()
	z, _ := draft.SortedSet() // A draft has no type to be wrong.
	z.Fill(members)
	c.Reply.Count(len(members))
	store(c, position, draft, stored)
}
