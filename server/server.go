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
	"context"
	"errors"
	"log/slog"
	"net"
	"time"

	"github.com/redpoll/redpoll/internal/acl"
	"github.com/redpoll/redpoll/internal/commands"
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/diagnostics"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/logging"
	"github.com/redpoll/redpoll/internal/machine"
	"github.com/redpoll/redpoll/internal/script"
	"github.com/redpoll/redpoll/persistence"
	"github.com/redpoll/redpoll/pubsub"
	"github.com/redpoll/redpoll/replication"
)

const (
	// Version is Redpoll's own.
	Version = "0.2.0"
	// RedisVersion is the release of Redis that it answers as.
	RedisVersion = commands.RedisVersion
)

// A Server is a running Redpoll.
type Server struct {
	engine   *engine.Engine
	store    *persistence.Manager
	node     *replication.Node
	hub      *pubsub.Hub
	users    *acl.Registry
	scripts  *script.Host
	recorder *diagnostics.Recorder
	sockets  *sockets
	metrics  *metricsServer

	configFile   string
	configured   func(setting func(name string) string) error
	usersAtStart [][]string // what CONFIG REWRITE compares the users with
	logLevel     slog.LevelVar

	runID   string
	started time.Time
	meters  meters

	stops      chan stopRequest
	attempt    *stopAttempt // under the engine's lock; the one that SHUTDOWN ABORT would call off
	cancelLoad context.CancelFunc
	done       chan struct{}
	err        error // once done is closed
}

// New starts a server, and returns once it has loaded its data.
func New(options Options) (*Server, error) { return NewContext(context.Background(), options) }

// NewContext is New with a context that can end the loading. It has no effect after that.
func NewContext(ctx context.Context, options Options) (*Server, error) {
	s, err := open(options)
	if err != nil {
		if options.Listener != nil {
			_ = options.Listener.Close() // Nothing has been served on it.
		}
		return nil, err
	}
	ctx, s.cancelLoad = context.WithCancel(ctx)
	defer s.cancelLoad()
	if err := s.sockets.serve(); err != nil {
		s.sockets.transport.Close()
		s.engine.Close()
		return nil, err
	}
	recovered := make(chan error)
	s.metrics, err = s.serveMetrics()
	go s.run(recovered)
	if err == nil {
		err = s.store.Recover(ctx)
	}
	if recovered <- err; err != nil {
		<-s.done
		return nil, err
	}
	for _, addr := range s.sockets.addresses() {
		s.engine.Logger.Info("Ready to accept connections", "version", Version, "network", addr.Network(), "address", addr.String())
	}
	return s, nil
}

// open returns a server whose sockets are open, and not yet served.
func open(options Options) (*Server, error) {
	cfg, err := options.resolve()
	if err != nil {
		return nil, err
	}
	s, err := assemble(cfg, options)
	if err != nil {
		return nil, err
	}
	if s.sockets, err = openSockets(s.engine, options); err != nil {
		s.engine.Close()
		return nil, err
	}
	return s, nil
}

// assemble wires the parts of a server together. It can then run commands, but has no sockets or data.
func assemble(cfg *config.Config, options Options) (*Server, error) {
	s := &Server{
		configFile: options.ConfigFile, configured: options.Configured, runID: engine.NewID(),
		stops: make(chan stopRequest, 1), done: make(chan struct{}),
	}
	s.logLevel.Set(cfg.LogLevel)
	clock := options.Now
	if clock == nil {
		clock = time.Now
	}
	logger := logging.Redacting(logging.Filtering(options.Logger, &s.logLevel), func() bool { return s.engine.Config().HideUserData })
	s.engine = engine.New(cfg, clock, logger)
	s.started = s.engine.Now()
	s.hub = pubsub.New(s.engine)
	s.users = acl.New(s.engine, s.hub)
	s.scripts = script.New(s.engine)
	commands.Register(&s.engine.Commands)
	s.engine.Commands.Register(engine.GroupServer, s.commands())
	s.store = persistence.New(s.engine, persistence.Options{
		Disk: options.disk, Shared: !options.dirStated, Progress: options.Progress,
		Stop: func() { go s.request(forcedStop(true)) },
	})
	s.node = replication.New(s.engine, s.store)
	s.recorder = diagnostics.New(s.engine)
	s.engine.OnTick(s.sampleMeters)
	s.limitMemory()
	if err := errors.Join(s.renameCommands(), s.users.Start()); err != nil {
		s.engine.Close()
		return nil, err
	}
	s.usersAtStart, s.meters.programBytes = s.users.Directives(), machine.ResidentBytes()
	return s, nil
}

// run keeps a server going until it is asked to stop and can.
func (s *Server) run(recovered <-chan error) {
	stopUpkeep, upkeepDone := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(upkeepDone)
		s.engine.RunUpkeep(stopUpkeep)
	}()
	var err error
	if <-recovered == nil {
		err = s.awaitStop()
	}
	s.metrics.close()
	s.node.Close()
	s.err = errors.Join(err, s.store.Close())
	close(stopUpkeep)
	<-upkeepDone
	s.sockets.transport.Close()
	s.engine.Close()
	s.engine.Logger.Info("stopped")
	close(s.done)
}

// Addr returns the address of the given listener, or else of the first TCP one,
// or else of the first TLS one, or else of the Unix socket. It is nil if CONFIG SET has closed them all.
func (s *Server) Addr() net.Addr {
	if all := s.sockets.addresses(); len(all) > 0 {
		return all[0]
	}
	return nil
}

// Done is closed once the server has stopped: by Close, by SHUTDOWN, or because
// the disk failed. Close then returns any error.
func (s *Server) Done() <-chan struct{} { return s.done }
