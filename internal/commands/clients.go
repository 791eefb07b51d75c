package commands

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/numeric"
	"github.com/redpoll/redpoll/internal/resp"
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
	attribute, value := engine.Quote(c.Args[2], len(c.Args[2])), string(c.Args[3])
	n, err := choice(c, 2, "lib-name", "lib-ver")
	if err != nil {
		return engine.Error("ERR Unrecognized option '" + attribute + "'")
	}
	if !isPrintable(value) {
		return engine.Error("ERR " + attribute + " cannot contain spaces, newlines or special characters.")
	}
	*[...]*string{&c.Client.LibName, &c.Client.LibVersion}[n] = value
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

type clientFilter = func(*engine.Client) bool

func typeFilter(c *call, i int) (clientFilter, error) {
	n, err := choice(c, i, "normal", "pubsub", "master", "replica", "slave")
	if err != nil {
		return nil, engine.Error("ERR Unknown client type '" + engine.Quote(c.Args[i], len(c.Args[i])) + "'")
	}
	role := [...]engine.Role{2: engine.RoleMaster, 3: engine.RoleReplica, 4: engine.RoleReplica}[n]
	return func(client *engine.Client) bool {
		return client.Role == role && (n >= 2 || client.Subscribed() == (n == 1))
	}, nil
}

func clientInfo(c *call) error {
	c.Reply.Text(describeClient(c.Client, sizeOfRequest(c)))
	return nil
}

func clientList(c *call) error {
	var clients []*engine.Client
	switch {
	case len(c.Args) == 2:
		clients = c.Engine.Clients()
	case len(c.Args) == 4 && c.Is(2, "type"):
		matches, err := typeFilter(c, 3)
		if err != nil {
			return err
		}
		clients = slices.DeleteFunc(c.Engine.Clients(), func(client *engine.Client) bool { return !matches(client) })
	case len(c.Args) > 3 && c.Is(2, "id"):
		for _, arg := range c.Args[3:] {
			id, ok := numeric.ParseInt(arg)
			if !ok {
				return engine.Error("ERR Invalid client ID")
			}
			if client := c.Engine.Client(id); client != nil {
				clients = append(clients, client)
			}
		}
	default:
		return errSyntax
	}
	var text strings.Builder
	own := sizeOfRequest(c)
	for _, client := range clients {
		var running requestSize
		if client == c.Client {
			running = own
		}
		text.WriteString(describeClient(client, running))
	}
	c.Reply.Text(text.String())
	return nil
}

// A requestSize is the bytes of a running request, and of its arguments alone.
type requestSize struct{ wire, args int }

func sizeOfRequest(c *call) requestSize {
	size := requestSize{wire: len(resp.AppendRequest(nil, c.Args...))}
	for _, arg := range c.Args {
		size.args += len(arg)
	}
	return size
}

// describeClient has all of Redis's fields, since clients parse them. Those about
// buffers that do not exist here are 0.
func describeClient(c *engine.Client, running requestSize) string {
	state, subs := c.State(), c.Subscriptions
	flags := ""
	tracking := cmp.Or(c.Tracking(), new(engine.Tracking))
	for i, set := range []bool{
		c.Monitoring, c.Role == engine.RoleReplica, c.Role == engine.RoleMaster, c.Subscribed(), state.Queued >= 0, state.Blocked,
		c.Tracking() != nil, tracking.RedirectBroken, tracking.Broadcast, state.WatchFailed, c.Closing(), c.Peer.Unix, c.NoEvict, c.NoTouch,
	} {
		if set {
			flags += "OSMPxbtRBdcUeT"[i : i+1]
		}
	}
	lastCommand, events := "NULL", "r"
	if state.LastCommand != nil {
		lastCommand = state.LastCommand.Name
	}
	user := "(superuser)"
	if c.User != nil {
		user = c.User.Name
	}
	if state.Behind {
		events = "rw"
	}
	return fmt.Sprintf("id=%d addr=%s laddr=%s fd=%d name=%s age=%d idle=%d flags=%s db=%d sub=%d psub=%d ssub=%d multi=%d watch=%d "+
		"qbuf=%d qbuf-free=0 argv-mem=%d multi-mem=%d rbs=0 rbp=0 obl=0 oll=0 omem=%d omem-shared=0 omem-unshared=%d tot-mem=%d "+
		"events=%s cmd=%s user=%s redir=%d resp=%d lib-name=%s lib-ver=%s io-thread=0 tot-net-in=%d tot-net-out=%d tot-cmds=%d "+
		"read-events=%d avg-pipeline-len-sum=%d avg-pipeline-len-cnt=%d\n",
		c.ID, c.Peer.Addr, c.Peer.LocalAddr, c.Peer.FD, c.Name, state.AgeSeconds, state.IdleSeconds, cmp.Or(flags, "N"), c.DB().Index,
		subs.Channels, subs.Patterns, subs.Shards, state.Queued, state.Watched,
		max(state.InputBytes, running.wire), running.args, state.QueuedBytes, state.PendingBytes, state.PendingBytes, state.MemoryBytes,
		events, lastCommand, user, redirectOf(c), protocolVersion(c), c.LibName, c.LibVersion, c.Stats.InputBytes, c.Stats.OutputBytes, c.Stats.Commands,
		c.Stats.Reads, c.Stats.Commands, c.Stats.Reads)
}

// killFilters reads pairs of arguments. Of two with one name, the later holds.
func killFilters(c *call) (map[string]clientFilter, error) {
	filters := map[string]clientFilter{"skipme": func(client *engine.Client) bool { return client != c.Client }}
	for i := 2; i < len(c.Args); i += 2 {
		if i+1 == len(c.Args) {
			return nil, errSyntax
		}
		name := strings.ToLower(string(c.Args[i]))
		var err error
		if filters[name], err = killFilter(c, name, i+1); err != nil {
			return nil, err
		}
	}
	return filters, nil
}

func killFilter(c *call, name string, i int) (clientFilter, error) {
	value := string(c.Args[i])
	switch name {
	case "id":
		id, err := intAtLeast(c, i, 1, "ERR client-id should be greater than 0")
		return func(client *engine.Client) bool { return client.ID == int64(id) }, err
	case "maxage":
		age, err := c.Int(i)
		if err != nil {
			err = engine.Error("ERR maxage is not an integer or out of range")
		} else if age <= 0 {
			err = engine.Error("ERR maxage should be greater than 0")
		}
		return func(client *engine.Client) bool { return client.State().AgeSeconds >= age }, err
	case "type":
		return typeFilter(c, i)
	case "addr":
		return func(client *engine.Client) bool { return client.Peer.Addr == value }, nil
	case "laddr":
		return func(client *engine.Client) bool { return client.Peer.LocalAddr == value }, nil
	case "user":
		user := c.Engine.Users.Find(value)
		if user == nil {
			return nil, engine.Error("ERR No such user '" + engine.Quote(c.Args[i], len(value)) + "'")
		}
		return func(client *engine.Client) bool { return client.User == user }, nil
	case "skipme":
		n, err := choice(c, i, "no", "yes")
		return func(client *engine.Client) bool { return n == 0 || client != c.Client }, err
	}
	return nil, errSyntax
}

func clientKill(c *call) (err error) {
	filters, byAddress := map[string]clientFilter{}, len(c.Args) == 3
	if byAddress {
		filters["addr"], err = killFilter(c, "addr", 2)
	} else {
		filters, err = killFilters(c)
	}
	if err != nil {
		return err
	}
	victims := c.Engine.Clients()
	for _, matches := range filters {
		victims = slices.DeleteFunc(victims, func(client *engine.Client) bool { return !matches(client) })
	}
	for _, client := range victims {
		if client == c.Client {
			client.Quit()
		} else {
			client.Kill()
			client.Unsubscribe()
		}
	}
	switch {
	case !byAddress:
		c.Reply.Count(len(victims))
	case len(victims) == 0:
		return engine.Error("ERR No such client")
	default:
		c.Reply.OK()
	}
	return nil
}
