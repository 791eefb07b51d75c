// Package netloop moves bytes between sockets and the engine, and knows nothing
// of what they mean.
//
// On Linux a few epoll loops serve TCP and Unix sockets. One round gathers the
// ready connections into one batch, so that clients that do not pipeline still
// share the lock and the prefetch. Any other listener, and any other system, gets
// goroutines for each connection. A TLS connection shakes hands on a goroutine, and
// then joins a loop.
package netloop

import (
	"context"
	"net"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redpoll/redpoll/internal/engine"
)

// maxPieces is how many chunks of output go into one write.
const maxPieces = 32

// A Transport serves listeners for one engine.
type Transport struct {
	engine  *engine.Engine
	life    context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
	turns   chan struct{} // at the work of a handshake

	sockets, maxSockets atomic.Int64 // accepted, and not yet closed
	assigned            atomic.Uint32

	mu        sync.Mutex
	listeners map[net.Listener]bool
	loops     []*loop // They start with the first listener that needs them.
}

// A Kind says how a listener is served.
type Kind uint8

const (
	// Plain is a TCP or Unix listener that no one else accepts from.
	Plain Kind = iota
	// Secure is such a listener for TLS.
	Secure
	// Foreign is any other.
	Foreign
)

// New returns a transport with no listeners. MakeRoom comes before the first.
func New(e *engine.Engine) *Transport {
	t := &Transport{engine: e, listeners: map[net.Listener]bool{}, turns: make(chan struct{}, max(runtime.GOMAXPROCS(0)/2, 1))}
	t.life, t.stop = context.WithCancel(context.Background())
	return t
}

// Serve accepts from a listener until Remove or Close, which close it; so does an error.
func (t *Transport) Serve(listener net.Listener, kind Kind) (err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.stopping():
		err = net.ErrClosed
	case kind == Foreign:
		t.accept(listener, t.servePlain)
	case kind == Secure:
		if err = t.startLoops(); err == nil {
			t.accept(listener, t.serveTLS)
		}
	default:
		if err = t.startLoops(); err == nil {
			err = t.poll(listener)
		}
	}
	if err != nil {
		_ = listener.Close() // There is nothing to lose with a listener.
		return err
	}
	t.listeners[listener] = true
	return nil
}

// Remove closes a listener. The connections that came through it go on.
func (t *Transport) Remove(listener net.Listener) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.listeners, listener)
	_ = listener.Close()
}

func (t *Transport) stopping() bool { return t.life.Err() != nil }

// Close closes every listener and connection, and waits until nothing runs.
func (t *Transport) Close() {
	t.mu.Lock()
	t.stop()
	for _, l := range t.loops {
		l.wake()
	}
	for listener := range t.listeners {
		_ = listener.Close()
	}
	t.mu.Unlock()
	t.running.Wait()
	for _, l := range t.loops {
		l.close()
	}
}

// keepAlive spaces the probes as Redis does, so that a dead peer goes after twice the time.
func keepAlive(seconds int) net.KeepAliveConfig {
	const maxSeconds, probes = 32767, 3 // The first is the kernel's limit.
	idle := time.Duration(min(seconds, maxSeconds)) * time.Second
	return net.KeepAliveConfig{Enable: seconds > 0, Idle: idle, Interval: max(idle/probes, time.Second).Truncate(time.Second), Count: probes}
}

func describe(remote, local net.Addr, fd int) engine.Peer {
	peer := engine.Peer{Addr: remote.String(), LocalAddr: local.String(), FD: fd, Local: true}
	switch addr := remote.(type) {
	case *net.TCPAddr:
		peer.Local = addr.IP.IsLoopback()
	case *net.UnixAddr:
		peer.LocalAddr += ":0"
		peer.Addr, peer.Unix = peer.LocalAddr, true
	}
	return peer
}
