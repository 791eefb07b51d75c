package commands

import (
	"math"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
)

const tipEachShard = "request_policy:multi_shard response_policy:all_succeeded"

var setStringCommands = []command{
	{Name: "set", Arity: -3, Flags: grows | brief, Keys: key(modify | engine.VariableFlags), FindKeys: setKeys, Run: set,
		Since: "1.0.0", Syntax: "key:key value [NX | XX | " + comparisonSyntax + "] [GET] [" + deadlineSyntax + " | KEEPTTL]",
		Summary: "Stores a string in place of whatever the key held."},
	{Name: "setnx", Arity: 3, Flags: grows | fast, Keys: key(engine.OW | engine.Insert), Run: msetnx, ReplacedBy: "SET with NX",
		Since: "1.0.0", Syntax: "key:key value", Summary: "Stores a string unless the key exists."},
	{Name: "setex", Arity: 4, Flags: grows | brief, Keys: key(overwrite), Run: setex(optEX), ReplacedBy: "SET with EX",
		Since: "2.0.0", Syntax: "key:key seconds:int value", Summary: "Stores a string that lasts some seconds."},
	{Name: "psetex", Arity: 4, Flags: grows | brief, Keys: key(overwrite), Run: setex(optPX), ReplacedBy: "SET with PX",
		Since: "2.6.0", Syntax: "key:key milliseconds:int value", Summary: "Stores a string that lasts some milliseconds."},
	{Name: "getset", Arity: 3, Flags: grows | fast, Keys: key(modify), Run: getset, ReplacedBy: "SET with GET",
		Since: "1.0.0", Syntax: "key:key value", Summary: "Stores a string and gives the one it replaces."},
	{Name: "mset", Arity: -3, Flags: grows | brief, Keys: engine.KeyRange(1, -1, 2, overwrite), Run: mset, Tips: tipEachShard,
		Since: "1.0.1", Syntax: "<key:key value> ...", Summary: "Stores several strings at once."},
	{Name: "msetnx", Arity: -3, Flags: grows | brief, Keys: engine.KeyRange(1, -1, 2, engine.OW|engine.Insert), Run: msetnx,
		Since: "1.0.1", Syntax: "<key:key value> ...", Summary: "Stores several strings, or none if one of the keys exists."},
	{Name: "msetex", Arity: -4, Flags: grows | brief, Keys: engine.CountedKeys(1, 2, overwrite), Run: msetex, Tips: tipEachShard,
		Since: "8.4.0", Syntax: "numkeys:int <key:key value> ... [NX | XX] [" + deadlineSyntax + " | KEEPTTL]",
		Summary: "Stores several strings with one deadline."},
}

var eventSet = event(config.EventsString, "set")

func setKeys(args [][]byte) []engine.KeyUse {
	for _, arg := range args[3:] {
		if optionNamed(arg) == optGet {
			return []engine.KeyUse{{Index: 1, Flags: modify}}
		}
	}
	return []engine.KeyUse{{Index: 1, Flags: overwrite}}
}

func set(c *call) error {
	var o setOptions
	if err := o.parse(c, 3, ^optPersist); err != nil {
		return err
	}
	return setWith(c, c.Args[2], &o)
}

func setex(unit option) handler {
	return func(c *call) error { return setWith(c, c.Args[3], &setOptions{given: unit, timeAt: 2}) }
}

func getset(c *call) error { return setWith(c, c.Args[2], &setOptions{given: optGet}) }

func setWith(c *call, value []byte, o *setOptions) error {
	deadline, err := o.deadline(c)
	if err != nil {
		return err
	}
	e := c.Write(1)
	if o.given&optGet != 0 {
		e.CountRead()
		if err := replyString(c, e); err != nil {
			return err
		}
	}
	permitted, err := o.permit(c, e)
	switch {
	case !permitted:
	case deadline != keyspace.NoDeadline && hasPassed(c, deadline):
		expireAt(c, e, deadline)
	default:
		o.put(c, e, value, deadline)
		if e.Changed(eventSet); deadline != keyspace.NoDeadline {
			e.Notify(eventExpire)
		}
	}
	switch {
	case o.given&optGet != 0:
	case permitted:
		c.Reply.OK()
	default:
		c.Reply.Null()
	}
	return err
}

// put stores a string. It logs a plain SET in place of a request that has options
// or is MSETEX, since older servers know neither of those in full.
func (o *setOptions) put(c *call, e *keyspace.Entry, value []byte, deadline int64) {
	if o.given&optKeepTTL != 0 {
		deadline = e.Deadline()
	}
	old := e.Kind()
	e.SetString(value, deadline)
	e.NotifyReplaced(old)
	if o.given != 0 || c.Command.Keys[0].Counted {
		logString(c, e)
	}
}

// logString logs commands that make a key what it now is: a string, or nothing.
func logString(c *call, e *keyspace.Entry) {
	switch {
	case !c.Logging():
	case !e.Exists():
		c.LogAs("DEL", e.Name())
	case e.Deadline() == keyspace.NoDeadline:
		c.LogAs("SET", e.Name(), e.Bytes())
	default:
		c.LogAs("SET", e.Name(), e.Bytes(), []byte("PXAT"), c.Digits(e.Deadline()))
	}
}

func mset(c *call) error {
	if len(c.Args)%2 == 0 {
		return c.ArityError()
	}
	setPairs(c, 1, len(c.Args), &setOptions{}, keyspace.NoDeadline)
	c.Reply.OK()
	return nil
}

func msetnx(c *call) error {
	if len(c.Args)%2 == 0 {
		return c.ArityError()
	}
	absent := allKeysAre(c, 1, len(c.Args), false)
	if absent {
		setPairs(c, 1, len(c.Args), &setOptions{}, keyspace.NoDeadline)
	}
	c.Reply.Flag(absent)
	return nil
}

func msetex(c *call) error {
	const errCount engine.Error = "ERR invalid numkeys value"
	count, err := intAtLeast(c, 1, 1, errCount)
	if err != nil || count > math.MaxInt32 {
		return errCount
	}
	end := 2 + 2*count
	if end > len(c.Args) {
		return engine.Error("ERR wrong number of key-value pairs")
	}
	var o setOptions
	if err := o.parse(c, end, optPresence|optDeadline|optKeepTTL); err != nil {
		return err
	}
	deadline, err := o.deadline(c)
	if err != nil {
		return err
	}
	permitted := o.given&optPresence == 0 || allKeysAre(c, 2, end, o.given&optXX != 0)
	if permitted {
		setPairs(c, 2, end, &o, deadline)
	}
	c.Reply.Flag(permitted)
	return nil
}

// allKeysAre reports whether the keys of the pairs in [from, to) all exist, or all do not.
func allKeysAre(c *call, from, to int, existing bool) bool {
	for i := from; i < to; i += 2 {
		e := c.Write(i)
		if e.Exists() != existing {
			return false
		}
		e.Done()
	}
	return true
}

func setPairs(c *call, from, to int, o *setOptions, deadline int64) {
	for i := from; i < to; i += 2 {
		e := c.Write(i)
		if o.put(c, e, c.Args[i+1], deadline); deadline != keyspace.NoDeadline {
			e.Notify(eventExpire)
		}
		e.Changed(eventSet)
		e.Done()
	}
}
