package replication

import (
	"math"
	"strconv"
	"strings"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/numeric"
)

func (n *Node) registerCommands() {
	const (
		admin    = engine.Admin | engine.NoScript
		setsRole = admin | engine.Stale | engine.NoAsyncLoading
		syncs    = admin | engine.NoAsyncLoading | engine.NoMulti
		master   = "<host port:int | <NO ONE>>"
		tips     = "request_policy:all_shards response_policy:agg_min"
	)
	n.engine.Commands.Register(engine.GroupServer, []engine.Command{
		{Name: "replicaof", Arity: 3, Flags: setsRole, Run: n.replicaof,
			Since: "5.0.0", Syntax: master, Summary: "Follows a master, or becomes one."},
		{Name: "slaveof", Arity: 3, Flags: setsRole, Run: n.replicaof, ReplacedBy: "REPLICAOF",
			Since: "1.0.0", Syntax: master, Summary: "Follows a master, or becomes one."},
		{Name: "failover", Arity: -1, Flags: admin | engine.Stale, Run: n.failoverCommand,
			Since: "6.2.0", Syntax: "[TO host port:int [FORCE]] [ABORT] [TIMEOUT milliseconds:int]", Summary: "Changes places with a replica, losing no write."},
		{Name: "role", Arity: 1, Flags: engine.NoScript | engine.Loading | engine.Stale | engine.Fast, Run: n.role,
			Categories: engine.CatAdmin | engine.CatDangerous, Since: "2.8.12", Summary: "Says whether this is a master or a replica, and of whom."},
		{Name: "psync", Arity: -3, Flags: syncs, Run: n.psync,
			Since: "2.8.0", Syntax: "replicationid offset:int", Summary: "Starts or continues the stream to a replica."},
		{Name: "sync", Arity: 1, Flags: syncs, Run: n.psync,
			Since: "1.0.0", Summary: "Sends a snapshot and then the stream."},
		{Name: "replconf", Arity: -1, Flags: admin | engine.Loading | engine.Stale | engine.AllowBusy | engine.Brief, Run: n.replconf,
			Since: "3.0.0", Syntax: "[option value ...]", Summary: "Carries a replica's handshake and acknowledgements."},
	})
	n.engine.Commands.Register(engine.GroupGeneric, []engine.Command{
		{Name: "wait", Arity: 3, Flags: engine.Blocking, Run: n.wait, Categories: engine.CatConnection, Tips: tips,
			Since: "3.0.0", Syntax: "numreplicas:int timeout:int", Summary: "Waits until replicas have the connection's writes."},
		{Name: "waitaof", Arity: 4, Flags: engine.Blocking, Run: n.waitaof, Categories: engine.CatConnection, Tips: tips,
			Since: "7.2.0", Syntax: "numlocal:int numreplicas:int timeout:int",
			Summary: "Waits until the connection's writes are synced to the AOF, here and on replicas."},
	})
}

func (n *Node) replicaof(c *engine.Call) error {
	switch {
	case n.failover != nil:
		return engine.Error("ERR REPLICAOF not allowed while failing over.")
	case n.closed || c.Client.Role != engine.RoleNormal:
		return engine.Error("ERR Command is not valid when client is a replica.")
	case c.Is(1, "no") && c.Is(2, "one"):
		if !n.leading {
			n.engine.Logger.Info("promoted to master", "client", c.Client.Peer.Addr)
		}
		n.lead()
		c.Reply.OK()
		return nil
	}
	port, ok := numeric.ParseInt(c.Args[2])
	master := config.Address{Host: string(c.Args[1]), Port: int(port)}
	switch {
	case !ok || port < 0 || port > math.MaxUint16:
		return engine.Error("ERR Invalid master port")
	case master.Host == "" || strings.ContainsFunc(master.Host, func(r rune) bool { return r <= ' ' || r > '~' }):
		return engine.Error("ERR Invalid master host")
	case n.link.isUp() && strings.EqualFold(n.link.master.Host, master.Host) && n.link.master.Port == master.Port:
		c.Reply.Status("OK Already connected to specified master")
	default:
		n.refusedEmpty = false
		n.follow(master, true)
		c.Reply.OK()
	}
	return nil
}

func (n *Node) role(c *engine.Call) error {
	reply := c.Reply
	if master := n.engine.Config().Master; master.Host != "" {
		state, offset := linkWaiting, int64(-1)
		if n.link != nil {
			state = n.link.state
		}
		if n.link.isUp() {
			offset = n.backlog.end
		}
		reply.Array(5)
		reply.String("slave")
		reply.String(master.Host)
		reply.Count(master.Port)
		reply.String(state)
		reply.Int(offset)
		return nil
	}
	reply.Array(3)
	reply.String("master")
	reply.Int(n.backlog.end)
	head, count := reply.Later(), 0
	for _, r := range n.replicas {
		if r.state == online {
			reply.Array(3)
			reply.String(r.host)
			reply.String(strconv.Itoa(r.port))
			reply.Bulk(c.Digits(r.acked))
			count++
		}
	}
	reply.FillArray(head, count)
	return nil
}
