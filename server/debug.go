package server

import (
	"fmt"
	"time"

	"github.com/redpoll/redpoll/internal/commands"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/numeric"
	"github.com/redpoll/redpoll/internal/rdb"
	"github.com/redpoll/redpoll/internal/resp"
)

func (s *Server) debugCommand() engine.Command {
	return engine.Command{Name: "debug", Arity: -2, Flags: admin | engine.Protected, Run: s.debug,
		Since: "1.0.0", Syntax: "<SLEEP seconds:double | RELOAD | OBJECT key | SET-ACTIVE-EXPIRE on:int | HELP>",
		Summary: "Helps to test clients and the server. It is off unless enable-debug-command says otherwise."}
}

func (s *Server) debug(c *engine.Call) error {
	switch is := func(word string, args int) bool { return c.Is(1, word) && len(c.Args) == 2+args }; {
	case is("sleep", 1):
		seconds, _ := numeric.ParseFloatLoose(c.Args[2]) // As in Redis, anything else is no time.
		time.Sleep(time.Duration(seconds * float64(time.Second)))
	case is("set-active-expire", 1):
		on, _ := numeric.ParseInt(c.Args[2])
		c.Engine.SetSweeping(on != 0)
	case is("object", 1):
		return debugObject(c)
	case is("reload", 0):
		return s.debugReload(c)
	case is("help", 0):
		lines := []string{
			"DEBUG <subcommand> [<arg> [value] [opt] ...]. Subcommands are:",
			"OBJECT <key>", "    Describes how a key is held.",
			"RELOAD", "    Saves a snapshot, then passes all the data through the snapshot's format.",
			"SET-ACTIVE-EXPIRE <0|1>", "    With 0, a key expires only when it is looked up.",
			"SLEEP <seconds>", "    Stops the server for a while.",
		}
		c.Reply.Array(len(lines))
		for _, line := range lines {
			c.Reply.Status(line)
		}
		return nil
	default:
		return c.SubcommandError()
	}
	c.Reply.OK()
	return nil
}

func debugObject(c *engine.Call) error {
	const payloadFrameBytes = 11
	e := c.Peek(2)
	if !e.Exists() {
		return engine.Error("ERR no such key")
	}
	idle := e.IdleSeconds()
	c.Reply.Status(fmt.Sprintf("Value at:0x0 refcount:1 encoding:%s serializedlength:%d lru:%d lru_seconds_idle:%d",
		commands.Encoding(c.Engine.Config(), e), len(rdb.Dump(e))-payloadFrameBytes, (c.Now()/1000-idle)&lruClockMask, idle))
	return nil
}

func (s *Server) debugReload(c *engine.Call) error {
	if !c.MayBlock() || c.Engine.Loading() {
		return engine.Error("ERR DEBUG RELOAD cannot run inside a transaction or while data is loading")
	}
	waiter := c.Suspend(0, nil)
	s.store.Reload(func(err error) {
		if err != nil {
			err = engine.Error("ERR Error trying to reload: " + err.Error())
		}
		waiter.Resume(err, (*resp.Writer).OK)
	})
	return nil
}
