package commands

import (
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
)

var stringCommands = []command{
	{Name: "get", Arity: 2, Flags: reads | fast, Keys: key(access), Run: get,
		Since: "1.0.0", Syntax: "key:key", Summary: "Reads a string."},
	{Name: "mget", Arity: -2, Flags: reads | fast, Keys: keysFrom(1, access), Run: mget, Tips: "request_policy:multi_shard",
		Since: "1.0.0", Syntax: "key:key ...", Summary: "Reads several strings, with null for each key that holds none."},
	{Name: "getdel", Arity: 2, Flags: writes | fast, Keys: key(take), Run: getdel,
		Since: "6.2.0", Syntax: "key:key", Summary: "Reads a string and deletes it."},
	{Name: "getex", Arity: -2, Flags: writes | fast, Keys: key(modify), Run: getex,
		Since: "6.2.0", Syntax: "key:key [" + deadlineSyntax + " | PERSIST]", Summary: "Reads a string and changes its deadline."},
	{Name: "strlen", Arity: 2, Flags: reads | fast, Keys: key(inspect), Run: strlen,
		Since: "2.2.0", Syntax: "key:key", Summary: "Counts the bytes of a string."},
	{Name: "getrange", Arity: 4, Flags: reads | brief, Keys: key(access), Run: getrange,
		Since: "2.4.0", Syntax: "key:key start:int end:int", Summary: "Reads part of a string."},
	{Name: "substr", Arity: 4, Flags: reads | brief, Keys: key(access), Run: getrange, ReplacedBy: "GETRANGE",
		Since: "1.0.0", Syntax: "key:key start:int end:int", Summary: "Reads part of a string."},
	{Name: "setrange", Arity: 4, Flags: grows, Keys: key(update), Run: setrange,
		Since: "2.2.0", Syntax: "key:key offset:int value", Summary: "Writes over part of a string, padding it with zero bytes if need be."},
	{Name: "append", Arity: 3, Flags: grows | fast, Keys: key(insert), Run: appendString,
		Since: "2.0.0", Syntax: "key:key value", Summary: "Adds bytes to the end of a string."},
}

// replyString replies with a key's string, or null.
func replyString(c *call, e *keyspace.Entry) error {
	value, err := e.Text()
	c.Reply.BulkOrNull(value, e.Exists())
	return err
}

func get(c *call) error { return replyString(c, c.Read(1)) }

func mget(c *call) error {
	c.Reply.Array(len(c.Args) - 1)
	for i := 1; i < len(c.Args); i++ {
		e := c.Read(i)
		c.Reply.BulkOrNull(e.Bytes(), e.Kind() == keyspace.String)
		e.Done()
	}
	return nil
}

func getdel(c *call) error {
	e := c.Read(1)
	if err := replyString(c, e); err != nil {
		return err
	}
	deleteAndLog(c, e)
	return nil
}

func getex(c *call) error {
	var o setOptions
	if err := o.parse(c, 2, optDeadline|optPersist); err != nil {
		return err
	}
	e := c.Read(1)
	if err := replyString(c, e); err != nil || !e.Exists() {
		return err
	}
	deadline, err := o.deadline(c)
	switch {
	case err != nil:
	case deadline != keyspace.NoDeadline:
		expireAt(c, e, deadline)
	case o.given&optPersist != 0 && removeDeadline(e):
		c.LogAs("PERSIST", e.Name())
	}
	return err
}

func strlen(c *call) error {
	value, err := c.Read(1).Text()
	return replyCount(c, len(value), err)
}

func getrange(c *call) error {
	start, stop, err := twoInts(c, 2)
	if err != nil {
		return err
	}
	value, err := c.Read(1).Text()
	from, to := byteRange(start, stop, len(value))
	if start < 0 && start > stop {
		from, to = 0, 0
	}
	c.Reply.Bulk(value[from:to])
	return err
}

func checkStringSize(c *call, offset, size int) error {
	if offset > c.Engine.MaxValueBytes()-size {
		return engine.Error("ERR string exceeds maximum allowed size (proto-max-bulk-len)")
	}
	return nil
}

// editString returns a string for editing, padded with zero bytes to at least a size.
func editString(e *keyspace.Entry, size int) []byte {
	old := len(e.Bytes())
	value := e.Splice(old, 0, max(size-old, 0))
	clear(value[old:])
	return value
}

func setrange(c *call) error {
	offset, err := c.Int(2)
	if err != nil {
		return err
	}
	if offset < 0 {
		return engine.Error("ERR offset is out of range")
	}
	e, patch := c.Write(1), c.Args[3]
	value, err := e.Text()
	if err != nil || len(patch) == 0 {
		return replyCount(c, len(value), err)
	}
	if err := checkStringSize(c, int(offset), len(patch)); err != nil {
		return err
	}
	value = editString(e, int(offset)+len(patch))
	copy(value[offset:], patch)
	e.Changed(event(config.EventsString, "setrange"))
	return replyCount(c, len(value), nil)
}

func appendString(c *call) error {
	e, tail := c.Write(1), c.Args[2]
	value, err := e.Text()
	if err == nil {
		err = checkStringSize(c, len(value), len(tail))
	}
	if err != nil {
		return err
	}
	if e.Exists() {
		copy(e.Splice(len(value), 0, len(tail))[len(value):], tail)
	} else {
		e.SetString(tail, keyspace.NoDeadline)
	}
	e.Changed(event(config.EventsString, "append"))
	return replyCount(c, len(value)+len(tail), nil)
}
