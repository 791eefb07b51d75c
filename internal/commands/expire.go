package commands

import (
	"math"
	"strings"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
)

const expireConditions = " [NX | XX | GT | LT]"

var expireCommands = []command{
	{Name: "expire", Arity: -3, Flags: writes | fast, Keys: key(update), Run: expire(optEX), Categories: onKeys,
		Since: "1.0.0", Syntax: "key:key seconds:int" + expireConditions, Summary: "Has a key expire after some seconds."},
	{Name: "pexpire", Arity: -3, Flags: writes | fast, Keys: key(update), Run: expire(optPX), Categories: onKeys,
		Since: "2.6.0", Syntax: "key:key milliseconds:int" + expireConditions, Summary: "Has a key expire after some milliseconds."},
	{Name: "expireat", Arity: -3, Flags: writes | fast, Keys: key(update), Run: expire(optEXAT), Categories: onKeys,
		Since: "1.2.0", Syntax: "key:key unix-time-seconds:time" + expireConditions, Summary: "Has a key expire at a time in Unix seconds."},
	{Name: "pexpireat", Arity: -3, Flags: writes | fast, Keys: key(update), Run: expire(optPXAT), Categories: onKeys,
		Since: "2.6.0", Syntax: "key:key unix-time-milliseconds:time" + expireConditions, Summary: "Has a key expire at a time in Unix milliseconds."},
	{Name: "persist", Arity: 2, Flags: writes | fast, Keys: key(update), Run: persist, Categories: onKeys,
		Since: "2.2.0", Syntax: "key:key", Summary: "Removes a key's deadline."},
	{Name: "ttl", Arity: 2, Flags: reads | fast, Keys: key(access), Run: timeToLive(optEX), Categories: onKeys, Tips: engine.TipVaries,
		Since: "1.0.0", Syntax: "key:key", Summary: "Gives the seconds that a key has left."},
	{Name: "pttl", Arity: 2, Flags: reads | fast, Keys: key(access), Run: timeToLive(optPX), Categories: onKeys, Tips: engine.TipVaries,
		Since: "2.6.0", Syntax: "key:key", Summary: "Gives the milliseconds that a key has left."},
	{Name: "expiretime", Arity: 2, Flags: reads | fast, Keys: key(access), Run: timeToLive(optEXAT), Categories: onKeys,
		Since: "7.0.0", Syntax: "key:key", Summary: "Gives a key's deadline in Unix seconds."},
	{Name: "pexpiretime", Arity: 2, Flags: reads | fast, Keys: key(access), Run: timeToLive(optPXAT), Categories: onKeys,
		Since: "7.0.0", Syntax: "key:key", Summary: "Gives a key's deadline in Unix milliseconds."},
}

var eventExpire = genericEvent("expire")

// toDeadline converts a time in the unit of EX, PX, EXAT or PXAT.
func toDeadline(c *call, n int64, unit option) (int64, error) {
	if unit&(optEX|optEXAT) != 0 {
		if n > math.MaxInt64/1000 || n < math.MinInt64/1000 {
			return 0, invalidDeadline(c)
		}
		n *= 1000
	}
	if unit&(optEX|optPX) != 0 {
		if n > math.MaxInt64-c.Now() {
			return 0, invalidDeadline(c)
		}
		n += c.Now()
	}
	return n, nil
}

func invalidDeadline(c *call) error {
	return engine.Error("ERR invalid expire time in '" + c.Command.Name + "' command")
}

// hasPassed reports whether a new deadline deletes the key at once.
func hasPassed(c *call, deadline int64) bool { return c.Engine.Keyspace.HasPassed(deadline) }

// expireAt gives a key a deadline and logs that. If it has passed, the key need not exist.
func expireAt(c *call, e *keyspace.Entry, deadline int64) {
	if hasPassed(c, deadline) {
		deleteAndLog(c, e)
		return
	}
	e.SetDeadline(deadline)
	if e.Changed(eventExpire); c.Logging() {
		c.LogAs("PEXPIREAT", e.Name(), c.Digits(deadline))
	}
}

// removeDeadline reports whether the key had one.
func removeDeadline(e *keyspace.Entry) bool {
	if e.Deadline() == keyspace.NoDeadline {
		return false
	}
	e.SetDeadline(keyspace.NoDeadline)
	e.Changed(genericEvent("persist"))
	return true
}

type expireCondition struct{ nx, xx, gt, lt bool }

// add reports whether a word is a condition.
func (w *expireCondition) add(word []byte) bool {
	switch {
	case engine.Is(word, "nx"):
		w.nx = true
	case engine.Is(word, "xx"):
		w.xx = true
	case engine.Is(word, "gt"):
		w.gt = true
	case engine.Is(word, "lt"):
		w.lt = true
	default:
		return false
	}
	return true
}

func (w *expireCondition) parse(c *call) error {
	for i := 3; i < len(c.Args); i++ {
		if !w.add(c.Args[i]) {
			return engine.Error("ERR Unsupported option " + strings.TrimRight(string(verbatim(c.Args[i])), "\r\n"))
		}
	}
	switch {
	case w.nx && (w.xx || w.gt || w.lt):
		return engine.Error("ERR NX and XX, GT or LT options at the same time are not compatible")
	case w.gt && w.lt:
		return engine.Error("ERR GT and LT options at the same time are not compatible")
	}
	return nil
}

// permits counts no deadline as the latest of all.
func (w *expireCondition) permits(old, deadline int64) bool {
	if old == keyspace.NoDeadline {
		return !w.xx && !w.gt
	}
	return !w.nx && (!w.gt || deadline > old) && (!w.lt || deadline < old)
}

func expire(unit option) handler {
	return func(c *call) error {
		var when expireCondition
		if err := when.parse(c); err != nil {
			return err
		}
		deadline, err := c.Int(2)
		if err == nil {
			deadline, err = toDeadline(c, deadline, unit)
		}
		if err != nil {
			return err
		}
		e := c.Write(1)
		permitted := e.Exists() && when.permits(e.Deadline(), deadline)
		if permitted {
			expireAt(c, e, deadline)
		}
		c.Reply.Flag(permitted)
		return nil
	}
}

func persist(c *call) error {
	c.Reply.Flag(removeDeadline(c.Write(1)))
	return nil
}

func timeToLive(unit option) handler {
	return func(c *call) error {
		e := examine(c, 1)
		n := e.Deadline()
		switch {
		case !e.Exists():
			return replyCount(c, -2, nil)
		case n == keyspace.NoDeadline:
			return replyCount(c, -1, nil)
		case unit&(optEX|optPX) != 0:
			n -= c.Now()
		}
		if unit&(optEX|optEXAT) != 0 {
			n = int64((uint64(n) + 500) / 1000)
		}
		c.Reply.Int(n)
		return nil
	}
}
