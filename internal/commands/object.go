package commands

import (
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
)

var inspectedKey = engine.Key(2, inspect)

var objectCommands = []command{
	{Name: "object", Arity: -2, Categories: onKeys, Since: "2.2.3", Summary: "Shows how a key is held.", Subcommands: []command{
		{Name: "encoding", Arity: 3, Flags: reads, Keys: inspectedKey, Run: describeKey(objectEncoding), Tips: engine.TipVaries,
			Since: "2.2.3", Syntax: "key:key", Summary: "Gives Redis's name for the form nearest to the value's own."},
		{Name: "idletime", Arity: 3, Flags: reads, Keys: inspectedKey, Run: describeKey(objectIdleTime), Tips: engine.TipVaries,
			Since: "2.2.3", Syntax: "key:key", Summary: "Gives the seconds since a key was last used."},
		{Name: "refcount", Arity: 3, Flags: reads, Keys: inspectedKey, Run: describeKey(objectRefCount), Tips: engine.TipVaries,
			Since: "2.2.3", Syntax: "key:key", Summary: "Gives 1, since keys never share a value."},
		{Name: "freq", Arity: 3, Flags: reads, Keys: inspectedKey, Run: describeKey(objectFrequency), Tips: engine.TipVaries,
			Since: "4.0.0", Syntax: "key:key", Summary: "Gives how often a key is used, under an LFU eviction policy."},
	}},
}

// MemoryUsage is a subcommand of MEMORY, whose others concern the whole server.
var MemoryUsage = command{Name: "usage", Arity: -3, Flags: reads, Keys: inspectedKey, Run: memoryUsage,
	Since: "4.0.0", Syntax: "key:key [SAMPLES count:int]", Summary: "Gives the bytes that a key and its value occupy."}

// describeKey replies null for a key that does not exist.
func describeKey(describe func(*call, *keyspace.Entry) error) handler {
	return func(c *call) error {
		if e := c.Peek(2); e.Exists() {
			return describe(c, e)
		}
		c.Reply.Null()
		return nil
	}
}

const afterSwitch = " Please note that when switching between policies at runtime LRU and LFU data will take some time to adjust."

func objectIdleTime(c *call, e *keyspace.Entry) error {
	if c.Engine.Keyspace.CountsUses() {
		return engine.Error("ERR An LFU maxmemory policy is selected, idle time not tracked." + afterSwitch)
	}
	c.Reply.Int(e.IdleSeconds())
	return nil
}

func objectRefCount(c *call, _ *keyspace.Entry) error { return replyCount(c, 1, nil) }

func objectFrequency(c *call, e *keyspace.Entry) error {
	if !c.Engine.Keyspace.CountsUses() {
		return engine.Error("ERR An LFU maxmemory policy is not selected, access frequency not tracked." + afterSwitch)
	}
	return replyCount(c, e.UseCount(), nil)
}

func objectEncoding(c *call, e *keyspace.Entry) error {
	c.Reply.String(Encoding(c.Engine.Config(), e))
	return nil
}

func memoryUsage(c *call) error {
	// The size is exact, so there is nothing to sample.
	for i := 3; i < len(c.Args); i += 2 {
		if !c.Is(i, "samples") || i+1 == len(c.Args) {
			return errSyntax
		}
		if n, err := c.Int(i + 1); err != nil {
			return err
		} else if n < 0 {
			return errSyntax
		}
	}
	return describeKey(func(c *call, e *keyspace.Entry) error { return replyCount(c, e.Size(), nil) })(c)
}
