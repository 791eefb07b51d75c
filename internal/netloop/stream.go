package netloop

import (
	"crypto/tls"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/redpoll/redpoll/internal/engine"
)

const (
	acceptRetry     = 100 * time.Millisecond
	crowdedRetry    = 10 * time.Millisecond
	streamReadBytes = 16 << 10
	// lastWriteTime is how long a connection that must close may take over its last output.
	lastWriteTime = 100 * time.Millisecond
)

// accept gives each connection to serve, on a goroutine of its own.
func (t *Transport) accept(listener net.Listener, serve func(net.Conn)) {
	t.running.Go(func() {
		for failing := false; !t.stopping(); {
			if t.crowded() {
				t.pause(crowdedRetry)
				continue
			}
			conn, err := listener.Accept()
			switch {
			case err == nil:
				t.sockets.Add(1)
				t.tune(conn)
				t.running.Go(func() { serve(conn) })
			case errors.Is(err, net.ErrClosed) || t.stopping():
				return
			default:
				if !failing {
					t.engine.Logger.Warn("cannot accept a connection", "error", err)
				}
				t.pause(acceptRetry)
			}
			failing = err != nil
		}
	})
}

func (t *Transport) pause(d time.Duration) {
	select {
	case <-t.life.Done():
	case <-time.After(d):
	}
}

func (t *Transport) tune(conn net.Conn) {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	if socket, ok := conn.(*net.TCPConn); ok {
		_ = socket.SetKeepAliveConfig(keepAlive(t.engine.Config().TCPKeepAlive)) // It fails if the peer has gone.
	}
}

// hangUp ignores the error, since whatever could be sent has been.
func (t *Transport) hangUp(conn net.Conn) {
	_ = conn.Close()
	t.sockets.Add(-1)
}

func (t *Transport) servePlain(conn net.Conn) {
	t.serveStream(conn, describe(conn.RemoteAddr(), conn.LocalAddr(), -1))
}

// A stream is a connection with a lane of its own. One goroutine reads and one
// writes, so that a client that does not read yet can still send. A third waits
// for the engine, which may have to end the connection while both are stuck.
type stream struct {
	engine   *engine.Engine
	conn     net.Conn
	woken    chan struct{}
	readable chan struct{}
	writable chan struct{}
	done     chan struct{}

	mu     sync.Mutex // guards the lane
	lane   *engine.Lane
	client *engine.Client
}

func signal(ch chan struct{}) {
	select {
	case ch <- struct{}{}:
	default:
	}
}

func (t *Transport) serveStream(conn net.Conn, peer engine.Peer) {
	s := &stream{engine: t.engine, conn: conn, woken: make(chan struct{}, 1), readable: make(chan struct{}, 1), writable: make(chan struct{}, 1), done: make(chan struct{})}
	s.lane = t.engine.NewLane(func() { signal(s.woken) })
	s.client = s.lane.Connect(peer)
	s.run(func() {})

	var both sync.WaitGroup
	both.Go(s.read)
	both.Go(func() {
		s.write()
		close(s.done)
	})
	for open := true; open; {
		select {
		case <-s.woken:
			s.run(func() {})
		case <-s.done:
			open = false
		case <-t.life.Done():
			s.run(func() { s.lane.Disconnect(s.client) })
			<-s.done
			open = false
		}
	}
	t.hangUp(conn)
	both.Wait()
	s.run(func() { s.lane.Disconnect(s.client) })
}

// run does something to the lane, runs it, and tells the writer of any outcome.
func (s *stream) run(first func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	first()
	for more := true; more; more = s.lane.Pending() {
		s.lane.Run()
	}
	if s.engine.Lull(); s.client.Abandoned() {
		_ = s.conn.SetWriteDeadline(time.Now().Add(lastWriteTime)) // It fails only if already closed.
	}
	select {
	case <-s.readable:
	default:
	}
	if s.client.WantsInput() {
		signal(s.readable)
	}
	signal(s.writable)
}

func (s *stream) read() {
	buffer := make([]byte, streamReadBytes)
	for {
		select {
		case <-s.readable:
		case <-s.done:
			return
		}
		n, err := s.conn.Read(buffer)
		s.run(func() {
			if s.lane.Feed(s.client, buffer[:n]); err != nil {
				s.lane.EndInput(s.client)
			}
		})
		if err != nil {
			return
		}
	}
}

func (s *stream) write() {
	var pieces [maxPieces][]byte
	for range s.writable {
		for {
			s.mu.Lock()
			output, finished := net.Buffers(s.client.Outbox(pieces[:0], maxPieces)), s.client.Finished()
			s.mu.Unlock()
			if len(output) == 0 {
				if finished {
					return
				}
				break
			}
			n, err := output.WriteTo(s.conn)
			if err != nil {
				return
			}
			s.mu.Lock()
			s.client.Sent(int(n))
			if s.lane.Pending() {
				signal(s.woken)
			}
			s.mu.Unlock()
		}
	}
}
