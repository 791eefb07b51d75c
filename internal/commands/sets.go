package commands

import (
	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
)

var setCommands = []command{
	{Name: "sadd", Arity: -3, Flags: grows | fast, Keys: key(insert), Member: 2, Run: changeMembers(true),
		Since: "1.0.0", Syntax: "key:key member ...", Summary: "Adds members to a set, and counts the new ones."},
	{Name: "srem", Arity: -3, Flags: writes | fast, Keys: key(remove), Member: 2, Run: changeMembers(false),
		Since: "1.0.0", Syntax: "key:key member ...", Summary: "Removes members from a set."},
	{Name: "scard", Arity: 2, Flags: reads | fast, Keys: key(inspect), Run: scard,
		Since: "1.0.0", Syntax: "key:key", Summary: "Counts the members of a set."},
	{Name: "sismember", Arity: 3, Flags: reads | fast, Keys: key(inspect), Member: 2, Run: testMembers(false),
		Since: "1.0.0", Syntax: "key:key member", Summary: "Tells whether a set has a member."},
	{Name: "smismember", Arity: -3, Flags: reads | fast, Keys: key(access), Member: 2, Run: testMembers(true),
		Since: "6.2.0", Syntax: "key:key member ...", Summary: "Tells which of some members a set has."},
	{Name: "smembers", Arity: 2, Flags: reads | brief, Keys: key(access), Run: smembers, Tips: engine.TipUnordered,
		Since: "1.0.0", Syntax: "key:key", Summary: "Reads a whole set."},
	{Name: "smove", Arity: 4, Flags: writes | fast, Keys: twoKeys(take, insert), Run: smove,
		Since: "1.0.0", Syntax: "source:key destination:key member", Summary: "Moves a member from one set to another."},
	{Name: "spop", Arity: -2, Flags: writes | fast, Keys: key(take), Run: spop, Tips: engine.TipVaries,
		Since: "1.0.0", Syntax: "key:key [count:int]", Summary: "Takes members at random."},
	{Name: "srandmember", Arity: -2, Flags: reads | brief, Keys: key(access), Run: srandmember, Tips: engine.TipVaries,
		Since: "1.0.0", Syntax: "key:key [count:int]", Summary: "Picks members at random."},
	{Name: "sscan", Arity: -3, Flags: reads, Keys: key(access), Run: sscan, Tips: engine.TipVaries,
		Since: "2.8.0", Syntax: "key:key " + scanSyntax, Summary: "Walks a set a few members at a time."},
}

var (
	eventSetAdd    = event(config.EventsSet, "sadd")
	eventSetRemove = event(config.EventsSet, "srem")
	eventSetPop    = event(config.EventsSet, "spop")
)

func changeMembers(add bool) handler {
	happened := eventSetRemove
	if add {
		happened = eventSetAdd
	}
	return func(c *call) error {
		e, changed := c.Write(1), 0
		s, err := e.Set()
		if err != nil {
			return err
		}
		for _, member := range c.Args[2:] {
			if add && s.Add(member) || !add && s.Remove(member) {
				changed++
			}
		}
		if changed > 0 {
			e.Changed(happened)
		}
		return replyCount(c, changed, nil)
	}
}

func scard(c *call) error {
	s, err := c.Read(1).Set()
	return replyCount(c, s.Len(), err)
}

func testMembers(array bool) handler {
	return func(c *call) error {
		s, err := c.Read(1).Set()
		if err != nil {
			return err
		}
		if array {
			c.Reply.Array(len(c.Args) - 2)
		}
		for _, member := range c.Args[2:] {
			c.Reply.Flag(s.Has(member))
		}
		return nil
	}
}

func smembers(c *call) error {
	s, err := c.Read(1).Set()
	replySet(c, &s)
	return err
}

func replySet(c *call, s *datatypes.Set) {
	c.Reply.Set(s.Len())
	for member := range s.Each {
		c.Reply.Bulk(member)
	}
}

func smove(c *call) error {
	source, destination, member := c.Write(1), c.Write(2), c.Args[3]
	from, err := source.Set()
	if err != nil || !source.Exists() {
		return replyCount(c, 0, err)
	}
	to, err := destination.Set()
	if err != nil {
		return err
	}
	found := from.Has(member)
	if found && string(source.Name()) != string(destination.Name()) {
		from.Remove(member)
		source.Changed(eventSetRemove)
		if to.Add(member) {
			destination.Changed(eventSetAdd)
		}
	}
	c.Reply.Flag(found)
	return nil
}

func spop(c *call) error {
	p, err := beginPop(c, keyspace.Set)
	if err != nil {
		return err
	}
	e := p.entry
	s, err := e.Set()
	switch {
	case p.counted && p.count >= s.Len():
		if replySet(c, &s); e.Exists() {
			e.Notify(eventSetPop)
			deleteAndLog(c, e)
		}
	case p.counted:
		c.Reply.Set(p.count)
		popMembers(c, e, &s, p.count)
	case e.Exists():
		popMembers(c, e, &s, 1)
	default:
		c.Reply.Null()
	}
	return err
}

// popMembers replies with count members, picked at random, and removes them.
func popMembers(c *call, e *keyspace.Entry, s *datatypes.Set, count int) {
	var buffer [8][]byte
	removal := append(buffer[:0], e.Name()) // the arguments of an SREM
	s.Sample(count, true, func(member []byte) bool {
		removal = append(removal, c.Engine.Keyspace.Store.Scratch.Copy(member))
		return true
	})
	for _, member := range removal[1:] {
		c.Reply.Bulk(member)
		s.Remove(member)
	}
	if count > 0 {
		e.Changed(eventSetPop)
		c.LogAs("SREM", removal...)
	}
}

func srandmember(c *call) error {
	pick, err := parseSample(c, "")
	if err != nil {
		return err
	}
	s, err := c.Read(1).Set()
	if err != nil {
		return err
	}
	return pick.reply(c, s.Len(), func(count int) {
		s.Sample(count, pick.distinct, func(member []byte) bool {
			c.Reply.Bulk(member)
			return pick.fits(c)
		})
	})
}
