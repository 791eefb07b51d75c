package commands

import (
	"github.com/redpoll/redpoll/datatypes/stream"
	"github.com/redpoll/redpoll/internal/engine"
)

const idsSyntax = "<IDS numids:int id ...>"

var streamDeleteCommands = []command{
	{Name: "xdel", Arity: -3, Flags: writes | fast, Keys: key(remove), Run: xdel,
		Since: "5.0.0", Syntax: "key:key id ...", Summary: "Deletes entries of a stream."},
	{Name: "xdelex", Arity: -5, Flags: writes | fast, Keys: key(remove), Run: xdelex(false),
		Since: "8.2.0", Syntax: "key:key " + policySyntax + " " + idsSyntax, Summary: "Deletes entries, with a rule for those that groups still need."},
	{Name: "xackdel", Arity: -6, Flags: writes | fast, Keys: key(update | engine.Delete), Run: xdelex(true),
		Since: "8.2.0", Syntax: "key:key group " + policySyntax + " " + idsSyntax, Summary: "Acknowledges entries for a group, and deletes them."},
}

// A deletePolicy says what becomes of an entry that groups still refer to.
type deletePolicy uint8

const (
	noPolicy deletePolicy = iota
	keepRefs
	deleteRefs
	onlyAcked
)

// parse reports whether an argument is the first to name a policy.
func (p *deletePolicy) parse(c *call, i int) bool {
	if *p != noPolicy {
		return false
	}
	n, err := choice(c, i, "keepref", "delref", "acked")
	if err == nil {
		*p = keepRefs + deletePolicy(n)
	}
	return err == nil
}

// prepare precedes the deletion of an entry. It reports whether that may go ahead, and whether it changed a group.
func (p deletePolicy) prepare(c *call, s *stream.Stream, id stream.ID) (approved, changed bool) {
	if p == deleteRefs {
		for g := range s.EachGroup {
			changed = acknowledge(c, c.Args[1], g, id) || changed
		}
	}
	return p != onlyAcked || !s.Referenced(id), changed
}

// acknowledge reports whether an entry was pending, and if so logs that it no longer is.
func acknowledge(c *call, key []byte, g *stream.Group, id stream.ID) bool {
	found := g.Acknowledge(id)
	if found && c.Logging() {
		var text stream.IDText
		c.LogAs("XACK", key, []byte(g.Name), id.Text(&text))
	}
	return found
}

func xdel(c *call) error {
	e := c.Write(1)
	s, err := e.Stream()
	if s == nil {
		return replyCount(c, 0, err)
	}
	var buffer [fewIDs]stream.ID
	ids, err := parseIDs(buffer[:0], c.Args[2:])
	before := s.Count()
	for _, id := range ids {
		s.Delete(id)
	}
	if s.Count() < before {
		e.Changed(streamEvent("xdel"))
	}
	return replyCount(c, before-s.Count(), err)
}

func parseDeletion(c *call, from int) (policy deletePolicy, ids [][]byte, err error) {
	for i := from; i < len(c.Args); i++ {
		switch {
		case policy.parse(c, i):
		case c.Is(i, "ids") && i+1 < len(c.Args):
			count, err := intAtLeast(c, i+1, 1, "ERR Number of IDs must be a positive integer")
			if err != nil {
				return policy, nil, err
			}
			if count > len(c.Args)-i-2 {
				return policy, nil, engine.Error("ERR The `numids` parameter must match the number of arguments")
			}
			ids, i = c.Args[i+2:][:count], i+1+count
		default:
			return policy, nil, errSyntax
		}
	}
	if ids == nil {
		err = engine.Error("ERR IDS option is required")
	}
	return policy, ids, err
}

// xdelex is XACKDEL too. Both are logged as the XACK and XDEL that every server knows.
func xdelex(acks bool) handler {
	const absent, deleted, kept = -1, 1, 2
	from := 2
	if acks {
		from++
	}
	return func(c *call) error {
		e := c.Write(1)
		if acks {
			e.CountRead()
		}
		s, err := e.Stream()
		if err != nil {
			return err
		}
		policy, texts, err := parseDeletion(c, from)
		if err != nil {
			return err
		}
		c.Reply.Array(len(texts))
		g := s.Group(c.Args[2])
		if s == nil || acks && g == nil {
			for range texts {
				c.Reply.Int(absent)
			}
			return nil
		}
		var buffer [fewIDs]stream.ID
		ids, err := parseIDs(buffer[:0], texts)
		before, amended := s.Count(), false
		for i, id := range ids {
			if acks && !acknowledge(c, c.Args[1], g, id) {
				c.Reply.Int(absent)
				continue
			}
			approved, changed := policy.prepare(c, s, id)
			switch amended = amended || acks || changed; {
			case !approved:
				c.Reply.Int(kept)
			case s.Delete(id):
				c.LogAs("XDEL", c.Args[1], texts[i])
				fallthrough
			case acks:
				c.Reply.Int(deleted)
			default:
				c.Reply.Int(absent)
			}
		}
		if s.Count() < before {
			e.Changed(streamEvent("xdel"))
		} else if amended {
			e.Amended(unannounced)
		}
		return err
	}
}
