package commands

import (
	"math"

	"github.com/redpoll/redpoll/internal/engine"
)

const onAllKeys = onKeys | engine.CatDangerous

var databaseCommands = []command{
	{Name: "dbsize", Arity: 1, Flags: reads | fast, Run: dbsize, Categories: onKeys, Tips: "request_policy:all_shards response_policy:agg_sum",
		Since: "1.0.0", Summary: "Counts the keys of the selected database."},
	{Name: "flushdb", Arity: -1, Flags: writes, Run: flush(false), Categories: onAllKeys, Tips: engine.TipAllShards,
		Since: "1.0.0", Syntax: "[ASYNC | SYNC]", Summary: "Deletes every key of the selected database."},
	{Name: "flushall", Arity: -1, Flags: writes, Run: flush(true), Categories: onAllKeys, Tips: engine.TipAllShards,
		Since: "1.0.0", Syntax: "[ASYNC | SYNC]", Summary: "Deletes every key of every database."},
	{Name: "swapdb", Arity: 3, Flags: writes | fast, Run: swapdb, Categories: onAllKeys,
		Since: "4.0.0", Syntax: "index1:int index2:int", Summary: "Exchanges the keys of two databases."},
	{Name: "time", Arity: 1, Flags: anytime | fast, Run: serverTime, Tips: engine.TipVaries,
		Since: "2.6.0", Summary: "Gives the server's clock, in seconds and microseconds."},
}

func dbsize(c *call) error { return replyLength(c, c.DB.Len(), nil) }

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

func serverTime(c *call) error {
	now := c.Engine.Now()
	c.Reply.Array(2)
	c.Reply.Bulk(c.Digits(now.Unix()))
	c.Reply.Bulk(c.Digits(int64(now.Nanosecond() / 1000)))
	return nil
}
