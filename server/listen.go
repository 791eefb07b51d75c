package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/netloop"
)

// An endpoint is one address of bind with one port.
type endpoint struct {
	address string
	port    int
	kind    netloop.Kind
}

// A socket is a listener, and what it was opened for.
type socket struct {
	net.Listener
	endpoint
}

// endpoints leaves out the plain port if the caller's listener stands in for it.
func endpoints(cfg *config.Config, plain bool) (all []endpoint) {
	for _, e := range []endpoint{{port: cfg.Port, kind: netloop.Plain}, {port: cfg.TLSPort, kind: netloop.Secure}} {
		if e.port != 0 && (plain || e.kind == netloop.Secure) {
			for _, e.address = range cfg.Bind {
				all = append(all, e)
			}
		}
	}
	return all
}

func closeAll(sockets []socket) {
	for _, s := range sockets {
		_ = s.Close() // Nothing has been served on it.
	}
}

// listenAll opens all of the endpoints or none, passing over optional addresses that the machine lacks.
func listenAll(endpoints []endpoint) (opened []socket, err error) {
	for _, e := range endpoints {
		switch l, err := e.listen(); {
		case err == nil:
			opened = append(opened, socket{l, e})
		// Another server on an optional address would answer some of our clients.
		case !e.optional() || errors.Is(err, syscall.EADDRINUSE):
			closeAll(opened)
			return nil, err
		}
	}
	return opened, nil
}

// listenOnFreePort notes the port in cfg. It may be taken on an optional address, since clients are told Addr.
func listenOnFreePort(cfg *config.Config) (opened []socket, err error) {
	for _, address := range cfg.Bind {
		e := endpoint{address, cfg.Port, netloop.Plain}
		if l, err := e.listen(); err == nil {
			cfg.Port = l.Addr().(*net.TCPAddr).Port
			e.port = cfg.Port
			opened = append(opened, socket{l, e})
		} else if !e.optional() {
			closeAll(opened)
			return nil, err
		}
	}
	return opened, nil
}

func (e endpoint) optional() bool { return strings.HasPrefix(e.address, "-") }

func (e endpoint) listen() (net.Listener, error) {
	plain := net.ListenConfig{KeepAlive: -1} // The transport follows tcp-keepalive.
	plain.SetMultipathTCP(false)             // It would only slow the clients that do not use it.
	host, network := strings.TrimPrefix(e.address, "-"), "tcp4"
	if strings.Contains(host, ":") {
		network = "tcp6"
	}
	if host == "*" || host == "::*" {
		host = ""
	}
	return plain.Listen(context.Background(), network, net.JoinHostPort(host, strconv.Itoa(e.port)))
}

// setBacklog listens again, since package net always asks for the system's largest queue.
func (s socket) setBacklog(length int) error {
	raw, err := s.Listener.(syscall.Conn).SyscallConn()
	if err != nil {
		return err
	}
	var listenErr error
	err = raw.Control(func(fd uintptr) { listenErr = syscall.Listen(int(fd), length) })
	return errors.Join(err, listenErr)
}

// missing returns the endpoints that have no socket.
func missing(wanted []endpoint, open []socket) []endpoint {
	return slices.DeleteFunc(slices.Clone(wanted), func(e endpoint) bool {
		return slices.ContainsFunc(open, func(s socket) bool { return s.endpoint == e })
	})
}

func listenUnix(path string, permissions os.FileMode) (net.Listener, error) {
	// A socket that refuses connections was left by a server that is gone.
	if info, err := os.Lstat(path); err == nil && info.Mode()&os.ModeSocket != 0 {
		if conn, err := net.Dial("unix", path); err == nil {
			_ = conn.Close() // Listen reports that the address is in use.
		} else if errors.Is(err, syscall.ECONNREFUSED) {
			_ = os.Remove(path) // If this fails, so does Listen.
		}
	}
	l, err := net.Listen("unix", path)
	if err != nil || permissions == 0 {
		return l, err
	}
	if err := os.Chmod(path, permissions); err != nil {
		return nil, errors.Join(fmt.Errorf("set unixsocketperm: %w", err), l.Close())
	}
	return l, nil
}
