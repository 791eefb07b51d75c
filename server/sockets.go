package server

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/netloop"
	"github.com/redpoll/redpoll/internal/tlsconf"
)

// sockets keeps a server's listeners in line with its settings.
type sockets struct {
	engine    *engine.Engine
	transport *netloop.Transport
	// These are fixed at the start, and hold one socket or none.
	given, unix []socket

	mu  sync.Mutex
	tcp []socket
}

// openSockets opens what the settings ask for, and puts what it had to choose into them.
func openSockets(e *engine.Engine, options Options) (s *sockets, err error) {
	s = &sockets{engine: e, transport: netloop.New(e)}
	cfg := e.Config().Clone()
	if options.Public && !cfg.BindGiven && !e.Open() {
		cfg.Bind = []string{"*", "-::*"}
	}
	if !options.portStated {
		cfg.Port = options.Port
	}
	if options.Listener != nil {
		s.given = []socket{{options.Listener, endpoint{kind: netloop.Foreign}}}
		if addr, ok := options.Listener.Addr().(*net.TCPAddr); ok {
			cfg.Port = addr.Port
		}
	}
	if err := errors.Join(tlsconf.Load(cfg), s.fitClients(cfg)); err != nil {
		return nil, err
	}
	if err := s.open(cfg, cfg.Port == 0 && !options.portStated && s.given == nil); err != nil {
		closeAll(s.tcp)
		return nil, err
	}
	e.SetConfig(cfg)
	// No hook may follow this one, since moving to other ports takes effect at once.
	e.OnConfig(s.reconfigure)
	return s, nil
}

func (s *sockets) open(cfg *config.Config, freePort bool) (err error) {
	if s.tcp, err = listenAll(endpoints(cfg, s.given == nil)); err != nil {
		return err
	}
	if freePort {
		plain, err := listenOnFreePort(cfg)
		if s.tcp = append(s.tcp, plain...); err != nil {
			return err
		}
	}
	if path := cfg.Path(cfg.UnixSocket); path != "" {
		l, err := listenUnix(path, cfg.UnixSocketPerm)
		if err != nil {
			return err
		}
		s.unix = []socket{{Listener: l}}
	}
	if len(s.all()) == 0 {
		return errors.New("nothing to listen on: set bind with port or tls-port, or unixsocket")
	}
	return nil
}

// fitClients lowers maxclients until clients cannot take the descriptors that the data needs.
func (s *sockets) fitClients(cfg *config.Config) error {
	switch room := s.transport.MakeRoom(cfg); {
	case room < 1:
		return fmt.Errorf("the limit on open files leaves no room for clients: raise `ulimit -n` by at least %d", 1-room)
	case room < cfg.MaxClients:
		s.engine.Logger.Warn("lowering maxclients to fit the limit on open files; raise `ulimit -n` to serve more", "from", cfg.MaxClients, "to", room)
		cfg.MaxClients = room
	}
	return nil
}

func (s *sockets) all() []socket {
	s.mu.Lock()
	defer s.mu.Unlock()
	plainFirst := slices.SortedStableFunc(slices.Values(s.tcp), func(a, b socket) int { return cmp.Compare(a.kind, b.kind) })
	return slices.Concat(s.given, plainFirst, s.unix)
}

func (s *sockets) addresses() (addresses []net.Addr) {
	for _, socket := range s.all() {
		addresses = append(addresses, socket.Addr())
	}
	return addresses
}

func (s *sockets) serve() error { return s.handOver(s.all()) }

// handOver leaves the closing of every one to the transport, even after an error.
func (s *sockets) handOver(opened []socket) (err error) {
	for _, socket := range opened {
		if socket.kind != netloop.Foreign {
			err = errors.Join(err, socket.setBacklog(s.engine.Config().TCPBacklog))
		}
		err = errors.Join(err, s.transport.Serve(socket.Listener, socket.kind))
	}
	return err
}

// reconfigure follows CONFIG SET. Connections that are open keep the certificates that they began with.
func (s *sockets) reconfigure(old, next *config.Config) (commit func(), err error) {
	if next.MaxClients > old.MaxClients {
		if room := s.transport.MakeRoom(next); room < next.MaxClients {
			return nil, config.UpdateError("maxclients", fmt.Sprintf("The operating system is not able to handle the specified number of clients, try with %d", room))
		}
	}
	changed := next.TLSChanged
	if err := tlsconf.Load(next); err != nil {
		s.engine.Logger.Warn("keeping the TLS settings as they were", "error", err)
		return nil, config.UpdateError(changed, "Unable to update TLS configuration. Check server logs.")
	}
	const portFailure = "Unable to listen on this port. Check server logs."
	var failure error
	switch {
	case next.Port != old.Port && s.given != nil:
		return nil, config.UpdateError("port", "the program that embeds this server has chosen its listener")
	case !slices.Equal(next.Bind, old.Bind):
		failure = config.UpdateError("bind", "Failed to bind to specified addresses.")
	case next.Port != old.Port:
		failure = config.UpdateError("port", portFailure)
	case next.TLSPort != old.TLSPort:
		failure = config.UpdateError("tls-port", portFailure)
	default:
		return nil, nil
	}
	if err := s.move(next); err != nil {
		s.engine.Logger.Warn("cannot listen as CONFIG SET asked", "error", err)
		if err := s.move(old); err != nil {
			s.engine.Logger.Error("cannot listen as before either", "error", err)
		}
		return nil, failure
	}
	return nil, nil
}

// move closes listeners before it opens others, whose addresses may overlap theirs.
func (s *sockets) move(cfg *config.Config) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	wanted := endpoints(cfg, s.given == nil)
	s.tcp = slices.DeleteFunc(s.tcp, func(open socket) bool {
		unwanted := !slices.Contains(wanted, open.endpoint)
		if unwanted {
			s.transport.Remove(open.Listener)
		}
		return unwanted
	})
	opened, err := listenAll(missing(wanted, s.tcp))
	s.tcp = append(s.tcp, opened...)
	return errors.Join(err, s.handOver(opened))
}
