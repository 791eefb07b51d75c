package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"

	"github.com/redpoll/redpoll/internal/config"
)

// listen opens the sockets that the settings ask for, and notes the port in cfg.
func listen(cfg *config.Config, options Options) (listeners []net.Listener, err error) {
	defer func() {
		if err != nil {
			for _, l := range listeners {
				_ = l.Close() // Nothing has been served on it.
			}
		}
	}()
	portGiven := options.has("port")
	if !portGiven {
		cfg.Port = options.Port
	}
	if options.Listener != nil {
		if addr, ok := options.Listener.Addr().(*net.TCPAddr); ok {
			cfg.Port = addr.Port
		}
	} else if cfg.Port != 0 || !portGiven {
		if listeners, err = listenTCP(cfg); err != nil {
			return listeners, err
		}
	}
	if path := cfg.UnixSocketPath(); path != "" {
		l, err := listenUnix(path, cfg.UnixSocketPerm)
		if err != nil {
			return listeners, err
		}
		listeners = append(listeners, l)
	}
	if len(listeners) == 0 && options.Listener == nil {
		return nil, errors.New("nothing to listen on: set port and bind, or unixsocket")
	}
	return listeners, nil
}

func listenTCP(cfg *config.Config) (listeners []net.Listener, err error) {
	var plain net.ListenConfig
	plain.SetMultipathTCP(false) // It would only slow the clients that do not use it.
	anyPort := cfg.Port == 0
	for _, address := range cfg.Bind {
		host, optional := strings.CutPrefix(address, "-")
		network := "tcp4"
		if strings.Contains(host, ":") {
			network = "tcp6"
		}
		if host == "*" || host == "::*" {
			host = ""
		}
		l, err := plain.Listen(context.Background(), network, net.JoinHostPort(host, strconv.Itoa(cfg.Port)))
		switch {
		case err == nil:
			listeners = append(listeners, l)
			cfg.Port = l.Addr().(*net.TCPAddr).Port
		// Another server on an optional address would answer some of our clients,
		// unless the port was ours to choose and they are told Addr.
		case !optional || errors.Is(err, syscall.EADDRINUSE) && !anyPort:
			return listeners, err
		}
	}
	return listeners, nil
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
