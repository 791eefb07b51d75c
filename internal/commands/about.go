package commands

import "github.com/redpoll/redpoll/internal/engine"

// aboutCommands ask about the server itself, and need no key or client.
var aboutCommands = []command{
	{Name: "time", Arity: 1, Flags: anytime | fast, Run: serverTime, Tips: engine.TipVaries,
		Since: "2.6.0", Summary: "Gives the server's clock, in seconds and microseconds."},
	// Tools ask which modules a server has before they decide what to send it.
	{Name: "module", Arity: -2, Since: "4.0.0", Summary: "Lists modules. Redpoll loads none.", Subcommands: []command{
		{Name: "list", Arity: 2, Flags: engine.Admin | noScript, Run: moduleList, Tips: engine.TipUnordered,
			Since: "4.0.0", Summary: "Gives an empty list."},
	}},
	{Name: "lolwut", Arity: -1, Flags: reads | fast, Run: lolwut,
		Since: "5.0.0", Syntax: "[VERSION version:int]", Summary: "Draws a bird, and gives the version of Redis that it answers as."},
}

func serverTime(c *call) error {
	now := c.Engine.Now()
	c.Reply.Array(2)
	c.Reply.Bulk(c.Digits(now.Unix()))
	c.Reply.Bulk(c.Digits(int64(now.Nanosecond() / 1000)))
	return nil
}

func moduleList(c *call) error {
	c.Reply.Array(0)
	return nil
}

func lolwut(c *call) error {
	if len(c.Args) > 2 && c.Is(1, "version") {
		if _, err := c.Int(2); err != nil {
			return err
		}
	}
	c.Reply.Text("   ,\n  (o>\n//\\ )\nV_/_\n\nRedis ver. " + RedisVersion + "\n")
	return nil
}
