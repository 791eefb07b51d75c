package commands

import (
	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
)

const (
	left  = datatypes.Left
	right = datatypes.Right
)

var listCommands = []command{
	{Name: "lpush", Arity: -3, Flags: grows | fast, Keys: key(insert), Run: push(left, true),
		Since: "1.0.0", Syntax: "key:key element ...", Summary: "Adds elements at the head of a list."},
	{Name: "rpush", Arity: -3, Flags: grows | fast, Keys: key(insert), Run: push(right, true),
		Since: "1.0.0", Syntax: "key:key element ...", Summary: "Adds elements at the tail of a list."},
	{Name: "lpushx", Arity: -3, Flags: grows | fast, Keys: key(insert), Run: push(left, false),
		Since: "2.2.0", Syntax: "key:key element ...", Summary: "Adds elements at the head of a list that exists."},
	{Name: "rpushx", Arity: -3, Flags: grows | fast, Keys: key(insert), Run: push(right, false),
		Since: "2.2.0", Syntax: "key:key element ...", Summary: "Adds elements at the tail of a list that exists."},
	{Name: "llen", Arity: 2, Flags: reads | fast, Keys: key(inspect), Run: llen,
		Since: "1.0.0", Syntax: "key:key", Summary: "Counts the elements of a list."},
	{Name: "lindex", Arity: 3, Flags: reads | brief, Keys: key(access), Run: lindex,
		Since: "1.0.0", Syntax: "key:key index:int", Summary: "Reads the element at an index."},
	{Name: "lset", Arity: 4, Flags: grows, Keys: key(update), Run: lset,
		Since: "1.0.0", Syntax: "key:key index:int element", Summary: "Replaces the element at an index."},
	{Name: "lrange", Arity: 4, Flags: reads | brief, Keys: key(access), Run: lrange,
		Since: "1.0.0", Syntax: "key:key start:int stop:int", Summary: "Reads the elements between two indexes."},
	{Name: "ltrim", Arity: 4, Flags: writes, Keys: key(remove), Run: ltrim,
		Since: "1.0.0", Syntax: "key:key start:int stop:int", Summary: "Keeps only the elements between two indexes."},
	{Name: "linsert", Arity: 5, Flags: grows, Keys: key(insert), Run: linsert,
		Since: "2.2.0", Syntax: "key:key <BEFORE | AFTER> pivot element", Summary: "Adds an element next to another."},
	{Name: "lrem", Arity: 4, Flags: writes, Keys: key(remove), Run: lrem,
		Since: "1.0.0", Syntax: "key:key count:int element", Summary: "Removes copies of an element."},
	{Name: "lpos", Arity: -3, Flags: reads, Keys: key(access), Run: lpos,
		Since: "6.0.6", Syntax: "key:key element [RANK rank:int] [COUNT num-matches:int] [MAXLEN len:int]", Summary: "Finds the indexes of an element."},
}

// listEvent names what was done at an end, as in "lpush".
func listEvent(end datatypes.End, onLeft, onRight string) keyspace.Event {
	if end == left {
		return event(config.EventsList, onLeft)
	}
	return event(config.EventsList, onRight)
}

func pushEvent(end datatypes.End) keyspace.Event { return listEvent(end, "lpush", "rpush") }
func popEvent(end datatypes.End) keyspace.Event  { return listEvent(end, "lpop", "rpop") }

func push(end datatypes.End, create bool) handler {
	return func(c *call) error {
		e := c.Write(1)
		list, err := e.List()
		if err != nil || !create && !e.Exists() {
			return replyCount(c, 0, err)
		}
		for _, element := range c.Args[2:] {
			list.Push(end, element)
		}
		e.Changed(pushEvent(end))
		return replyCount(c, list.Len(), nil)
	}
}

func llen(c *call) error {
	list, err := c.Read(1).List()
	return replyCount(c, list.Len(), err)
}

// listIndex reads the index at position 2, which counts from the end if negative.
func listIndex(c *call, list *datatypes.List) (index int, exists bool, err error) {
	n, err := c.Int(2)
	if index = int(n); index < 0 {
		index += list.Len()
	}
	return index, err == nil && index >= 0 && index < list.Len(), err
}

func lindex(c *call) error {
	list, err := c.Read(1).List()
	if list.Len() == 0 {
		c.Reply.Null()
		return err
	}
	index, exists, err := listIndex(c, &list)
	if exists {
		c.Reply.Bulk(list.At(index))
	} else {
		c.Reply.Null()
	}
	return err
}

func lset(c *call) error {
	e := c.Write(1)
	if !e.Exists() {
		return errNoSuchKey
	}
	list, err := e.List()
	if err != nil {
		return err
	}
	index, exists, err := listIndex(c, &list)
	if err != nil {
		return err
	}
	if !exists {
		return engine.Error("ERR index out of range")
	}
	list.Set(index, c.Args[3])
	e.Changed(event(config.EventsList, "lset"))
	c.Reply.OK()
	return nil
}

func lrange(c *call) error {
	start, stop, err := twoInts(c, 2)
	if err != nil {
		return err
	}
	list, err := c.Read(1).List()
	if err != nil {
		return err
	}
	from, to := indexRange(start, stop, list.Len())
	reply := c.Reply
	reply.Array(to - from)
	list.Range(from, to-from, func(element []byte) bool {
		reply.Bulk(element)
		return true
	})
	return nil
}

func ltrim(c *call) error {
	start, stop, err := twoInts(c, 2)
	if err != nil {
		return err
	}
	e := c.Write(1)
	list, err := e.List()
	if err == nil && e.Exists() {
		from, to := indexRange(start, stop, list.Len())
		list.Trim(right, list.Len()-to)
		list.Trim(left, from)
		e.Changed(event(config.EventsList, "ltrim"))
	}
	c.Reply.OK()
	return err
}

func linsert(c *call) error {
	after, err := choice(c, 2, "before", "after")
	if err != nil {
		return err
	}
	e := c.Write(1)
	list, err := e.List()
	if err != nil || !e.Exists() {
		return replyCount(c, 0, err)
	}
	pivot := -1
	list.Find(c.Args[3], left, list.Len(), func(index int) bool {
		pivot = index
		return false
	})
	if pivot < 0 {
		return replyCount(c, -1, nil)
	}
	list.Insert(pivot+after, c.Args[4])
	e.Changed(event(config.EventsList, "linsert"))
	return replyCount(c, list.Len(), nil)
}

func lrem(c *call) error {
	count, err := signedCount(c, 2)
	if err != nil {
		return err
	}
	e := c.Write(1)
	list, err := e.List()
	if err != nil {
		return err
	}
	removed := list.Remove(c.Args[3], count < 0, orAll(max(count, -count)))
	if removed > 0 {
		e.Changed(event(config.EventsList, "lrem"))
	}
	return replyCount(c, removed, nil)
}

func lpos(c *call) (err error) {
	rank, count, window, counted := 1, 1, 0, false
	for i := 3; i < len(c.Args) && err == nil; i += 2 {
		switch {
		case i+1 == len(c.Args):
			err = errSyntax
		case c.Is(i, "rank"):
			if rank, err = signedCount(c, i+1); err == nil && rank == 0 {
				err = engine.Error("ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ... " +
					"or use negative to start from the end of the list")
			}
		case c.Is(i, "count"):
			count, err = intAtLeast(c, i+1, 0, "ERR COUNT can't be negative")
			counted = true
		case c.Is(i, "maxlen"):
			window, err = intAtLeast(c, i+1, 0, "ERR MAXLEN can't be negative")
		default:
			err = errSyntax
		}
	}
	if err != nil {
		return err
	}
	list, err := c.Read(1).List()
	if err != nil {
		return err
	}
	var buffer [8]int
	found, skip := buffer[:0], max(rank, -rank)
	list.Find(c.Args[2], rank < 0, orAll(window), func(index int) bool {
		if skip--; skip <= 0 {
			found = append(found, index)
		}
		return len(found) < orAll(count)
	})
	if counted {
		c.Reply.Array(len(found))
	} else if len(found) == 0 {
		c.Reply.Null()
	}
	for _, index := range found {
		c.Reply.Count(index)
	}
	return nil
}
