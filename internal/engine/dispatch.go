package engine

import (
	"errors"
	"strings"
)

const (
	// maxCallDepth allows for a command inside a script inside EXEC.
	maxCallDepth = 3
	// briefBytes is the most request and reply that a command can have and yet count as brief.
	briefBytes = 8 << 10
)

// dispatch does everything that a request from a client calls for.
func (e *Engine) dispatch(c *Client, r *request) {
	start, muted := c.Reply.Len(), c.replyMode != ReplyOn
	if c.replyMode == ReplySkip {
		c.replyMode = ReplyOn
	}
	if e.needsRoom() {
		e.makeRoom()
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
	if t := c.tracking; t != nil && t.Caching && c.tx == nil && !Is(r.args[0], "client") {
		t.Caching = false
	}
	e.endUnit(c)
	e.retryWaiters()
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

// refused answers a request that will not run.
func (e *Engine) refused(c *Client, r *request, err error) {
	if r.command != nil {
		e.commandStats[r.command.ID].Rejected++
	}
	e.fail(c, r, err)
}

func (e *Engine) fail(c *Client, r *request, err error) {
	if c.onError != nil {
		c.onError(r.args, err)
	}
	e.replyError(c, err)
}

// call runs a request that was admitted, and logs its effect.
func (e *Engine) call(c *Client, r *request) {
	command, call, ks := r.command, &e.calls[e.depth], e.Keyspace
	if call.Client != c || call.DB != c.db {
		call.Client, call.Engine, call.DB, call.Reply = c, e, c.db, &c.Reply
	}
	call.Args, call.Command, call.hints, call.logged = r.args, command, r.hints, false
	start, changes, stats := c.Reply.Len(), ks.Changes, &e.commandStats[command.ID]
	// A script is shown before the commands that it calls.
	if e.OnCommand != nil && command.Flags&Scripted != 0 {
		e.OnCommand(c, command, r.args)
	}
	timed := e.isTimed(command, stats)
	if timed {
		if !e.stopwatch.current || e.depth > 0 {
			e.stopwatch.read()
		}
		e.began[e.depth] = e.stopwatch.last
	}

	e.depth++
	err := command.Run(call)
	e.depth--

	if ks.Changes != changes {
		if c.needs, c.LastWrite = ks.Changes, ks.Changes; e.log.on && !call.logged {
			e.log.add(call.DB.Index, r)
		}
	} else if changes > e.safety.safe {
		e.require(c, r)
	}
	ks.EndCommand()
	if e.OnCommand != nil && command.Flags&(SkipMonitor|Scripted) == 0 && !e.retrying {
		e.OnCommand(c, command, r.args)
	}
	if err != nil && !errors.Is(err, errBlocked) {
		stats.Failed++
		c.Reply.Truncate(start)
		e.fail(c, r, err)
	}
	if e.tracker.clients > 0 && command.Flags&(ReadOnly|Scripted) == ReadOnly {
		e.rememberReads(r)
	}
	if c.waiter != nil && errors.Is(err, errBlocked) {
		return // It is counted when its wait ends.
	}
	switch long := c.Reply.Len()-start+len(r.wire) > briefBytes; {
	case timed:
		e.timeCall(r, e.began[e.depth], !long)
	case long:
		e.timeCall(r, e.stopwatch.last, false)
	default:
		stats.untimed++
		e.stopwatch.current = false
	}
	e.countCall(c, stats)
}
