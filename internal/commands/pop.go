package commands

import (
	"math"
	"strings"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/numeric"
)

// This file has what the pops of lists, sets and sorted sets share.

const waitSyntax = "key:key ... timeout:double"

var waitKeys = engine.KeyRange(1, -2, 1, take)

// A countedPop is the arguments of LPOP and its like: a key, and a count that is 1 if absent.
type countedPop struct {
	entry   *keyspace.Entry
	count   int
	counted bool
}

func beginPop(c *call, kind keyspace.Kind) (p countedPop, err error) {
	switch p.count, p.counted = 1, len(c.Args) > 2; {
	case len(c.Args) > 3:
		err = errSyntax
	case p.counted:
		p.count, err = intAtLeast(c, 2, 0, errOutOfRange+", must be positive")
	}
	if err == nil {
		p.entry, err = writeKind(c, kind)
	}
	return p, err
}

// waitDeadline reads a timeout in seconds, and returns when it ends, or 0 for never.
func waitDeadline(c *call, i int) (int64, error) {
	seconds, ok := numeric.ParseExtended(c.Args[i])
	if !ok {
		return 0, engine.Error("ERR timeout is not a float or out of range")
	}
	switch ms, ok := seconds.CeilMillis(); {
	case !ok || ms > math.MaxInt64-c.Now():
		return 0, engine.Error("ERR timeout is out of range")
	case ms < 0:
		return 0, engine.Error("ERR timeout is negative")
	case ms == 0:
		return 0, nil
	default:
		return c.Now() + ms, nil
	}
}

// A multiPop is the arguments of LMPOP, ZMPOP and their blocking forms.
type multiPop struct {
	entry     *keyspace.Entry
	secondEnd bool // RIGHT or MAX
	count     int
}

// beginMultiPop leaves the entry nil if firstOfKind does, or on an error.
func beginMultiPop(c *call, kind keyspace.Kind, ends ...string) (p multiPop, err error) {
	firstKey := c.Command.Keys[0].Index + 1
	keys, err := intAtLeast(c, firstKey-1, 1, errNumKeys)
	if err != nil {
		return p, err
	}
	if keys >= len(c.Args)-firstKey {
		return p, errSyntax
	}
	keysEnd := firstKey + keys
	end, err := choice(c, keysEnd, ends...)
	p.secondEnd = end == 1
	for i := keysEnd + 1; i < len(c.Args) && err == nil; i += 2 {
		if p.count != 0 || !c.Is(i, "count") || i+1 == len(c.Args) {
			return p, errSyntax
		}
		p.count, err = intAtLeast(c, i+1, 1, "ERR count should be greater than 0")
	}
	var deadline int64
	if p.count = max(p.count, 1); err == nil && c.Command.Flags&blocks != 0 {
		deadline, err = waitDeadline(c, 1)
	}
	if err == nil {
		p.entry, err = firstOfKind(c, kind, firstKey, keysEnd, deadline)
	}
	return p, err
}

// beginReply holds the count to a collection's length, and writes all that precedes the elements.
func (p *multiPop) beginReply(c *call, length int) {
	p.count = min(p.count, length)
	c.Reply.Array(2)
	c.Reply.Bulk(p.entry.Name())
	c.Reply.Array(p.count)
}

// firstOfKind returns the first key in [from, to) that exists. If none does it
// returns nil, having replied or made a blocking command wait.
func firstOfKind(c *call, kind keyspace.Kind, from, to int, deadline int64) (*keyspace.Entry, error) {
	for i := from; i < to; i++ {
		switch e := c.Write(i); e.Kind() {
		case kind:
			return e, nil
		case keyspace.None:
			e.Done()
		default:
			return nil, keyspace.ErrWrongType
		}
	}
	if c.Command.Flags&blocks != 0 {
		return nil, c.Block(kind, c.Args[from:to], deadline)
	}
	c.Reply.NullArray()
	return nil, nil
}

// firstToPop is firstOfKind for commands that take keys and then a timeout.
func firstToPop(c *call, kind keyspace.Kind) (*keyspace.Entry, error) {
	last := len(c.Args) - 1
	deadline, err := waitDeadline(c, last)
	if err != nil {
		return nil, err
	}
	return firstOfKind(c, kind, 1, last, deadline)
}

// logPop logs a pop that chose among keys as the plain one that its event names.
func logPop(c *call, e *keyspace.Entry, popped keyspace.Event, count ...[]byte) {
	if c.Logging() {
		c.LogAs(strings.ToUpper(popped.Name), append([][]byte{e.Name()}, count...)...)
	}
}
