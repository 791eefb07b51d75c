package diagnostics

import (
	"fmt"
	"slices"
	"time"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/numeric"
)

type slowEntry struct {
	id, at     int64
	took       time.Duration
	args       []string
	addr, name string
}

func (r *Recorder) slowLogCommand() engine.Command {
	const flags = admin &^ engine.NoScript
	return engine.Command{Name: "slowlog", Arity: -2, Since: "2.2.12", Summary: "Shows the commands that took long.", Subcommands: []engine.Command{
		{Name: "get", Arity: -2, Flags: flags, Run: r.slowLogGet, Tips: "request_policy:all_nodes " + engine.TipVaries,
			Since: "2.2.12", Syntax: "[count:int]", Summary: "Gives the latest entries: ten, or count, or with -1 all."},
		{Name: "len", Arity: 2, Flags: flags, Run: r.slowLogLen, Tips: "request_policy:all_nodes response_policy:agg_sum " + engine.TipVaries,
			Since: "2.2.12", Summary: "Counts the entries."},
		{Name: "reset", Arity: 2, Flags: flags, Run: r.slowLogReset, Tips: engine.TipAllNodes,
			Since: "2.2.12", Summary: "Drops the entries."},
	}}
}

func (r *Recorder) logSlow(c *engine.Client, args [][]byte, took time.Duration) {
	cfg := r.engine.Config()
	entry := slowEntry{id: r.nextID, at: r.engine.Now().Unix(), took: took, addr: c.Peer.Addr, name: c.Name}
	for i, arg := range args {
		if i == cfg.SlowLogMaxArgs-1 && len(args) > cfg.SlowLogMaxArgs {
			entry.args = append(entry.args, fmt.Sprintf("... (%d more arguments)", len(args)-i))
			break
		}
		if more := int64(len(arg)) - cfg.SlowLogMaxArgBytes; more > 0 {
			arg = fmt.Appendf(nil, "%s... (%d more bytes)", arg[:cfg.SlowLogMaxArgBytes], more)
		}
		entry.args = append(entry.args, string(arg))
	}
	r.nextID++
	r.slow = append(r.slow, entry)
	r.slow = r.slow[max(int64(len(r.slow))-cfg.SlowLogMaxLen, 0):]
}

func (r *Recorder) slowLogGet(c *engine.Call) error {
	count := int64(10)
	if len(c.Args) > 3 {
		return c.SubcommandError()
	}
	if len(c.Args) == 3 {
		var ok bool
		if count, ok = numeric.ParseInt(c.Args[2]); !ok || count < -1 {
			return engine.Error("ERR count should be greater than or equal to -1")
		}
	}
	shown := r.slow
	if count >= 0 {
		shown = shown[max(int64(len(shown))-count, 0):]
	}
	c.Reply.Array(len(shown))
	for _, entry := range slices.Backward(shown) {
		c.Reply.Array(6)
		c.Reply.Int(entry.id)
		c.Reply.Int(entry.at)
		c.Reply.Int(entry.took.Microseconds())
		c.Reply.Array(len(entry.args))
		c.Reply.Strings(entry.args...)
		c.Reply.Strings(entry.addr, entry.name)
	}
	return nil
}

// SlowLogLen returns the number of entries in the slow log.
func (r *Recorder) SlowLogLen() int { return len(r.slow) }

func (r *Recorder) slowLogLen(c *engine.Call) error {
	c.Reply.Count(len(r.slow))
	return nil
}

func (r *Recorder) slowLogReset(c *engine.Call) error {
	r.slow = nil
	c.Reply.OK()
	return nil
}
