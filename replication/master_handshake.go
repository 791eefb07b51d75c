package replication

import (
	"net"
	"strconv"
	"strings"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/numeric"
)

// What Redpoll adds to the handshake. Other masters accept any capa, and refuse the option.
const (
	capaPrompt     = "redpoll-prompt"
	capaPromotable = "redpoll-promotable"
	optionHistory  = "redpoll-history"
)

func (r *replica) address() string { return net.JoinHostPort(r.host, strconv.Itoa(r.port)) }

func (n *Node) replicaOf(c *engine.Client) *replica {
	if c.Role == engine.RoleReplica {
		for _, r := range n.replicas {
			if r.client == c {
				return r
			}
		}
	}
	r := n.handshakes[c]
	if r == nil {
		r = &replica{client: c}
		r.host, _, _ = net.SplitHostPort(c.Peer.Addr)
		n.handshakes[c] = r
	}
	return r
}

func (n *Node) replconf(c *engine.Call) error {
	switch {
	case len(c.Args)%2 == 0:
		return engine.ErrSyntax
	case len(c.Args) > 1 && c.Is(1, "getack"):
		return nil // The link answers that, at the right offset.
	case len(c.Args) > 1 && c.Is(1, "ack"):
		applied, ok := numeric.ParseInt(c.Args[2])
		durable := int64(-1)
		if len(c.Args) > 4 && c.Is(3, "fack") {
			durable, _ = numeric.ParseInt(c.Args[4])
		}
		if ok && c.Client.Role == engine.RoleReplica {
			n.takeAck(n.replicaOf(c.Client), applied, durable)
		}
		return nil
	case len(c.Args) > 1 && c.Is(1, optionHistory):
		c.Reply.Status(n.history)
		return nil
	}
	for i := 1; i < len(c.Args); i += 2 {
		if err := n.replicaOf(c.Client).configure(c, i); err != nil {
			return err
		}
	}
	c.Reply.OK()
	return nil
}

func (r *replica) configure(c *engine.Call, i int) (err error) {
	value := string(c.Args[i+1])
	switch {
	case c.Is(i, "listening-port"):
		var port int64
		port, err = c.Int(i + 1)
		r.port = int(port)
	case c.Is(i, "ip-address"):
		// It goes into a line of INFO, which Sentinel parses.
		if len(value) > 255 || strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || r > '~' || r == ',' }) {
			return engine.Error("ERR REPLCONF ip-address provided by replica instance is not a host name or an address")
		}
		r.host = value
	case c.Is(i, "capa"):
		r.knowsIDs, r.prompt = r.knowsIDs || c.Is(i+1, "psync2"), r.prompt || value == capaPrompt
		r.promotable = r.promotable || value == capaPromotable
		r.noteCapa(value)
	case c.Is(i, "version"):
		r.noteVersion(value)
	case c.Is(i, "rdb-only"):
		r.snapshotOnly = value == "1"
	case c.Is(i, "rdb-filter-only"):
		if value != "" && !c.Is(i+1, "functions") {
			return engine.Error("ERR Unsupported rdb-filter-only option: " + engine.Quote(c.Args[i+1], engine.QuoteBytes))
		}
		r.withoutKeys, r.withoutLibraries = true, value == ""
	case c.Is(i, "rdb-no-compress"), c.Is(i, "rdb-no-checksum"):
	default:
		return engine.Error("ERR Unrecognized REPLCONF option: " + engine.Quote(c.Args[i], engine.QuoteBytes))
	}
	return err
}

// psync serves SYNC too.
func (n *Node) psync(c *engine.Call) error {
	if c.Client.Role == engine.RoleReplica {
		return nil
	}
	partial := len(c.Args) > 1
	if len(c.Args) > 3 && c.Is(3, "failover") {
		switch {
		case n.leading:
			return engine.Error("ERR PSYNC FAILOVER can't be sent to a master.")
		case string(c.Args[1]) != n.id:
			return engine.Error("ERR PSYNC FAILOVER replid must match my replid.")
		}
		n.engine.Logger.Info("promoted by the master's FAILOVER")
		n.lead()
	}
	switch {
	case n.failover != nil:
		return engine.Error("NOMASTERLINK Can't SYNC while failing over")
	case n.closed || !n.leading && !n.link.isUp():
		return engine.Error("NOMASTERLINK Can't SYNC while not connected with my master")
	}
	r := n.replicaOf(c.Client)
	if r.silent = !partial; partial {
		next, err := c.Int(2)
		if err != nil {
			return err
		}
		if n.canContinue(string(c.Args[1]), next-1) && !n.mayMissNovelty(r, next-1) {
			n.resume(c, r, next-1)
			return nil
		}
		if string(c.Args[1]) != "?" {
			n.stats.refused++
		}
	}
	if err := n.checkFormat(r); err != nil {
		return err
	}
	n.stats.full++
	n.attach(r)
	n.startTransfer(r)
	return nil
}

func (n *Node) canContinue(id string, offset int64) bool {
	known := id == n.id || id == n.formerID && id != "" && offset <= n.formerEnd
	return n.streaming && known && offset >= n.backlog.start && offset <= n.backlog.end
}

func (n *Node) resume(c *engine.Call, r *replica, offset int64) {
	if r.knowsIDs {
		c.Reply.Status("CONTINUE " + n.id)
	} else {
		c.Reply.Status("CONTINUE")
	}
	n.stats.partial++
	n.trustWithNovelties(r)
	r.state, r.sent, r.overSoftSince = online, offset, n.engine.Now()
	n.attach(r)
	n.checkHealthy()
	n.engine.Logger.Info("a replica continues", "replica", r.address(), "behind", n.backlog.end-offset)
}
