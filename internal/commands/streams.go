package commands

import (
	"math"
	"slices"

	"github.com/redpoll/redpoll/datatypes/stream"
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
)

var streamCommands = slices.Concat(streamEntryCommands, streamAddCommands, streamDeleteCommands, streamProducerCommands,
	streamReadCommands, streamGroupCommands, streamPendingCommands, streamClaimCommands, streamInfoCommands)

var streamEntryCommands = []command{
	{Name: "xlen", Arity: 2, Flags: reads | fast, Keys: key(inspect), Run: xlen,
		Since: "5.0.0", Syntax: "key:key", Summary: "Counts the entries of a stream."},
	{Name: "xrange", Arity: -4, Flags: reads | brief, Keys: key(access), Run: xrange(false),
		Since: "5.0.0", Syntax: "key:key start end [COUNT count:int]", Summary: "Gives the entries between two ids."},
	{Name: "xrevrange", Arity: -4, Flags: reads | brief, Keys: key(access), Run: xrange(true),
		Since: "5.0.0", Syntax: "key:key end start [COUNT count:int]", Summary: "Gives the entries between two ids, newest first."},
	{Name: "xsetid", Arity: -3, Flags: grows | fast, Keys: key(update), Run: xsetid, Since: "5.0.0",
		Syntax:  "key:key last-id [ENTRIESADDED entries-added:int] [MAXDELETEDID max-deleted-id]",
		Summary: "Sets what a stream remembers of the entries that it has had."},
}

func streamEvent(name string) keyspace.Event { return event(config.EventsStream, name) }

// logWord returns a word that can be appended to a list of arguments without allocating.
func logWord(c *call, word string) []byte { return c.Engine.Keyspace.Store.Scratch.Copy([]byte(word)) }

// replyEntry writes an entry, in an array with room for some more elements.
func replyEntry(c *call, e *stream.Entry, more int) {
	c.Reply.Array(2 + more)
	replyID(c, e.ID)
	c.Reply.Array(2 * e.Pairs)
	scratch := &c.Engine.Keyspace.Store.Scratch
	for range e.Pairs {
		field, value := e.NextPair(scratch)
		c.Reply.Bulk(field)
		c.Reply.Bulk(value)
	}
}

// replyRange writes an array of at most count entries.
func replyRange(c *call, s *stream.Stream, start, end stream.ID, count int64, reverse bool) {
	var cursor stream.Cursor
	at, n := c.Reply.Later(), 0
	if reverse {
		for s.SeekAfter(&cursor, end); int64(n) < count && cursor.Previous() && !cursor.ID.Less(start); n++ {
			replyEntry(c, &cursor.Entry, 0)
		}
	} else {
		for s.Seek(&cursor, start); int64(n) < count && cursor.Next() && !end.Less(cursor.ID); n++ {
			replyEntry(c, &cursor.Entry, 0)
		}
	}
	c.Reply.FillArray(at, n)
}

// existingStream is for commands that fail if there is no key.
func existingStream(e *keyspace.Entry) (*stream.Stream, error) {
	if !e.Exists() {
		return nil, errNoSuchKey
	}
	return e.Stream()
}

func xlen(c *call) error {
	s, err := c.Read(1).Stream()
	return replyCount(c, s.Count(), err)
}

func xrange(reverse bool) handler {
	return func(c *call) error {
		lower, upper := c.Args[2], c.Args[3]
		if reverse {
			lower, upper = upper, lower
		}
		start, end, err := parseIDRange(lower, upper)
		count := int64(math.MaxInt64)
		for i := 4; i < len(c.Args) && err == nil; i += 2 {
			if !c.Is(i, "count") || i+1 == len(c.Args) {
				return errSyntax
			}
			count, err = c.Int(i + 1)
		}
		if err != nil {
			return err
		}
		s, err := c.Read(1).Stream()
		switch {
		case s == nil:
			c.Reply.Array(0)
		case count <= 0:
			c.Reply.NullArray()
		default:
			replyRange(c, s, start, end, count, reverse)
		}
		return err
	}
}

const errSetIDSmaller engine.Error = "ERR The ID specified in XSETID is smaller than "

func parseSetID(c *call) (last, maxDeleted stream.ID, added int64, err error) {
	last, err = parseID(c.Args[2], 0)
	added = -1
	for i := 3; i < len(c.Args) && err == nil; i += 2 {
		switch hasValue := i+1 < len(c.Args); {
		case c.Is(i, "entriesadded") && hasValue:
			if added, err = c.Int(i + 1); added < 0 {
				err = engine.Error("ERR entries_added must be positive")
			}
		case c.Is(i, "maxdeletedid") && hasValue:
			if maxDeleted, err = parseID(c.Args[i+1], 0); err == nil && last.Less(maxDeleted) {
				err = errSetIDSmaller + "the provided max_deleted_entry_id"
			}
		default:
			err = errSyntax
		}
	}
	return last, maxDeleted, added, err
}

func xsetid(c *call) error {
	last, maxDeleted, added, err := parseSetID(c)
	if err != nil {
		return err
	}
	e := c.Write(1)
	s, err := existingStream(e)
	switch {
	case err != nil:
		return err
	case last.Less(s.MaxDeletedID):
		return errSetIDSmaller + "current max_deleted_entry_id"
	case last.Less(s.TopID()):
		return errSetIDSmaller + "the target stream top item"
	case added >= 0 && added < int64(s.Count()):
		return engine.Error("ERR The entries_added specified in XSETID is smaller than the target stream length")
	}
	if s.Rewind(last); added >= 0 {
		s.Added = uint64(added)
	}
	if !maxDeleted.IsZero() {
		s.MaxDeletedID = maxDeleted
	}
	e.Amended(streamEvent("xsetid"))
	c.Reply.OK()
	return nil
}
