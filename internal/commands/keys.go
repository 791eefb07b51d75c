package commands

import (
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
)

const tipSumUp = "request_policy:multi_shard response_policy:agg_sum"

var keyCommands = []command{
	{Name: "del", Arity: -2, Flags: writes | brief, Keys: keysFrom(1, destroy), Run: del, Categories: onKeys, Tips: tipSumUp,
		Since: "1.0.0", Syntax: "key:key ...", Summary: "Deletes keys. A large value's memory is freed afterwards."},
	{Name: "unlink", Arity: -2, Flags: writes | fast, Keys: keysFrom(1, destroy), Run: del, Categories: onKeys, Tips: tipSumUp,
		Since: "4.0.0", Syntax: "key:key ...", Summary: "Deletes keys, as DEL does."},
	{Name: "exists", Arity: -2, Flags: reads | fast, Keys: keysFrom(1, inspect), Run: countKeys(examine), Categories: onKeys, Tips: tipSumUp,
		Since: "1.0.0", Syntax: "key:key ...", Summary: "Counts how many of some keys exist."},
	{Name: "touch", Arity: -2, Flags: reads | fast, Keys: keysFrom(1, inspect), Run: touch, Categories: onKeys, Tips: tipSumUp,
		Since: "3.2.1", Syntax: "key:key ...", Summary: "Marks keys as just used, and counts those that exist."},
	{Name: "type", Arity: 2, Flags: reads | fast, Keys: key(inspect), Run: typeOf, Categories: onKeys,
		Since: "1.0.0", Syntax: "key:key", Summary: "Names the type of a key's value."},
	{Name: "rename", Arity: 3, Flags: writes | brief, Keys: twoKeys(take, overwrite), Run: rename(true), Categories: onKeys,
		Since: "1.0.0", Syntax: "key:key newkey:key", Summary: "Gives a key another name, replacing what had it."},
	{Name: "renamenx", Arity: 3, Flags: writes | fast, Keys: twoKeys(take, engine.OW|engine.Insert), Run: rename(false), Categories: onKeys,
		Since: "1.0.0", Syntax: "key:key newkey:key", Summary: "Gives a key another name, unless that is taken."},
	{Name: "move", Arity: 3, Flags: writes | fast, Keys: key(modify), Run: move, Categories: onKeys,
		Since: "1.0.0", Syntax: "key:key db:int", Summary: "Moves a key to another database."},
	{Name: "copy", Arity: -3, Flags: grows, Keys: twoKeys(access, overwrite), Run: copyKey, Categories: onKeys,
		Since: "6.2.0", Syntax: "source:key destination:key [DB destination-db:int] [REPLACE]", Summary: "Copies a value and its deadline to another key."},
	{Name: "randomkey", Arity: 1, Flags: reads, Run: randomkey, Categories: onKeys,
		Tips:  "request_policy:all_shards response_policy:special " + engine.TipVaries,
		Since: "1.0.0", Summary: "Picks a key at random."},
}

const errSameObject engine.Error = "ERR source and destination objects are the same"

func del(c *call) error {
	deleted := 0
	for i := 1; i < len(c.Args); i++ {
		e := c.Peek(i)
		if deleteKey(e) {
			deleted++
		}
		e.Done()
	}
	return replyCount(c, deleted, nil)
}

func countKeys(lookUp func(*call, int) *keyspace.Entry) handler {
	return func(c *call) error {
		found := 0
		for i := 1; i < len(c.Args); i++ {
			e := lookUp(c, i)
			if e.Exists() {
				found++
			}
			e.Done()
		}
		return replyCount(c, found, nil)
	}
}

// touch counts as a use even under CLIENT NO-TOUCH.
func touch(c *call) error {
	c.Engine.Keyspace.SetNoTouch(false)
	defer c.Engine.Keyspace.SetNoTouch(c.Client.NoTouch)
	return countKeys((*call).Read)(c)
}

func typeOf(c *call) error {
	c.Reply.Status(examine(c, 1).Kind().String())
	return nil
}

func rename(replace bool) handler {
	return func(c *call) error {
		source := c.Write(1)
		if !source.Exists() {
			return errNoSuchKey
		}
		destination := c.Write(2)
		old := destination.Kind()
		if replace {
			c.Reply.OK()
		} else {
			c.Reply.Flag(old == keyspace.None)
		}
		if string(source.Name()) == string(destination.Name()) || !replace && old != keyspace.None {
			return nil
		}
		destination.Delete()
		destination.Take(source)
		source.Changed(genericEvent("rename_from"))
		destination.Changed(genericEvent("rename_to"))
		destination.NotifyReplaced(old)
		return nil
	}
}

func move(c *call) error {
	db, err := database(c, 2)
	if err != nil {
		return err
	}
	if db == c.DB {
		return errSameObject
	}
	source := c.Write(1)
	if !source.Exists() {
		return replyCount(c, 0, nil)
	}
	destination := db.Find(c.Args[1], nil, keyspace.ToWrite)
	if c.Reply.Flag(!destination.Exists()); !destination.Exists() {
		destination.Take(source)
		source.Changed(genericEvent("move_from"))
		destination.Changed(genericEvent("move_to"))
	}
	return nil
}

func copyKey(c *call) (err error) {
	db, replace := c.DB, false
	for i := 3; i < len(c.Args) && err == nil; i++ {
		switch {
		case c.Is(i, "replace"):
			replace = true
		case c.Is(i, "db") && i+1 < len(c.Args):
			i++
			db, err = database(c, i)
		default:
			err = errSyntax
		}
	}
	if err != nil {
		return err
	}
	if db == c.DB && string(c.Args[1]) == string(c.Args[2]) {
		return errSameObject
	}
	source := c.Read(1)
	if !source.Exists() {
		return replyCount(c, 0, nil)
	}
	destination := db.Find(c.Args[2], nil, keyspace.ToWrite)
	old := destination.Kind()
	if old != keyspace.None && !replace {
		return replyCount(c, 0, nil)
	}
	destination.Delete()
	destination.Take(source.Clone())
	destination.Changed(genericEvent("copy_to"))
	destination.NotifyReplaced(old)
	return replyCount(c, 1, nil)
}

func randomkey(c *call) error {
	c.Reply.BulkOrNull(c.DB.RandomKey())
	c.LogApart()
	return nil
}
