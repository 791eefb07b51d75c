package netloop

import (
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/redpoll/redpoll/internal/engine"
)

// A loop serves its share of the connections from one goroutine.
type loop struct {
	transport     *Transport
	lane          *engine.Lane
	epoll, wakeFD int
	epollFile     *os.File
	parker        syscall.RawConn
	conns         []conn // by descriptor
	acceptor      *acceptor

	input     []byte // the reads of one batch, end to end
	sender    sender
	gathering gathering

	mu      sync.Mutex
	arrived []engine.Peer // accepted, and not yet in conns
}

type conn struct {
	client *engine.Client
	events uint32 // that epoll watches for
}

func (t *Transport) poll(listeners []net.Listener) error {
	for range t.loopCount() {
		l, err := newLoop(t)
		if err != nil {
			return fmt.Errorf("start an event loop: %w", err)
		}
		t.loops = append(t.loops, l)
	}
	if err := t.loops[0].listen(listeners); err != nil {
		return fmt.Errorf("poll a listener: %w", err)
	}
	for _, l := range t.loops {
		t.running.Go(l.run)
	}
	return nil
}

// loopCount leaves half the cores to the kernel's side of the traffic, and to clients.
func (t *Transport) loopCount() int {
	if n := t.engine.Config().EventLoops; n > 0 {
		return n
	}
	return min(max(runtime.GOMAXPROCS(0)/2, 1), 8)
}

func newLoop(t *Transport) (*loop, error) {
	l := &loop{transport: t, input: make([]byte, 0, 4*engine.MaxFeedBytes)}
	l.lane = t.engine.NewLane(l.wake)
	var epollErr, wakeErr error
	l.epoll, epollErr = unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	l.wakeFD, wakeErr = unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	// Edge-triggered, it never has to be read.
	if err := errors.Join(epollErr, wakeErr, l.control(unix.EPOLL_CTL_ADD, l.wakeFD, unix.EPOLLIN|unix.EPOLLET)); err != nil {
		closeFD(l.epoll)
		closeFD(l.wakeFD)
		return nil, err
	}
	err := unix.SetNonblock(l.epoll, true)
	if l.epollFile = os.NewFile(uintptr(l.epoll), "epoll"); err == nil {
		l.parker, err = l.epollFile.SyscallConn()
	}
	if err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

func (l *loop) control(op, fd int, events uint32) error {
	return unix.EpollCtl(l.epoll, op, fd, &unix.EpollEvent{Events: events, Fd: int32(fd)})
}

// wake is safe from any goroutine. The write fails only if a wake-up is pending.
func (l *loop) wake() { _, _ = unix.Write(l.wakeFD, []byte{1, 0, 0, 0, 0, 0, 0, 0}) }

// close follows the end of every goroutine that could call wake.
func (l *loop) close() {
	for _, peer := range l.arrived {
		closeFD(peer.FD)
	}
	_ = l.epollFile.Close()
	closeFD(l.wakeFD)
}

// closeFD ignores the error, since the descriptor is gone either way.
func closeFD(fd int) { _ = unix.Close(fd) }

func (l *loop) run() {
	events := make([]unix.EpollEvent, 256)
	for {
		n, err := l.wait(events)
		if err != nil && !errors.Is(err, unix.EINTR) {
			panic(fmt.Errorf("wait for connections: %w", err))
		}
		woken, accept := false, l.acceptor.retrying()
		for _, event := range events[:max(n, 0)] {
			switch fd := int(event.Fd); {
			case fd < len(l.conns) && l.conns[fd].client != nil:
				l.handle(fd, event.Events)
			case fd == l.wakeFD:
				woken = true
			default:
				accept = l.acceptor != nil
			}
		}
		if woken || l.lane.Pending() {
			l.runBatch()
		}
		// New connections come last, as they may reuse a descriptor that this round closed.
		if accept {
			l.acceptor.acceptAll()
		}
		if woken {
			if l.adoptArrived(); l.transport.stopping() {
				break
			}
		}
	}
	for fd := range l.conns {
		if l.conns[fd].client != nil {
			l.drop(fd)
		}
	}
}

// assign hands the loop a new connection. It is safe from any goroutine.
func (l *loop) assign(peer engine.Peer) {
	l.mu.Lock()
	l.arrived = append(l.arrived, peer)
	l.mu.Unlock()
	l.wake()
}

func (l *loop) adoptArrived() {
	l.mu.Lock()
	arrived := l.arrived
	l.arrived = nil
	l.mu.Unlock()
	for _, peer := range arrived {
		if err := l.control(unix.EPOLL_CTL_ADD, peer.FD, unix.EPOLLIN); err != nil {
			l.transport.engine.Logger.Warn("cannot poll a connection", "error", err)
			closeFD(peer.FD)
			continue
		}
		if missing := peer.FD + 1 - len(l.conns); missing > 0 {
			l.conns = append(l.conns, make([]conn, missing)...)
		}
		l.conns[peer.FD] = conn{l.lane.Connect(peer), unix.EPOLLIN}
	}
}

func (l *loop) handle(fd int, events uint32) {
	c := &l.conns[fd]
	if c.events&unix.EPOLLIN != 0 && events&^unix.EPOLLOUT != 0 {
		l.read(fd)
	} else if events&(unix.EPOLLERR|unix.EPOLLHUP) != 0 {
		l.drop(fd)
	}
	if c.client != nil && events&unix.EPOLLOUT != 0 {
		l.flush(fd)
	}
	if l.lane.Full() || cap(l.input)-len(l.input) < engine.MaxFeedBytes {
		l.runBatch()
	}
}

func (l *loop) read(fd int) {
	c, room := &l.conns[fd], l.input[len(l.input):][:engine.MaxFeedBytes]
	switch n, errno := receive(fd, room); {
	case errno == unix.EAGAIN || errno == unix.EINTR:
	case errno != 0:
		l.drop(fd)
	case n == 0:
		l.lane.EndInput(c.client)
		l.watch(fd, c.events&unix.EPOLLOUT)
	default:
		l.input = l.input[:len(l.input)+n]
		l.lane.Feed(c.client, room[:n])
	}
}

func (l *loop) runBatch() {
	for _, client := range l.lane.Run() {
		switch fd := client.Peer.FD; {
		case l.conns[fd].client != client:
		case l.conns[fd].events&unix.EPOLLOUT == 0 || client.Finished():
			l.flush(fd)
		default:
			l.watch(fd, unix.EPOLLOUT)
		}
	}
	l.input = l.input[:0]
}

// flush sends what the socket takes of a client's output.
func (l *loop) flush(fd int) {
	c := &l.conns[fd]
	switch errno := l.sender.send(fd, c.client); {
	case errno != 0 && errno != unix.EAGAIN || c.client.Finished():
		l.drop(fd)
	case errno == unix.EAGAIN:
		l.watch(fd, unix.EPOLLOUT)
	default:
		l.watch(fd, 0)
	}
}

// watch sets what epoll watches for besides input.
func (l *loop) watch(fd int, events uint32) {
	c := &l.conns[fd]
	if c.client.WantsInput() {
		events |= unix.EPOLLIN
	}
	if c.events != events {
		c.events = events
		if l.control(unix.EPOLL_CTL_MOD, fd, events) != nil {
			l.drop(fd)
		}
	}
}

func (l *loop) drop(fd int) {
	l.lane.Disconnect(l.conns[fd].client)
	l.conns[fd] = conn{}
	// A child that is being started holds the socket too, so closing alone might leave it watched.
	_ = l.control(unix.EPOLL_CTL_DEL, fd, 0)
	closeFD(fd)
}
