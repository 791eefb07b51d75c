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

// Options say how to run a server. The zero value serves a free port on loopback.
type Options struct {
	// Port is the TCP port, or 0 for a free one. The "port" setting overrides it,
	// and there 0 means no TCP, as in Redis.
	Port int
	// Public has a server that starts with a password and no "bind" setting listen on
	// every address, as the redpoll command does. Otherwise only "bind" takes it off loopback.
	Public bool
	// Listener, if set, is served in place of a TCP port. The server closes it.
	Listener net.Listener
	// Dir is where the data is kept. The "dir" setting overrides it. With neither,
	// nothing is read from disk or written to it.
	Dir string
	// ConfigFile, if set, names a file in the form of redis.conf. Settings override
	// it, and CONFIG REWRITE updates it.
	ConfigFile string
	// ConfigText is more text in that form, read after the file.
	ConfigText []byte
	// Directives are further lines of it, each a name and its words, as in
	// {"user", "alice", "on", ">secret", "~*", "+@all"} or {"rename-command", "FLUSHALL", ""}.
	Directives [][]string
	// Settings are values by name, as the command line takes them.
	Settings map[string]string
	// Logger gets the messages that the loglevel setting lets through. If nil, nothing is logged.
	Logger *slog.Logger
	// Progress, if set, is told how many bytes of the data on disk are loaded.
	Progress func(loaded, total int64)
	// Configured, if set, is shown the settings before anything is opened, and after each
	// CONFIG SET. An error stops the start, and is only logged later. It takes on the settings
	// that concern the whole process, such as pidfile and logfile, which are refused without it.
	Configured func(setting func(name string) string) error
	// Now is the clock by which keys expire and waits time out. It defaults to
	// time.Now, and is called from several goroutines.
	Now func() time.Time

	disk     persistence.Disk // in place of the real one
	fromFile map[string]string
}

// A Server is a running Redpoll.
type Server struct {
	engine     *engine.Engine
	store      *persistence.Manager
	node       *replication.Node
	configFile string
	configured func(setting func(name string) string) error
	hub        *pubsub.Hub
	users      *acl.Registry
	// usersAtStart is what CONFIG REWRITE compares the users with.
	usersAtStart [][]string
	scripts      *script.Host
	sockets      *sockets
	logLevel     slog.LevelVar
	runID        string
	started      time.Time
	meters       meters
	recorder     *diagnostics.Recorder
	metrics      *metricsServer

	stops      chan stopRequest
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
		err = s.recoverData(ctx)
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
	cfg, err := configure(&options)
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
	s := &Server{runID: engine.NewID(), configFile: options.ConfigFile, stops: make(chan stopRequest, 1), done: make(chan struct{})}
	s.configured = options.Configured
	s.logLevel.Set(cfg.LogLevel)
	clock := options.Now
	if clock == nil {
		clock = time.Now
	}
	s.engine = engine.New(cfg, clock, s.loggerFor(options.Logger))
	s.started = s.engine.Now()
	s.hub = pubsub.New(s.engine)
	s.users = acl.New(s.engine)
	s.users.Police(s.hub)
	s.scripts = script.New(s.engine)
	commands.Register(&s.engine.Commands)
	s.engine.Commands.Register(engine.GroupServer, s.commands())
	s.store = persistence.New(s.engine, persistence.Options{
		Disk: options.disk, Shared: !options.has("dir"), Progress: options.Progress,
		Stop: func() { go s.request(stopRequest{force: true, now: true}) },
	})
	s.node = replication.New(s.engine, s.store)
	s.recorder = diagnostics.New(s.engine)
	s.engine.OnTick(s.sampleMeters)
	s.limitMemory()
	if err := errors.Join(s.renameCommands(), s.users.Start()); err != nil {
		s.engine.Close()
		return nil, err
	}
	s.usersAtStart = s.users.Directives()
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
