package engine

import (
	"fmt"
	"slices"
	"strings"
)

// A Replayer runs commands from a log or a master, through the same dispatch as
// any client's. Its methods take the lock themselves, unless they say otherwise.
type Replayer struct {
	lane   *Lane
	client *Client
	lost   error
	onLost func() // may be nil
	added  int    // bytes, since the last Run
}

// NewReplayer returns a replayer that starts in a database. It needs no lock.
func (e *Engine) NewReplayer(db int) *Replayer {
	r := &Replayer{lane: e.NewLane(func() {})}
	r.lane.replays = true
	c, failures := r.lane.newClient(Peer{FD: -1}), 0
	c.internal, c.Authenticated, c.replyMode, c.db = true, true, ReplyOff, e.Keyspace.DB(db)
	c.onError = func(args [][]byte, err error) {
		// Redis passes over a command that fails. One that fails only here would lose data.
		// A master sends what worked for it, so only a replica's own writes excuse a failure there.
		text, exactCopy := err.Error(), c.Role == RoleMaster && e.Config().ReadOnly
		if exactCopy || e.Config().StopsAtFailedCommand(c.Role == RoleMaster) ||
			strings.Contains(text, "not supported") || strings.Contains(text, "DB index") || Is(args[0], "restore") {
			r.lost = fmt.Errorf("cannot run %s: %w", describe(args), err)
			if c.Quit(); r.onLost != nil {
				r.onLost()
			}
		} else if failures++; failures <= 10 {
			e.Logger.Warn("a replayed command failed", "command", describe(args), "error", err)
		}
	}
	r.client = c
	return r
}

// AsMaster lists the replayer among the clients, as the connection to a master.
// The lock is held, as it is when killed is called, and lost, which is at once if a
// command's effect is lost.
func (r *Replayer) AsMaster(peer Peer, killed, lost func()) *Client {
	c := r.client
	r.onLost = lost
	c.Peer, c.Role, r.lane.wake = peer, RoleMaster, func() {
		if c.killed {
			killed()
		}
	}
	c.engine.enrol(c)
	return c
}

// Add queues a command for Run, or returns why it cannot be replayed. wire is the
// request that args were parsed from, and must not change until Run returns. It needs no lock.
func (r *Replayer) Add(wire []byte, args [][]byte) error {
	l := r.lane
	command := l.engine.Commands.ResolveLogged(args)
	if !isReplayable(command) {
		return fmt.Errorf("cannot run %s%s", describe(args), needsOf(args[0]))
	}
	l.args, r.added = append(l.args, args...), r.added+len(wire)
	added := extend(&l.requests)
	added.command, added.args, added.wire = command, l.args[len(l.args)-len(args):], wire
	l.addHints(r.client.db, &added.request)
	return nil
}

func isReplayable(c *Command) bool {
	return c != nil && (c.Flags&(Write|Replicated|Scripted) != 0 && c.Name != "migrate" || slices.Contains(harmless, c.Name))
}

// harmless are the commands besides writes that a log may hold.
var harmless = []string{"multi", "exec", "select", "ping", "replconf", "script|load", "script|flush"}

// Full reports whether Run is due, so that it does not hold the lock for long. It needs no lock.
func (r *Replayer) Full() bool { return r.added >= MaxFeedBytes }

// Run runs the commands that were added, and then ran, which may be nil, without letting
// go of the lock between. Those of an open transaction wait for its EXEC. It returns an
// error if a command's effect was lost, and runs nothing after that or once its client is killed.
func (r *Replayer) Run(ran func()) error {
	l, c := r.lane, r.client
	c.inBatch, c.onTurn = true, ran
	t := extend(&l.turns)
	// The caller's buffer can be huge, so like a client's it must not be kept alive.
	t.client, t.fed, t.requestsEnd, t.buffered = c, r.added, len(l.requests), true
	l.Run()
	r.added, c.onTurn = 0, nil
	l.engine.Lull()
	return r.lost
}

// Close drops a transaction that was left open.
func (r *Replayer) Close() { r.lane.Disconnect(r.client) }

// describe shows a command and its first argument, which is usually its key.
func describe(args [][]byte) string {
	if len(args) == 1 {
		return fmt.Sprintf("%.64q", args[0])
	}
	key := args[1]
	if Is(args[0], "xgroup") && len(args) > 2 {
		key = args[2]
	}
	return fmt.Sprintf("%.64q on %.200q", args[0], key)
}

// needsOf names the type of data that a command of Redis's works on.
func needsOf(command []byte) string {
	name := strings.ToLower(string(command))
	for prefix, what := range map[string]string{"ar": "arrays", "v": "vector sets"} {
		if strings.HasPrefix(name, prefix) {
			return ", since Redpoll has no " + what
		}
	}
	return ""
}
