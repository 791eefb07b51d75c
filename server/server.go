// Package server runs Redpoll inside a Go program or test.
//
//	srv, err := server.New(server.Options{})
//	if err != nil {
//		return err
//	}
//	defer srv.Close()
//	client := redis.NewClient(&redis.Options{Addr: srv.Addr().String()})
//
// Servers share nothing, so one process can hold many.
package server

import (
	"crypto/rand"
	"encoding/hex"
	"log/slog"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/redpoll/redpoll/internal/commands"
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/netloop"
	"github.com/redpoll/redpoll/pubsub"
)

const (
	// Version is Redpoll's own.
	Version = "0.1.0"
	// RedisVersion is the release of Redis that it answers as.
	RedisVersion = commands.RedisVersion
)

// Options say how to run a server. The zero value serves a free port on loopback.
type Options struct {
	// Port is the TCP port, or 0 for a free one. The "port" setting overrides it,
	// and there 0 means no TCP, as in Redis.
	Port int
	// Listener, if set, is served in place of a TCP port. The server closes it.
	Listener net.Listener
	// Settings are values by name, as the command line takes them.
	Settings map[string]string
	// Logger gets the messages that the loglevel setting lets through. If nil, nothing is logged.
	Logger *slog.Logger
	// Now is the clock by which keys expire and waits time out. It defaults to
	// time.Now, and is called from several goroutines.
	Now func() time.Time
}

// A Server is a running Redpoll.
type Server struct {
	engine   *engine.Engine
	hub      *pubsub.Hub
	addr     net.Addr
	logLevel slog.LevelVar
	runID    string
	started  time.Time
	meters   meters

	stop     func()
	stopping chan struct{}
	done     chan struct{}
}

// New starts a server. It is listening when New returns.
func New(options Options) (*Server, error) {
	cfg := config.Default()
	for _, name := range slices.Sorted(maps.Keys(options.Settings)) {
		if err := cfg.Set(name, options.Settings[name]); err != nil {
			return nil, err
		}
	}
	own, err := listen(cfg, options)
	if err != nil {
		return nil, err
	}
	var foreign []net.Listener
	if options.Listener != nil {
		foreign = append(foreign, options.Listener)
	}
	listeners := slices.Concat(foreign, own)

	s := assemble(cfg, options)
	s.addr = listeners[0].Addr()
	transport, err := netloop.Start(s.engine, own, foreign)
	if err != nil {
		s.engine.Close()
		return nil, err
	}
	for _, l := range listeners {
		s.engine.Logger.Info("ready to accept connections", "version", Version, "network", l.Addr().Network(), "address", l.Addr().String())
	}
	go s.run(transport)
	return s, nil
}

// assemble wires the parts of a server together.
func assemble(cfg *config.Config, options Options) *Server {
	s := &Server{runID: randomID(), stopping: make(chan struct{}), done: make(chan struct{})}
	s.stop = sync.OnceFunc(func() { close(s.stopping) })
	s.logLevel.Set(cfg.LogLevel)
	clock := options.Now
	if clock == nil {
		clock = time.Now
	}
	s.engine = engine.New(cfg, clock, filteredLogger(options.Logger, &s.logLevel))
	s.started = s.engine.Now()
	s.hub = pubsub.New(s.engine)
	commands.Register(&s.engine.Commands)
	s.engine.Commands.Register(engine.GroupServer, s.commands())
	s.engine.OnTick(s.sampleMeters)
	return s
}

func (s *Server) run(transport *netloop.Transport) {
	s.engine.RunUpkeep(s.stopping)
	transport.Close()
	s.engine.Close()
	s.engine.Logger.Info("stopped")
	close(s.done)
}

// Addr returns the address of the given listener, or else of the first TCP one,
// or else of the Unix socket.
func (s *Server) Addr() net.Addr { return s.addr }

// Done is closed once the server has stopped, by Close or by SHUTDOWN.
func (s *Server) Done() <-chan struct{} { return s.done }

// Close stops the server and frees all that it held. It may be called again.
func (s *Server) Close() error {
	s.stop()
	<-s.done
	return nil
}

// randomID returns 40 hex digits.
func randomID() string {
	var id [20]byte
	_, _ = rand.Read(id[:]) // It never fails.
	return hex.EncodeToString(id[:])
}
