package commands

import (
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/numeric"
)

// RedisVersion is the release of Redis whose replies the commands give.
const RedisVersion = "8.8.0"

const (
	handshake = noScript | anytime | fast | engine.NoAuth | engine.AllowBusy
	escape    = handshake | engine.Immediate | engine.WhileSubscribed
)

var connectionCommands = []command{
	{Name: "ping", Arity: -1, Flags: fast | engine.WhileSubscribed, Run: ping, Tips: engine.TipAllShards,
		Since: "1.0.0", Syntax: "[message]", Summary: "Checks that the server answers."},
	{Name: "echo", Arity: 2, Flags: anytime | fast, Run: echo,
		Since: "1.0.0", Syntax: "message", Summary: "Sends a message back."},
	{Name: "select", Arity: 2, Flags: anytime | fast, Run: selectDB,
		Since: "1.0.0", Syntax: "index:int", Summary: "Chooses the connection's database."},
	{Name: "hello", Arity: -1, Flags: handshake, Run: hello, Secrets: helloSecrets,
		Since: "6.0.0", Syntax: "[protover:int [AUTH username password] [SETNAME clientname]]", Summary: "Chooses the protocol and describes the server."},
	{Name: "auth", Arity: -2, Flags: handshake, Run: auth, Secrets: engine.SecretsFrom(1),
		Since: "1.0.0", Syntax: "[username] password", Summary: "Logs in as a user."},
	{Name: "reset", Arity: 1, Flags: escape, Run: reset,
		Since: "6.2.0", Summary: "Makes the connection like a new one."},
	{Name: "quit", Arity: -1, Flags: escape, Run: quit, ReplacedBy: "closing the connection",
		Since: "1.0.0", Summary: "Closes the connection after the last reply."},
}

func ping(c *call) error {
	switch {
	case len(c.Args) > 2:
		return c.ArityError()
	case c.Client.Subscribed() && !c.Reply.RESP3:
		c.Reply.Array(2)
		c.Reply.String("pong")
		if len(c.Args) == 1 {
			c.Reply.String("")
			return nil
		}
	case len(c.Args) == 1:
		c.Reply.Status("PONG")
		return nil
	}
	return echo(c)
}

func echo(c *call) error {
	c.Reply.Bulk(c.Args[1])
	return nil
}

func selectDB(c *call) error {
	db, err := database(c, 1)
	if err != nil {
		return err
	}
	c.Client.Select(db)
	c.Reply.OK()
	return nil
}

func auth(c *call) error {
	user := []byte(c.Engine.Users.Default().Name)
	switch {
	case len(c.Args) > 3:
		return errSyntax
	case len(c.Args) == 3 && string(c.Args[1]) == "internal connection":
		return engine.Error("ERR Cannot authenticate as an internal connection on non-cluster instances")
	case len(c.Args) == 3:
		user = c.Args[1]
	case c.Engine.Users.Default().NoPassword:
		return engine.Error("ERR AUTH <password> called without any password configured for the default user. " +
			"Are you sure your configuration is correct?")
	}
	c.Reply.OK()
	return c.Engine.Users.Authenticate(c, user, c.Args[len(c.Args)-1])
}

// helloSecrets finds the user and the password even in a request that HELLO refuses.
func helloSecrets(args [][]byte) (positions []int) {
	for i := 1; i < len(args); i++ {
		if engine.Is(args[i], "setname") {
			i++
		} else if engine.Is(args[i], "auth") {
			positions = append(positions, engine.SecretsFrom(i+1)(args[:min(i+3, len(args))])...)
			i += 2
		}
	}
	return positions
}

func hello(c *call) error {
	resp3 := c.Reply.RESP3
	if len(c.Args) > 1 {
		version, ok := numeric.ParseInt(c.Args[1])
		if !ok {
			return engine.Error("ERR Protocol version is not an integer or out of range")
		}
		if resp3 = version == 3; version != 2 && version != 3 {
			return engine.Error("NOPROTO unsupported protocol version")
		}
	}
	authAt, name := 0, c.Client.Name
	for i := 2; i < len(c.Args); i += 2 {
		switch {
		case c.Is(i, "auth") && i+2 < len(c.Args):
			i++
			authAt = i
		case c.Is(i, "setname") && i+1 < len(c.Args):
			if name = string(c.Args[i+1]); !isPrintable(name) {
				return errClientName
			}
		default:
			return "ERR Syntax error in HELLO option " + quoted(c.Args[i])
		}
	}
	if authAt != 0 {
		if err := c.Engine.Users.Authenticate(c, c.Args[authAt], c.Args[authAt+1]); err != nil {
			return err
		}
	}
	if c.Client.NeedsAuth() {
		return engine.Error("NOAUTH HELLO must be called with the client already authenticated, otherwise the " +
			"HELLO <proto> AUTH <user> <pass> option can be used to authenticate the client and select the RESP protocol version at the same time")
	}
	c.Client.Name, c.Reply.RESP3 = name, resp3
	role := "master"
	if c.Engine.Follower() {
		role = "replica"
	}
	c.Reply.Map(7)
	c.Reply.Strings("server", "redis", "version", RedisVersion, "proto")
	c.Reply.Count(protocolVersion(c.Client))
	c.Reply.String("id")
	c.Reply.Int(c.Client.ID)
	c.Reply.Strings("mode", "standalone", "role", role, "modules")
	c.Reply.Array(0)
	return nil
}

func protocolVersion(client *engine.Client) int {
	if client.Reply.RESP3 {
		return 3
	}
	return 2
}

func reset(c *call) error {
	if c.Client.Role != engine.RoleNormal {
		return engine.Error("ERR can only reset normal client connections")
	}
	c.Client.Reset()
	c.Reply.Status("RESET")
	return nil
}

func quit(c *call) error {
	c.Reply.OK()
	c.Client.Quit()
	return nil
}
