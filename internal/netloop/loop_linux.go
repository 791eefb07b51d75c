package netloop

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/redpoll/redpoll/internal/engine"
)

// A loop serves its share of the connections from one goroutine.
type loop struct {
	transport     *Transport
	lane          *engine.Lane
	epoll, wakeFD int
	parker        parker
	conns         []conn // by descriptor
	acceptor      *acceptor

	input      []byte // the reads of one batch, end to end
	sealed     []byte // one read from a TLS socket
	sender     sender
	gathering  gathering
	lingerer   lingerer
	sliceBegan time.Time

	mu      sync.Mutex
	arrived []arrival // accepted, and not yet in conns
}

type arrival struct {
	peer   engine.Peer
	tunnel *tunnel
}

type conn struct {
	client *engine.Client
	tunnel *tunnel // nil without TLS
	events uint32  // that epoll watches for
}

func (t *Transport) startLoops() error {
	if t.loops != nil {
		return nil
	}
	var loops []*loop
	for range loopCount(t.engine.Config()) {
		l, err := newLoop(t)
		if err != nil {
			for _, l := range loops {
				l.close()
			}
			return fmt.Errorf("start an event loop: %w", err)
		}
		loops = append(loops, l)
	}
	t.loops, loops[0].acceptor = loops, &acceptor{transport: t}
	for _, l := range loops {
		t.running.Go(l.run)
	}
	return nil
}

func newLoop(t *Transport) (*loop, error) {
	l := &loop{transport: t, input: make([]byte, 0, 4*engine.MaxFeedBytes), sealed: make([]byte, sealedReadBytes)}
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
	// The runtime polls only descriptors that are marked so.
	if err := unix.SetNonblock(l.epoll, true); err != nil {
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
	for _, a := range l.arrived {
		closeFD(a.peer.FD)
	}
	l.parker.close()
	closeFD(l.epoll)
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

// assign hands the next loop a new connection. It is safe from any goroutine.
func (t *Transport) assign(a arrival) {
	l := t.loops[(t.assigned.Add(1)-1)%uint32(len(t.loops))]
	l.mu.Lock()
	l.arrived = append(l.arrived, a)
	l.mu.Unlock()
	l.wake()
}

func (l *loop) adoptArrived() {
	l.mu.Lock()
	arrived := l.arrived
	l.arrived = nil
	l.mu.Unlock()
	for _, a := range arrived {
		peer := a.peer
		if err := l.control(unix.EPOLL_CTL_ADD, peer.FD, unix.EPOLLIN); err != nil {
			l.transport.engine.Logger.Warn("cannot poll a connection", "error", err)
			l.hangUp(peer.FD)
			continue
		}
		if missing := peer.FD + 1 - len(l.conns); missing > 0 {
			l.conns = append(l.conns, make([]conn, missing)...)
		}
		l.conns[peer.FD] = conn{l.lane.Connect(peer), a.tunnel, unix.EPOLLIN}
		if a.tunnel != nil {
			// The handshake may have read the first requests along with its last message.
			l.decrypt(peer.FD, nil)
			l.runBatch()
		}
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

// room is where the next input of the batch goes.
func (l *loop) room() []byte { return l.input[len(l.input):][:engine.MaxFeedBytes] }

func (l *loop) read(fd int) {
	c, into := &l.conns[fd], l.room()
	if c.tunnel != nil {
		into = l.sealed
	}
	switch n, errno := receive(fd, into); {
	case errno == unix.EAGAIN || errno == unix.EINTR:
	case errno != 0:
		l.drop(fd)
	case n == 0:
		l.endInput(fd)
	case c.tunnel != nil:
		l.decrypt(fd, into[:n])
	default:
		l.feed(fd, n)
	}
}

func (l *loop) decrypt(fd int, received []byte) {
	n, ended := l.conns[fd].tunnel.open(received, l.room())
	if l.feed(fd, n); ended {
		l.endInput(fd)
	}
}

// feed adds the first n bytes of the room to the batch.
func (l *loop) feed(fd, n int) {
	l.lane.Feed(l.conns[fd].client, l.room()[:n])
	l.input = l.input[:len(l.input)+n]
}

func (l *loop) endInput(fd int) {
	l.lane.EndInput(l.conns[fd].client)
	l.watch(fd, l.conns[fd].events&unix.EPOLLOUT)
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
	switch errno := l.sender.send(fd, c); {
	case errno != 0 && errno != unix.EAGAIN, c.client.Abandoned(), c.client.Finished() && !c.tunnel.behind():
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
	l.conns[fd].tunnel.sayGoodbye(fd)
	l.conns[fd] = conn{}
	// A child that is being started holds the socket too, so closing alone might leave it watched.
	_ = l.control(unix.EPOLL_CTL_DEL, fd, 0)
	l.hangUp(fd)
}

func (l *loop) hangUp(fd int) {
	closeFD(fd)
	l.transport.sockets.Add(-1)
}
