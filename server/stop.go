package server

import (
	"errors"
	"os"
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

func parseStop(words []string) (r stopRequest, abort bool, err error) {
	given := map[string]bool{}
	for _, word := range words {
		word = strings.ToLower(word)
		if given[word] = true; !strings.Contains(" save nosave now force abort ", " "+word+" ") || strings.Contains(word, " ") {
			return r, false, engine.ErrSyntax
		}
	}
	switch {
	case given["save"] && given["nosave"], given["abort"] && len(given) > 1:
		return r, false, engine.ErrSyntax
	case given["save"]:
		r.saving = persistence.SaveAlways
	case given["nosave"]:
		r.saving = persistence.SaveNever
	}
	r.force, r.now = given["force"], given["now"]
	return r, given["abort"], nil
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
		if s.engine.SetStopping(engine.KillReaders); r.force || r.saving == persistence.SaveNever {
			s.engine.SetStopping(engine.KillAll)
		}
		if s.engine.Do(func() { s.engine.PauseWrites(engine.ReasonShutdown, true) }); !r.now {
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

func (s *Server) shutdown(c *engine.Call) error {
	r, abort, err := parseStop(texts(c.Args[1:]))
	switch {
	case err != nil:
		return err
	case abort:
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
	r, _, err := parseStop(strings.Fields(strings.ReplaceAll(options, "default", "")))
	if err != nil {
		return errors.New("the signal's shutdown options conflict")
	}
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
