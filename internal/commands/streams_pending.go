package commands

import (
	"math"

	"github.com/redpoll/redpoll/datatypes/stream"
	"github.com/redpoll/redpoll/internal/engine"
)

var streamPendingCommands = []command{
	{Name: "xack", Arity: -4, Flags: writes | fast, Keys: key(update), Run: xack,
		Since: "5.0.0", Syntax: "key:key group id ...", Summary: "Says that a group is done with some entries."},
	{Name: "xnack", Arity: -7, Flags: writes | fast, Keys: key(update), Run: xnack, Since: "8.8.0",
		Syntax:  "key:key group <SILENT | FAIL | FATAL> " + idsSyntax + " [RETRYCOUNT count:int] [FORCE]",
		Summary: "Hands pending entries back, for any consumer to claim at once."},
	{Name: "xpending", Arity: -3, Flags: reads, Keys: key(access), Run: xpending, Tips: engine.TipVaries, Since: "5.0.0",
		Syntax:  "key:key group [[IDLE min-idle-time:int] start end count:int [consumer]]",
		Summary: "Sums up or lists the entries that a group has not acknowledged."},
}

// idleFor reports whether an entry has had no delivery for some milliseconds, or has no owner.
func idleFor(c *call, p stream.Pending, ms int64) bool {
	return p.Owner == nil || ms <= 0 || c.Now()-p.Time >= ms
}

func xack(c *call) error {
	g, err := viewGroup(writeGroups(c, 1), c.Args[2])
	if g.Group == nil {
		return replyCount(c, 0, err)
	}
	var buffer [fewIDs]stream.ID
	ids, err := parseIDs(buffer[:0], c.Args[3:])
	before := g.PendingCount()
	for _, id := range ids {
		g.Acknowledge(id)
	}
	if g.PendingCount() < before {
		g.entry.Amended(unannounced)
	}
	return replyCount(c, before-g.PendingCount(), err)
}

const (
	nackSilent = iota
	nackFail
	nackFatal
)

type nackOptions struct {
	mode, deliveries int // The latter is negative unless given.
	force            bool
	ids              [][]byte
}

func parseNack(c *call) (o nackOptions, err error) {
	if o.mode, err = choice(c, 3, "silent", "fail", "fatal"); err != nil {
		return o, engine.Error("ERR mode must be SILENT, FAIL, or FATAL")
	}
	o.deliveries = -1
	for i := 4; i < len(c.Args) && err == nil; i++ {
		switch hasValue := i+1 < len(c.Args); {
		case c.Is(i, "ids") && hasValue:
			count, err := intBetween(c, i+1, 1, math.MaxInt32)
			if err != nil {
				return o, engine.Error("ERR numids must be a positive integer")
			} else if count > len(c.Args)-i-2 {
				return o, engine.Error("ERR number of IDs doesn't match numids")
			}
			o.ids, i = c.Args[i+2:][:count], i+1+count
		case c.Is(i, "force"):
			o.force = true
		case c.Is(i, "retrycount") && hasValue:
			i++
			o.deliveries, err = notNegative(c, i, "ERR Invalid RETRYCOUNT value, must be >= 0")
		default:
			err = "ERR Unrecognized XNACK option " + quoted(c.Args[i])
		}
	}
	if err == nil && o.ids == nil {
		err = errSyntaxBecause + "expected IDS keyword"
	}
	return o, err
}

func xnack(c *call) error {
	g, err := namedGroup(c, c.Write(1))
	if err != nil {
		return err
	}
	o, err := parseNack(c)
	if err != nil {
		return err
	}
	var buffer [fewIDs]stream.ID
	ids, err := parseIDs(buffer[:0], o.ids)
	count := 0
	for _, id := range ids {
		p, found := g.Pending(id)
		switch {
		case !found && (!o.force || !g.stream.Has(id)):
			continue
		case o.deliveries >= 0:
			p.Deliveries = int64(o.deliveries)
		case o.mode == nackSilent:
			p.Deliveries = max(p.Deliveries-1, 0)
		case o.mode == nackFatal:
			p.Deliveries = math.MaxInt64
		}
		g.Assign(stream.Pending{ID: id, Deliveries: p.Deliveries})
		count++
	}
	if count > 0 {
		g.entry.Amended(unannounced)
		c.Wake(c.Args[1])
	}
	return replyCount(c, count, err)
}

type pendingQuery struct {
	start, end     stream.ID
	minIdle, count int64
	consumer       [][]byte // none or one
}

func parsePendingQuery(c *call) (q pendingQuery, err error) {
	at := 3
	if len(c.Args) < 6 || len(c.Args) > 9 {
		return q, errSyntax
	}
	if c.Is(3, "idle") {
		if q.minIdle, err = c.Int(4); err != nil {
			return q, err
		}
		if at += 2; len(c.Args) < 8 {
			return q, errSyntax
		}
	}
	if q.count, err = c.Int(at + 2); err == nil {
		q.start, q.end, err = parseIDRange(c.Args[at], c.Args[at+1])
	}
	q.consumer = c.Args[at+3:]
	return q, err
}

func xpending(c *call) error {
	if len(c.Args) == 3 {
		return summarisePending(c)
	}
	q, err := parsePendingQuery(c)
	if err != nil {
		return err
	}
	g, err := namedGroup(c, c.Read(1))
	if err != nil {
		return err
	}
	var owner *stream.Consumer
	if len(q.consumer) > 0 {
		if owner = g.Consumer(q.consumer[0]); owner == nil {
			q.count = 0
		}
	}
	at, n := c.Reply.Later(), 0
	g.EachPending(q.start, owner, func(p stream.Pending) bool {
		if int64(n) >= q.count || q.end.Less(p.ID) {
			return false
		}
		if idle := max(c.Now()-p.Time, 0); idleFor(c, p, q.minIdle) {
			if p.Owner == nil {
				idle = -1
			}
			replyPending(c, p, idle)
			n++
		}
		return true
	})
	c.Reply.FillArray(at, n)
	return nil
}

func replyPending(c *call, p stream.Pending, time int64) {
	c.Reply.Array(4)
	if replyID(c, p.ID); p.Owner != nil {
		c.Reply.String(p.Owner.Name)
	} else {
		c.Reply.String("")
	}
	c.Reply.Int(time)
	c.Reply.Int(p.Deliveries)
}

func summarisePending(c *call) error {
	g, err := namedGroup(c, c.Read(1))
	if err != nil {
		return err
	}
	c.Reply.Array(4)
	if c.Reply.Count(g.PendingCount()); g.PendingCount() == 0 {
		c.Reply.Null()
		c.Reply.Null()
		c.Reply.NullArray()
		return nil
	}
	lowest, highest := g.PendingRange()
	replyID(c, lowest)
	replyID(c, highest)
	at, n := c.Reply.Later(), 0
	for _, consumer := range g.Consumers() {
		if consumer.PendingCount() > 0 {
			c.Reply.Array(2)
			c.Reply.String(consumer.Name)
			c.Reply.Bulk(c.Digits(int64(consumer.PendingCount())))
			n++
		}
	}
	c.Reply.FillArray(at, n)
	return nil
}
