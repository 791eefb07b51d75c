package commands

import (
	"math"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
)

var databaseCommands = []command{
	{Name: "dbsize", Arity: 1, Flags: reads | fast, Run: dbsize, Categories: onKeys, Tips: "request_policy:all_shards response_policy:agg_sum",
		Since: "1.0.0", Summary: "Counts the keys of the selected database."},
	{Name: "flushdb", Arity: -1, Flags: writes, Run: flush(false), Categories: onKeysDangerous, Tips: engine.TipAllShards,
		Since: "1.0.0", Syntax: "[ASYNC | SYNC]", Summary: "Deletes every key of the selected database."},
	{Name: "flushall", Arity: -1, Flags: writes, Run: flush(true), Categories: onKeysDangerous, Tips: engine.TipAllShards,
		Since: "1.0.0", Syntax: "[ASYNC | SYNC]", Summary: "Deletes every key of every database."},
	{Name: "swapdb", Arity: 3, Flags: writes | fast, Run: swapdb, Categories: onKeysDangerous,
		Since: "4.0.0", Syntax: "index1:int index2:int", Summary: "Exchanges the keys of two databases."},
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

func dbsize(c *call) error { return replyCount(c, c.DB.Len(), nil) }

func flush(all bool) handler {
	return func(c *call) error {
		sync := len(c.Args) == 2 && c.Is(1, "sync")
		if len(c.Args) > 2 || len(c.Args) == 2 && !sync && !c.Is(1, "async") {
			return errSyntax
		}
		ks := c.Engine.Keyspace
		for i := range ks.Databases() {
			if all || i == c.DB.Index {
				c.Engine.Flush(ks.DB(i))
			}
		}
		for sync && ks.Garbage() > 0 {
			ks.Tidy()
		}
		c.Reply.OK()
		return nil
	}
}

func swapdb(c *call) error {
	first, err := intBetween(c, 1, math.MinInt32, math.MaxInt32)
	if err != nil {
		return engine.Error("ERR invalid first DB index")
	}
	second, err := intBetween(c, 2, math.MinInt32, math.MaxInt32)
	if err != nil {
		return engine.Error("ERR invalid second DB index")
	}
	a, err := databaseAt(c, first)
	if err != nil {
		return err
	}
	b, err := databaseAt(c, second)
	if err != nil {
		return err
	}
	c.Engine.Swap(a, b)
	c.Reply.OK()
	return nil
}
