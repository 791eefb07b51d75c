package engine

import (
	"bytes"
	"errors"
	"strings"

	"github.com/redpoll/redpoll/internal/keyspace"
)

const (
	// maxCallDepth allows for a command inside a script inside EXEC.
	maxCallDepth = 3
	// briefBytes is the most request and reply that a command can have and yet count as brief.
	briefBytes = 8 << 10
)

// A request is a command with its arguments, ready to run.
type request struct {
	command *Command // nil if the name is unknown
	args    [][]byte
	wire    []byte          // the request as it arrived, if the log can take that as it is
	hints   []keyspace.Hint // for its keys, if it runs in the batch that it came in
}

// dispatch does everything that a request from a client calls for.
func (e *Engine) dispatch(c *Client, r *request) {
	start, muted := c.Reply.Len(), c.replyMode != ReplyOn
	if c.replyMode == ReplySkip {
		c.replyMode = ReplyOn
	}
	c.lastCommand, e.running = r.command, c
	var flags Flags
	if err := e.admit(c, r); err != nil {
		e.reject(c, r, err)
	} else if flags = r.command.Flags; c.tx != nil && flags&Immediate == 0 {
		c.tx.enqueue(r)
		c.Reply.Queued()
		flags = 0
	} else {
		e.call(c, r)
	}
	if muted && !c.unmuted && flags&Pushes == 0 {
		c.Reply.Truncate(start)
	}
	if c.unmuted = false; c.waiter != nil {
		c.waiter.muted = muted
	}
	e.endUnit(c)
	if len(e.blocking.ready) > 0 {
		e.serveWaiters()
	}
	if e.clockStale {
		c.checkOutputLimit()
		e.readClock()
	}
}

// endUnit follows a command or a transaction.
func (e *Engine) endUnit(c *Client) {
	e.running = nil
	e.log.endUnit()
	if c.deferredPushes.Len() > 0 {
		c.flushDeferredPushes()
	}
}

func (e *Engine) reject(c *Client, r *request, err error) {
	// A web page can make a browser post commands to a port on loopback.
	if Is(r.args[0], "post") || Is(r.args[0], "host:") {
		e.Logger.Warn("closing a connection that sent HTTP", "addr", c.Peer.Addr)
		c.Kill()
		return
	}
	if r.command != nil && r.command.Name == "exec" {
		e.endTransaction(c)
		err = Error("EXECABORT Transaction discarded because of: " + strings.TrimPrefix(err.Error(), "ERR "))
	} else if c.tx != nil {
		c.tx.rejected = true
	}
	e.refused(c, r, err)
}

func (e *Engine) refused(c *Client, r *request, err error) { e.fail(c, r, err) }

func (e *Engine) fail(c *Client, r *request, err error) {
	if c.onError != nil {
		c.onError(r.args, err)
	}
	e.replyError(c, err)
}

func (e *Engine) replyError(c *Client, err error) {
	e.Stats.ErrorReplies++
	c.Reply.Error(err.Error())
}

// call runs a request that was admitted, and logs its effect.
func (e *Engine) call(c *Client, r *request) {
	call, ks := &e.calls[e.depth], e.Keyspace
	if call.Client != c || call.DB != c.db {
		call.Client, call.Engine, call.DB, call.Reply = c, e, c.db, &c.Reply
	}
	call.Args, call.Command, call.hints, call.nextHint, call.logged = r.args, r.command, r.hints, 0, false
	start, changes := c.Reply.Len(), ks.Changes

	e.depth++
	err := r.command.Run(call)
	e.depth--

	if ks.Changes != changes {
		if c.needs, c.LastWrite = ks.Changes, ks.Changes; e.log.on && !call.logged {
			e.log.add(call.DB.Index, r)
		}
	} else if changes > e.safety.safe {
		e.require(c, r)
	}
	ks.EndCommand()
	e.clockStale = e.clockStale || r.command.Flags&(Fast|Brief) == 0 || c.Reply.Len()-start+len(r.wire) > briefBytes
	if err != nil {
		if errors.Is(err, errBlocked) {
			return
		}
		c.Reply.Truncate(start)
		e.fail(c, r, err)
	}
	e.Stats.Commands++
	c.Stats.Commands++
}

// Quote returns an argument as errors show it: up to a NUL, and at most limit bytes.
func Quote(arg []byte, limit int) string {
	arg, _, _ = bytes.Cut(arg[:min(len(arg), limit)], []byte{0})
	return string(arg)
}

// QuoteBytes is the usual limit for Quote.
const QuoteBytes = 128

func (e *Engine) unknownCommand(args [][]byte) Error {
	if parent := e.Commands.Find(args[0]); parent != nil {
		return Error("ERR unknown subcommand '" + Quote(args[1], QuoteBytes) + "'. Try " + strings.ToUpper(parent.Name) + " HELP.")
	}
	text := "ERR unknown command '" + Quote(args[0], QuoteBytes) + "'"
	if len(args) == 1 {
		return Error(text)
	}
	shown := ""
	for i := 1; i < len(args) && len(shown) < QuoteBytes; i++ {
		shown += "'" + Quote(args[i], QuoteBytes-len(shown)) + "' "
	}
	return Error(text + ", with args beginning with: " + shown)
}

// SubcommandError is for a subcommand whose options make no sense.
func (c *Call) SubcommandError() error {
	return Error("ERR unknown subcommand or wrong number of arguments for '" + Quote(c.Args[1], QuoteBytes) +
		"'. Try " + strings.ToUpper(string(c.Args[0])) + " HELP.")
}
