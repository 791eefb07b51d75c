package commands

import (
	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
)

const zsetMultiPopSyntax = "numkeys:int key:key ... <MIN | MAX> [COUNT count:int]"

var zsetPopCommands = []command{
	{Name: "zpopmin", Arity: -2, Flags: writes | fast, Keys: key(take), Run: zpop(false),
		Since: "5.0.0", Syntax: "key:key [count:int]", Summary: "Takes the members with the lowest scores."},
	{Name: "zpopmax", Arity: -2, Flags: writes | fast, Keys: key(take), Run: zpop(true),
		Since: "5.0.0", Syntax: "key:key [count:int]", Summary: "Takes the members with the highest scores."},
	{Name: "bzpopmin", Arity: -3, Flags: writes | blocks | fast, Keys: waitKeys, Run: blockingZpop(false),
		Since: "5.0.0", Syntax: waitSyntax, Summary: "Takes the lowest member of the first sorted set that has one, waiting if none has."},
	{Name: "bzpopmax", Arity: -3, Flags: writes | blocks | fast, Keys: waitKeys, Run: blockingZpop(true),
		Since: "5.0.0", Syntax: waitSyntax, Summary: "Takes the highest member of the first sorted set that has one, waiting if none has."},
	{Name: "zmpop", Arity: -4, Flags: writes | brief, Keys: engine.CountedKeys(1, 1, take), Run: zmpop,
		Since: "7.0.0", Syntax: zsetMultiPopSyntax, Summary: "Takes members from the first sorted set that has some."},
	{Name: "bzmpop", Arity: -5, Flags: writes | blocks | brief, Keys: engine.CountedKeys(2, 1, take), Run: zmpop,
		Since: "7.0.0", Syntax: "timeout:double " + zsetMultiPopSyntax, Summary: "Takes members from the first sorted set that has some, waiting if none has."},
}

func zpopEvent(highest bool) keyspace.Event {
	if highest {
		return zsetEvent("zpopmax")
	}
	return zsetEvent("zpopmin")
}

// popScored replies with count members from one end and their scores, each two
// in an array of their own if nested is set, and removes them.
func popScored(c *call, e *keyspace.Entry, z *datatypes.SortedSet, highest bool, count int, nested bool) {
	from, to := 0, count
	if highest {
		from, to = z.Len()-count, z.Len()
	}
	z.Walk(from, to, highest, func(popped datatypes.Scored) bool {
		if nested {
			c.Reply.Array(2)
		}
		c.Reply.Bulk(popped.Member)
		c.Reply.Double(popped.Score)
		return true
	})
	if z.RemoveRanks(from, to); count > 0 {
		e.Changed(zpopEvent(highest))
	}
}

func zpop(highest bool) handler {
	return func(c *call) error {
		p, err := beginPop(c, keyspace.SortedSet)
		if err != nil {
			return err
		}
		z, err := p.entry.SortedSet()
		count := min(p.count, z.Len())
		if p.counted {
			c.Reply.Pairs(count)
		} else {
			c.Reply.Array(2 * count)
		}
		popScored(c, p.entry, &z, highest, count, p.counted && c.Reply.RESP3)
		return err
	}
}

func blockingZpop(highest bool) handler {
	return func(c *call) error {
		e, err := firstToPop(c, keyspace.SortedSet)
		if e == nil {
			return err
		}
		z, err := e.SortedSet()
		c.Reply.Array(3)
		c.Reply.Bulk(e.Name())
		popScored(c, e, &z, highest, 1, false)
		logPop(c, e, zpopEvent(highest))
		return err
	}
}

func zmpop(c *call) error {
	p, err := beginMultiPop(c, keyspace.SortedSet, "min", "max")
	if p.entry == nil {
		return err
	}
	z, err := p.entry.SortedSet()
	p.beginReply(c, z.Len())
	popScored(c, p.entry, &z, p.secondEnd, p.count, true)
	logPop(c, p.entry, zpopEvent(p.secondEnd), c.Digits(int64(p.count)))
	return err
}
