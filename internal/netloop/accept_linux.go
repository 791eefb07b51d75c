package netloop

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// An acceptor takes new connections, on the first loop, and deals them out in turn.
type acceptor struct {
	transport *Transport
	// Connections are still waiting, for want of descriptors.
	failed, crowded bool

	mu        sync.Mutex
	listeners []syscall.RawConn
}

func (t *Transport) poll(listener net.Listener) error {
	socket, ok := listener.(syscall.Conn)
	if !ok {
		return fmt.Errorf("%s is not a socket", listener.Addr())
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return err
	}
	l := t.loops[0]
	l.acceptor.mu.Lock()
	defer l.acceptor.mu.Unlock()
	l.acceptor.listeners = append(l.acceptor.listeners, raw)
	// Edge-triggered, so that the loop does not spin while it cannot accept.
	var watchErr error
	err = raw.Control(func(fd uintptr) { watchErr = l.control(unix.EPOLL_CTL_ADD, int(fd), unix.EPOLLIN|unix.EPOLLET) })
	return errors.Join(err, watchErr)
}

func (a *acceptor) retrying() bool { return a != nil && (a.failed || a.crowded) }

func (a *acceptor) acceptAll() {
	a.mu.Lock()
	defer a.mu.Unlock()
	var failure error
	a.crowded = false
	// Control fails only once the listener is closed.
	a.listeners = slices.DeleteFunc(a.listeners, func(listener syscall.RawConn) bool {
		return listener.Control(func(fd uintptr) { failure = errors.Join(failure, a.acceptFrom(int(fd))) }) != nil
	})
	if failure != nil && !a.failed {
		a.transport.engine.Logger.Warn("cannot accept a connection", "error", failure)
	}
	a.failed = failure != nil
}

func (a *acceptor) acceptFrom(listener int) error {
	for {
		if a.transport.crowded() {
			a.crowded = true
			return nil
		}
		fd, remote, err := unix.Accept4(listener, unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC)
		switch {
		case errors.Is(err, unix.EAGAIN):
			return nil
		case errors.Is(err, unix.EINTR), errors.Is(err, unix.ECONNABORTED):
			continue
		case err != nil:
			return err
		}
		local, err := unix.Getsockname(fd)
		if err != nil {
			closeFD(fd)
			continue
		}
		peer := describe(netAddr(remote), netAddr(local), fd)
		if !peer.Unix {
			tuneTCP(fd, keepAlive(a.transport.engine.Config().TCPKeepAlive))
		}
		a.transport.sockets.Add(1)
		a.transport.assign(arrival{peer: peer})
	}
}

func netAddr(address unix.Sockaddr) net.Addr {
	switch a := address.(type) {
	case *unix.SockaddrInet4:
		return &net.TCPAddr{IP: a.Addr[:], Port: a.Port}
	case *unix.SockaddrInet6:
		return &net.TCPAddr{IP: a.Addr[:], Port: a.Port}
	case *unix.SockaddrUnix:
		return &net.UnixAddr{Net: "unix", Name: a.Name}
	}
	return &net.UnixAddr{Net: "unix"}
}

// tuneTCP ignores errors: they mean that the peer has gone, which the first read shows.
func tuneTCP(fd int, probing net.KeepAliveConfig) {
	_ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1)
	if probing.Enable {
		_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_KEEPALIVE, 1)
		_ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_KEEPIDLE, int(probing.Idle.Seconds()))
		_ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_KEEPINTVL, int(probing.Interval.Seconds()))
		_ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_KEEPCNT, probing.Count)
	}
}
