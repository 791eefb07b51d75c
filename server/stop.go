package server

import (
	"context"
	"errors"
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
	attempt    *stopAttempt // If nil, it joins the current one.
	refused    func(error)
}

// A stopAttempt is shared by the requests that come before the data is being saved.
// Calling it off refuses them all.
type stopAttempt struct {
	ctx     context.Context
	callOff context.CancelFunc
}

func newStopAttempt() *stopAttempt {
	ctx, cancel := context.WithCancel(context.Background())
	return &stopAttempt{ctx, cancel}
}

// joinAttempt needs the lock.
func (s *Server) joinAttempt() *stopAttempt {
	if s.attempt == nil {
		s.attempt = newStopAttempt()
	}
	return s.attempt
}

// forcedStop is the program's own request, which no client can call off.
func forcedStop(now bool) stopRequest {
	return stopRequest{force: true, now: now, attempt: newStopAttempt()}
}

// scripts says which may be killed: one that has written, only if the data need not be whole.
func (r *stopRequest) scripts() engine.StopMode {
	if r.force || r.saving == persistence.SaveNever {
		return engine.KillAll
	}
	return engine.KillReaders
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

// request hands a request to awaitStop, unless the server stops first.
func (s *Server) request(r stopRequest) {
	select {
	case s.stops <- r:
	case <-s.done:
	}
}

var errCalledOff = errors.New("the stop was called off")

// awaitStop returns once the data is on disk and the server is to stop. The error
// is what a forced stop could not do.
func (s *Server) awaitStop() error {
	for {
		r := <-s.stops
		err := errCalledOff
		if s.prepareStop(&r) {
			if err = s.store.Shutdown(r.saving, r.force); err == nil || r.force {
				return err
			}
			s.engine.Logger.Error("not stopping, since the data could not be saved; SHUTDOWN FORCE stops regardless", "error", err)
			r.attempt.callOff()
		}
		s.engine.SetStopping(engine.NotStopping)
		r.refused(err)
	}
}

// prepareStop ends scripts, pauses writes and lets the replicas catch up. If the
// attempt has been called off by then, it lets writes go on and reports false.
// Once it has ended a script that wrote, there is no going on.
func (s *Server) prepareStop(r *stopRequest) (proceed bool) {
	if r.attempt != nil && r.attempt.ctx.Err() != nil {
		return false
	}
	s.engine.SetStopping(r.scripts())
	s.engine.Do(func() {
		s.engine.PauseWrites(engine.ReasonShutdown, true)
		if r.attempt == nil {
			r.attempt = s.joinAttempt()
		}
	})
	if !r.now {
		s.node.AwaitReplicas(r.attempt.ctx)
	}
	s.engine.Do(func() {
		spoilt := s.engine.Spoilt()
		if r.force, proceed = r.force || spoilt, r.attempt.ctx.Err() == nil || spoilt; proceed {
			s.attempt = nil // It is too late for SHUTDOWN ABORT.
		} else {
			s.engine.PauseWrites(engine.ReasonShutdown, false)
		}
	})
	return proceed
}

// Signal stops the server as SIGINT or SIGTERM stops Redis, with the options that
// the settings give that signal. If the data cannot be saved, or a client sends
// SHUTDOWN ABORT, it returns why and the server goes on.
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
	s.request(forcedStop(false))
	<-s.done
	return s.err
}
