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

type clientFilter = func(*engine.Client) bool

func typeFilter(c *call, i int) (clientFilter, error) {
	switch {
	case c.Is(i, "normal"), c.Is(i, "pubsub"):
		subscribed := c.Is(i, "pubsub")
		return func(client *engine.Client) bool {
			return client.Role == engine.RoleNormal && client.Subscribed() == subscribed
		}, nil
	case c.Is(i, "master"):
		return func(client *engine.Client) bool { return client.Role == engine.RoleMaster }, nil
	case c.Is(i, "replica"), c.Is(i, "slave"):
		return func(client *engine.Client) bool { return client.Role == engine.RoleReplica }, nil
	}
	return nil, "ERR Unknown client type " + quoted(c.Args[i])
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
	tracking := cmp.Or(c.Tracking(), new(engine.Tracking))
	flags := strings.Join(raisedFlags([]namedFlag{
		{"O", c.Monitoring}, {"S", c.Role == engine.RoleReplica}, {"M", c.Role == engine.RoleMaster}, {"P", c.Subscribed()},
		{"x", state.Queued >= 0}, {"b", state.Blocked}, {"t", c.Tracking() != nil}, {"R", tracking.RedirectBroken}, {"B", tracking.Broadcast},
		{"d", state.WatchFailed}, {"c", c.Closing()}, {"U", c.Peer.Unix}, {"e", c.NoEvict}, {"T", c.NoTouch},
	}), "")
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

// DescribeClient returns a client's line of CLIENT LIST.
func DescribeClient(client *engine.Client) string { return describeClient(client, requestSize{}) }
