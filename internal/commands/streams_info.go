package commands

import (
	"math"

	"github.com/redpoll/redpoll/datatypes/stream"
	"github.com/redpoll/redpoll/internal/engine"
)

var streamInfoCommands = []command{
	{Name: "xinfo", Arity: -2, Since: "5.0.0", Summary: "Describes streams, their groups and their consumers.", Subcommands: []command{
		{Name: "consumers", Arity: 4, Flags: reads, Keys: engine.Key(2, access), Run: xinfoConsumers, Tips: engine.TipVaries,
			Since: "5.0.0", Syntax: "key:key group", Summary: "Describes each consumer of a group."},
		{Name: "groups", Arity: 3, Flags: reads, Keys: engine.Key(2, access), Run: xinfoGroups,
			Since: "5.0.0", Syntax: "key:key", Summary: "Describes each group of a stream."},
		{Name: "stream", Arity: -3, Flags: reads, Keys: engine.Key(2, access), Run: xinfoStream,
			Since: "5.0.0", Syntax: "key:key [FULL [COUNT count:int]]", Summary: "Describes a stream, and with FULL its entries and groups too."},
	}},
}

func namedInt(c *call, name string, n int64) {
	c.Reply.String(name)
	c.Reply.Int(n)
}

func namedCount(c *call, name string, n int) { namedInt(c, name, int64(n)) }

func namedIntOrNull(c *call, name string, n int64, known bool) {
	if c.Reply.String(name); known {
		c.Reply.Int(n)
	} else {
		c.Reply.Null()
	}
}

func namedID(c *call, name string, id stream.ID) {
	c.Reply.String(name)
	replyID(c, id)
}

// startNamed starts a map of some fields, the first of which is a name.
func startNamed(c *call, fields int, name string) {
	c.Reply.Map(fields)
	c.Reply.String("name")
	c.Reply.String(name)
}

func xinfoConsumers(c *call) error {
	g, err := subcommandGroup(c, c.Read(2), errNoSuchKey)
	if err != nil {
		return err
	}
	c.Reply.Array(g.ConsumerCount())
	for _, consumer := range g.Consumers() {
		inactive := int64(stream.Unknown)
		if consumer.Active != stream.Unknown {
			inactive = c.Now() - consumer.Active
		}
		startNamed(c, 4, consumer.Name)
		namedCount(c, "pending", consumer.PendingCount())
		namedInt(c, "idle", max(c.Now()-consumer.Seen, 0))
		namedInt(c, "inactive", inactive)
	}
	return nil
}

func xinfoGroups(c *call) error {
	s, err := existingStream(c.Read(2))
	if err != nil {
		return err
	}
	c.Reply.Array(s.GroupCount())
	for _, g := range s.Groups() {
		startNamed(c, 6, g.Name)
		namedCount(c, "consumers", g.ConsumerCount())
		namedCount(c, "pending", g.PendingCount())
		describeProgress(c, s, g)
	}
	return nil
}

func describeProgress(c *call, s *stream.Stream, g *stream.Group) {
	lag, known := s.Lag(g)
	namedID(c, "last-delivered-id", g.LastID)
	namedIntOrNull(c, "entries-read", g.Read, g.Read != stream.Unknown)
	namedIntOrNull(c, "lag", lag, known)
}

// parseFullCount returns how many of each list FULL is to show.
func parseFullCount(c *call) (count int64, err error) {
	const usualCount = 10
	switch {
	case !c.Is(3, "full") || len(c.Args) != 4 && (len(c.Args) != 6 || !c.Is(4, "count")):
		return 0, c.SubcommandError()
	case len(c.Args) == 4:
		return usualCount, nil
	}
	if count, err = c.Int(5); count < 0 {
		count = usualCount
	} else if count == 0 {
		count = math.MaxInt64
	}
	return count, err
}

func xinfoStream(c *call) error {
	s, err := existingStream(c.Read(2))
	if err != nil {
		return err
	}
	if len(c.Args) > 3 {
		return describeInFull(c, s)
	}
	describeStream(c, s, 3)
	namedCount(c, "groups", s.GroupCount())
	var first, last stream.Cursor
	s.Seek(&first, stream.ID{})
	s.SeekAfter(&last, stream.MaxID())
	namedEntry(c, "first-entry", &first.Entry, first.Next())
	namedEntry(c, "last-entry", &last.Entry, last.Previous())
	return nil
}

func namedEntry(c *call, name string, e *stream.Entry, found bool) {
	if c.Reply.String(name); found {
		replyEntry(c, e, 0)
	} else {
		c.Reply.Null()
	}
}

// describeStream starts a map, with room for some more fields.
func describeStream(c *call, s *stream.Stream, more int) {
	c.Reply.Map(13 + more)
	namedCount(c, "length", s.Count())
	namedCount(c, "radix-tree-keys", s.Len())
	namedCount(c, "radix-tree-nodes", s.Len()+1) // There is no such tree. This is the fewest that one would have.
	namedID(c, "last-generated-id", s.LastID)
	namedID(c, "max-deleted-entry-id", s.MaxDeletedID)
	namedInt(c, "entries-added", int64(s.Added))
	namedID(c, "recorded-first-entry-id", s.FirstID())
	retention := retentionOf(c, s)
	producers, tokens, counts := s.Tokens()
	namedInt(c, "idmp-duration", int64(retention.Seconds))
	namedInt(c, "idmp-maxsize", int64(retention.Tokens))
	namedCount(c, "pids-tracked", producers)
	namedCount(c, "iids-tracked", tokens)
	namedInt(c, "iids-added", int64(counts.Recorded))
	namedInt(c, "iids-duplicates", int64(counts.Repeated))
}

func describeInFull(c *call, s *stream.Stream) error {
	count, err := parseFullCount(c)
	if err != nil {
		return err
	}
	describeStream(c, s, 2)
	c.Reply.String("entries")
	replyRange(c, s, stream.ID{}, stream.MaxID(), count, false)
	c.Reply.String("groups")
	c.Reply.Array(s.GroupCount())
	for _, g := range s.Groups() {
		startNamed(c, 8, g.Name)
		describeProgress(c, s, g)
		namedCount(c, "pel-count", g.PendingCount())
		namedCount(c, "nacked-count", g.UnownedCount())
		describePending(c, g, nil, min(count, int64(g.PendingCount())))
		c.Reply.String("consumers")
		c.Reply.Array(g.ConsumerCount())
		for _, consumer := range g.Consumers() {
			startNamed(c, 5, consumer.Name)
			namedInt(c, "seen-time", consumer.Seen)
			namedInt(c, "active-time", consumer.Active)
			namedCount(c, "pel-count", consumer.PendingCount())
			describePending(c, g, consumer, min(count, int64(consumer.PendingCount())))
		}
	}
	return nil
}

// describePending lists the first few entries that are pending in a group, or for one consumer.
func describePending(c *call, g *stream.Group, owner *stream.Consumer, count int64) {
	c.Reply.String("pending")
	c.Reply.Array(int(count))
	g.EachPending(stream.ID{}, owner, func(p stream.Pending) bool {
		if owner == nil {
			replyPending(c, p, p.Time)
		} else {
			c.Reply.Array(3)
			replyID(c, p.ID)
			c.Reply.Int(p.Time)
			c.Reply.Int(p.Deliveries)
		}
		count--
		return count > 0
	})
}
