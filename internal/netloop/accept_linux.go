package netloop

import (
	"errors"
	"fmt"
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

// An acceptor takes new connections, on the first loop, and deals them out in turn.
type acceptor struct {
	transport *Transport
	listeners []syscall.RawConn
	nextLoop  int
	failed    bool // probably for want of descriptors, so connections are still waiting
}

func (l *loop) listen(listeners []net.Listener) error {
	l.acceptor = &acceptor{transport: l.transport}
	for _, listener := range listeners {
		socket, ok := listener.(syscall.Conn)
		if !ok {
			return fmt.Errorf("%s is not a socket", listener.Addr())
		}
		raw, err := socket.SyscallConn()
		if err != nil {
			return err
		}
		// Edge-triggered, so that the loop does not spin while it cannot accept.
		var watchErr error
		err = raw.Control(func(fd uintptr) { watchErr = l.control(unix.EPOLL_CTL_ADD, int(fd), unix.EPOLLIN|unix.EPOLLET) })
		if err := errors.Join(err, watchErr); err != nil {
			return err
		}
		l.acceptor.listeners = append(l.acceptor.listeners, raw)
	}
	return nil
}

func (a *acceptor) retrying() bool { return a != nil && a.failed }

func (a *acceptor) acceptAll() {
	var failure error
	for _, listener := range a.listeners {
		// Control fails only once the listener is closed.
		_ = listener.Control(func(fd uintptr) { failure = errors.Join(failure, a.acceptFrom(int(fd))) })
	}
	if failure != nil && !a.failed {
		a.transport.engine.Logger.Warn("cannot accept a connection", "error", failure)
	}
	a.failed = failure != nil
}

func (a *acceptor) acceptFrom(listener int) error {
	for {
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
			tuneTCP(fd, a.transport.engine.Config().TCPKeepAlive)
		}
		a.transport.loops[a.nextLoop].assign(peer)
		a.nextLoop = (a.nextLoop + 1) % len(a.transport.loops)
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
func tuneTCP(fd, keepAliveSeconds int) {
	const maxKeepAliveSeconds = 32767 // the kernel's limit
	_ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1)
	if idle := min(keepAliveSeconds, maxKeepAliveSeconds); idle > 0 {
		_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_KEEPALIVE, 1)
		_ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_KEEPIDLE, idle)
		_ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_KEEPINTVL, max(idle/3, 1))
		_ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_KEEPCNT, 3)
	}
}
