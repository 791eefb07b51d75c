package server

import (
	"slices"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/persistence"
)

func (s *Server) shutdownCommand() engine.Command {
	return engine.Command{Name: "shutdown", Arity: -1, Flags: admin | engine.NoMulti | engine.AllowBusy, Run: s.shutdown,
		Since: "1.0.0", Syntax: "[NOSAVE | SAVE] [NOW] [FORCE] [ABORT]", Summary: "Puts everything on disk and stops the server."}
}

func (s *Server) shutdown(c *engine.Call) error {
	options, err := parseShutdown(c.Args[1:])
	r := stopWith(options)
	switch {
	case err != nil:
		return err
	case slices.Contains(options, "abort"):
		return s.shutdownAbort(c)
	case r.saving != persistence.SaveNever && c.Engine.Busy() != nil:
		return c.Engine.Busy()
	}
	s.engine.Logger.Info("stopping on SHUTDOWN", "client", c.Client.Peer.Addr)
	s.cancelLoad()
	waiter := c.Suspend(0, nil)
	r.attempt = s.joinAttempt()
	r.refused = func(error) {
		s.engine.Do(func() { waiter.Resume(engine.Error("ERR Errors trying to SHUTDOWN. Check logs."), nil) })
	}
	go s.request(r)
	return nil
}

// parseShutdown returns the options in lower case, without repeats.
func parseShutdown(args [][]byte) (options []string, err error) {
	known := []string{"save", "nosave", "now", "force", "abort"}
	for _, arg := range args {
		i := slices.IndexFunc(known, func(word string) bool { return engine.Is(arg, word) })
		if i < 0 {
			return nil, engine.ErrSyntax
		}
		if !slices.Contains(options, known[i]) {
			options = append(options, known[i])
		}
	}
	if slices.Contains(options, "save") && slices.Contains(options, "nosave") || slices.Contains(options, "abort") && len(options) > 1 {
		return nil, engine.ErrSyntax
	}
	return options, nil
}

func (s *Server) shutdownAbort(c *engine.Call) error {
	if s.attempt == nil || s.engine.Spoilt() {
		return engine.Error("ERR No shutdown in progress.")
	}
	s.engine.Logger.Warn("not stopping, on SHUTDOWN ABORT", "client", c.Client.Peer.Addr)
	s.attempt.callOff()
	s.attempt = nil
	c.Reply.OK()
	return nil
}
