package server

import (
	"os"
	"slices"
	"strings"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/persistence"
)

// A stopRequest is the options of SHUTDOWN, and whom to tell if the server goes on.
type stopRequest struct {
	saving     persistence.Saving
	force, now bool
	refused    func(error)
}

// stopWith takes options in lower case, which do not conflict.
func stopWith(options []string) stopRequest {
	r := stopRequest{force: slices.Contains(options, "force"), now: slices.Contains(options, "now")}
	switch {
	case slices.Contains(options, "save"):
		r.saving = persistence.SaveAlways
	case slices.Contains(options, "nosave"):
		r.saving = persistence.SaveNever
	}
	return r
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

// request hands a request to awaitStop, unless the server stops first.
func (s *Server) request(r stopRequest) {
	select {
	case s.stops <- r:
	case <-s.done:
	}
}

// awaitStop returns once the data is on disk and the server is to stop. The error
// is what a forced stop could not do.
func (s *Server) awaitStop() error {
	for {
		r := <-s.stops
		scripts := engine.KillReaders
		if r.force || r.saving == persistence.SaveNever {
			scripts = engine.KillAll
		}
		s.engine.SetStopping(scripts)
		s.engine.Do(func() { s.engine.PauseWrites(engine.ReasonShutdown, true) })
		if !r.now {
			s.node.AwaitReplicas()
		}
		err := s.store.Shutdown(r.saving, r.force)
		if err == nil || r.force {
			return err
		}
		s.engine.Logger.Error("not stopping, since the data could not be saved; SHUTDOWN FORCE stops regardless", "error", err)
		s.engine.SetStopping(engine.NotStopping)
		r.refused(err)
	}
}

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
		return engine.Error("ERR No shutdown in progress.")
	case r.saving != persistence.SaveNever && c.Engine.Busy() != nil:
		return c.Engine.Busy()
	}
	s.engine.Logger.Info("stopping on SHUTDOWN", "client", c.Client.Peer.Addr)
	s.cancelLoad()
	waiter := c.Suspend(0, nil)
	r.refused = func(error) {
		s.engine.Do(func() { waiter.Resume(engine.Error("ERR Errors trying to SHUTDOWN. Check logs."), nil) })
	}
	go s.request(r)
	return nil
}

// Signal stops the server as SIGINT or SIGTERM stops Redis, with the options that
// the settings give that signal. If the data cannot be saved, it returns why and
// the server goes on.
func (s *Server) Signal(signal os.Signal) error {
	options := s.engine.Config().ShutdownOnSigterm
	if signal == os.Interrupt {
		options = s.engine.Config().ShutdownOnSigint
	}
	r := stopWith(strings.Fields(options))
	s.engine.Logger.Info("stopping on a signal", "signal", signal.String())
	refused := make(chan error, 1)
	r.refused = func(err error) { refused <- err }
	s.request(r)
	select {
	case err := <-refused:
		return err
	case <-s.done:
		return s.err
	}
}

// Close puts the data on disk as SHUTDOWN does, stops the server even if that
// fails, and frees all that it held. It may be called again.
func (s *Server) Close() error {
	s.request(stopRequest{force: true})
	<-s.done
	return s.err
}
