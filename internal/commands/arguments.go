package commands

import (
	"math"
	"strconv"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/numeric"
)

const (
	errSyntax                  = engine.ErrSyntax
	errNotFloat   engine.Error = "ERR value is not a valid float"
	errOutOfRange engine.Error = "ERR value is out of range"
	errNoSuchKey  engine.Error = "ERR no such key"
	errNumKeys    engine.Error = "ERR numkeys should be greater than 0"
	errLimit      engine.Error = "ERR LIMIT can't be negative"
)

// intAtLeast reads an integer, and gives one error for anything else or less.
func intAtLeast(c *call, i int, low int64, otherwise engine.Error) (int, error) {
	n, ok := numeric.ParseInt(c.Args[i])
	if !ok || n < low {
		return 0, otherwise
	}
	return int(n), nil
}

func intBetween(c *call, i int, low, high int64) (int, error) {
	n, err := c.Int(i)
	if err == nil && (n < low || n > high) {
		err = errOutOfRange + engine.Error(", value must between "+strconv.FormatInt(low, 10)+" and "+strconv.FormatInt(high, 10))
	}
	return int(n), err
}

// signedCount reads an integer whose sign gives a direction, so it must have a negation.
func signedCount(c *call, i int) (int, error) { return intBetween(c, i, -math.MaxInt64, math.MaxInt64) }

// optionalCount reads the last argument of LPOP and its like, which is 1 if absent.
func optionalCount(c *call) (count int, given bool, err error) {
	if len(c.Args) == 2 {
		return 1, false, nil
	}
	count, err = intAtLeast(c, 2, 0, errOutOfRange+", must be positive")
	return count, true, err
}

// twoInts reads the arguments at i and after it.
func twoInts(c *call, i int) (first, second int64, err error) {
	if first, err = c.Int(i); err == nil {
		second, err = c.Int(i + 1)
	}
	return first, second, err
}

// choice returns the position among words of the one that an argument is.
func choice(c *call, i int, words ...string) (int, error) {
	for n, word := range words {
		if c.Is(i, word) {
			return n, nil
		}
	}
	return 0, errSyntax
}

// indexRange turns inclusive indexes, which count from the end if negative, into
// the part [from, to) of a collection.
func indexRange(start, stop int64, length int) (from, to int) {
	if start < 0 {
		start = max(start+int64(length), 0)
	}
	if stop < 0 {
		stop += int64(length)
	}
	if stop = min(stop, int64(length)-1); start > stop {
		return 0, 0
	}
	return int(start), int(stop) + 1
}

// byteRange is indexRange for strings, where an end before the start means the first byte.
func byteRange(start, stop int64, length int) (from, to int) {
	return indexRange(start, max(stop, -int64(length)), length)
}

// database reads the index of a database.
func database(c *call, i int) (*keyspace.DB, error) {
	index, err := intBetween(c, i, math.MinInt32, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	return databaseAt(c, index)
}

func databaseAt(c *call, index int) (*keyspace.DB, error) {
	if index < 0 || index >= c.Engine.Keyspace.Databases() {
		return nil, engine.Error("ERR DB index is out of range")
	}
	return c.Engine.Keyspace.DB(index), nil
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
	firstKey, keysEnd int
	fromEnd           bool // the second of the two ends was chosen
	count             int
	deadline          int64
}

func parseMultiPop(c *call, ends ...string) (p multiPop, err error) {
	p.firstKey = c.Command.Keys[0].Index + 1
	keys, err := intAtLeast(c, p.firstKey-1, 1, errNumKeys)
	if err != nil {
		return p, err
	}
	if keys >= len(c.Args)-p.firstKey {
		return p, errSyntax
	}
	p.keysEnd = p.firstKey + keys
	end, err := choice(c, p.keysEnd, ends...)
	p.fromEnd = end == 1
	for i := p.keysEnd + 1; i < len(c.Args) && err == nil; i += 2 {
		if p.count != 0 || !c.Is(i, "count") || i+1 == len(c.Args) {
			return p, errSyntax
		}
		p.count, err = intAtLeast(c, i+1, 1, "ERR count should be greater than 0")
	}
	if p.count = max(p.count, 1); err == nil && c.Command.Flags&blocks != 0 {
		p.deadline, err = waitDeadline(c, 1)
	}
	return p, err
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
