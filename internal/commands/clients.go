package commands

import (
	"strings"

	"github.com/redpoll/redpoll/internal/engine"
)

const (
	ownClient   = noScript | anytime
	otherClient = ownClient | engine.Admin
)

var clientCommands = []command{
	{Name: "client", Arity: -2, Since: "2.4.0", Summary: "Shows and controls connections.", Subcommands: append([]command{
		{Name: "id", Arity: 2, Flags: ownClient, Run: clientID,
			Since: "5.0.0", Summary: "Gives the connection's number."},
		{Name: "getname", Arity: 2, Flags: ownClient, Run: clientGetName,
			Since: "2.6.9", Summary: "Gives the connection's name."},
		{Name: "setname", Arity: 3, Flags: ownClient, Run: clientSetName, Tips: engine.TipAllNodes,
			Since: "2.6.9", Syntax: "connection-name", Summary: "Names the connection."},
		{Name: "setinfo", Arity: 4, Flags: ownClient, Run: clientSetInfo, Tips: engine.TipAllNodes,
			Since: "7.2.0", Syntax: "<LIB-NAME libname | LIB-VER libver>", Summary: "Says which library the connection comes from."},
		{Name: "info", Arity: 2, Flags: ownClient, Run: clientInfo, Tips: engine.TipVaries,
			Since: "6.2.0", Summary: "Describes the connection."},
		{Name: "list", Arity: -2, Flags: otherClient, Run: clientList, Tips: engine.TipVaries,
			Since: "2.4.0", Syntax: "[TYPE <NORMAL | MASTER | REPLICA | PUBSUB>] [ID <client-id:int ...>]", Summary: "Describes all connections, or some."},
		{Name: "kill", Arity: -3, Flags: otherClient, Run: clientKill,
			Since: "2.4.0", Syntax: "<address | <ID client-id:int | TYPE <NORMAL | MASTER | SLAVE | REPLICA | PUBSUB> | USER username | " +
				"ADDR address | LADDR address | SKIPME <YES | NO> | MAXAGE seconds:int> ...>", Summary: "Closes the connections that match."},
		{Name: "reply", Arity: 3, Flags: ownClient, Run: clientReply,
			Since: "3.2.0", Syntax: "<ON | OFF | SKIP>", Summary: "Turns the connection's replies on or off."},
		{Name: "pause", Arity: -3, Flags: otherClient, Run: clientPause,
			Since: "3.0.0", Syntax: "timeout:int [WRITE | ALL]", Summary: "Makes clients' commands, or only their writes, wait for some milliseconds."},
		{Name: "unpause", Arity: 2, Flags: otherClient, Run: clientUnpause,
			Since: "6.2.0", Summary: "Ends a pause of writes."},
		{Name: "unblock", Arity: -3, Flags: otherClient, Run: clientUnblock,
			Since: "5.0.0", Syntax: "client-id:int [TIMEOUT | ERROR]", Summary: "Ends another connection's wait."},
		{Name: "no-evict", Arity: 3, Flags: otherClient, Run: clientNoEvict,
			Since: "7.0.0", Syntax: "<ON | OFF>", Summary: "Exempts the connection from maxmemory-clients."},
		{Name: "no-touch", Arity: 3, Flags: ownClient, Run: clientNoTouch,
			Since: "7.2.0", Syntax: "<ON | OFF>", Summary: "Keeps the connection's commands from counting as uses of keys."},
	}, trackingSubcommands...)},
}

const errClientName engine.Error = "ERR Client names cannot contain spaces, newlines or special characters."

// isPrintable reports whether a text can stand in a line of CLIENT LIST.
func isPrintable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < '!' || r > '~' })
}

func clientID(c *call) error {
	c.Reply.Int(c.Client.ID)
	return nil
}

func clientGetName(c *call) error {
	c.Reply.BulkOrNull([]byte(c.Client.Name), c.Client.Name != "")
	return nil
}

func clientSetName(c *call) error {
	name := string(c.Args[2])
	if !isPrintable(name) {
		return errClientName
	}
	c.Client.Name = name
	c.Reply.OK()
	return nil
}

func clientSetInfo(c *call) error {
	attribute, value := verbatim(c.Args[2]), string(c.Args[3])
	n, err := choice(c, 2, "lib-name", "lib-ver")
	if err != nil {
		return "ERR Unrecognized option " + quoted(c.Args[2])
	}
	if !isPrintable(value) {
		return "ERR " + attribute + " cannot contain spaces, newlines or special characters."
	}
	if n == 0 {
		c.Client.LibName = value
	} else {
		c.Client.LibVersion = value
	}
	c.Reply.OK()
	return nil
}

func clientReply(c *call) error {
	mode, err := choice(c, 2, "on", "off", "skip")
	if err != nil {
		return err
	}
	c.Client.SetReplyMode(engine.ReplyMode(mode))
	// Inside EXEC, the array has a place for a reply whatever the mode.
	if engine.ReplyMode(mode) == engine.ReplyOn || !c.MayBlock() {
		c.Reply.OK()
	}
	return nil
}

func setSwitch(c *call, on *bool) error {
	n, err := choice(c, 2, "off", "on")
	if err == nil {
		*on = n == 1
	}
	c.Reply.OK()
	return err
}

func clientNoEvict(c *call) error { return setSwitch(c, &c.Client.NoEvict) }

func clientNoTouch(c *call) error {
	err := setSwitch(c, &c.Client.NoTouch)
	c.Engine.Keyspace.SetNoTouch(c.Client.NoTouch)
	return err
}

func clientPause(c *call) error {
	switch {
	case len(c.Args) > 4:
		return c.SubcommandError()
	case len(c.Args) == 4 && !c.Is(3, "write") && !c.Is(3, "all"):
		return engine.Error("ERR CLIENT PAUSE mode must be WRITE or ALL")
	}
	until, err := c.Deadline(2)
	if err != nil {
		return err
	}
	if until != 0 {
		c.Engine.PauseClients(until, len(c.Args) == 3 || c.Is(3, "all"))
	}
	c.Reply.OK()
	return nil
}

func clientUnpause(c *call) error {
	c.Engine.UnpauseClients()
	c.Reply.OK()
	return nil
}

func clientUnblock(c *call) error {
	var outcome error
	switch {
	case len(c.Args) > 4:
		return c.SubcommandError()
	case len(c.Args) == 3 || c.Is(3, "timeout"):
	case c.Is(3, "error"):
		outcome = engine.Error("UNBLOCKED client unblocked via CLIENT UNBLOCK")
	default:
		return engine.Error("ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR")
	}
	id, err := c.Int(2)
	if err != nil {
		return err
	}
	target := c.Engine.Client(id)
	c.Reply.Flag(target != nil && c.Engine.Unblock(target, outcome))
	return nil
}
