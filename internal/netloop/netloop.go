// Package netloop moves bytes between sockets and the engine, and knows nothing
// of what they mean.
//
// On Linux a few epoll loops serve TCP and Unix sockets. One round gathers the
// ready connections into one batch, so that clients that do not pipeline still
// share the lock and the prefetch. Any other listener, and any other system, gets
// goroutines for each connection.
package netloop

import (
	"net"
	"sync"

	"github.com/redpoll/redpoll/internal/engine"
)

// maxPieces is how many chunks of output go into one write.
const maxPieces = 32

// A Transport serves listeners for one engine.
type Transport struct {
	engine    *engine.Engine
	listeners []net.Listener
	loops     []*loop
	stop      chan struct{}
	running   sync.WaitGroup
}

// Start serves listeners until Close, which closes them; so does an error. Those
// in own must be plain TCP or Unix listeners that no one else accepts from.
func Start(e *engine.Engine, own, foreign []net.Listener) (*Transport, error) {
	t := &Transport{engine: e, stop: make(chan struct{})}
	t.listeners = append(append(t.listeners, own...), foreign...)
	if len(own) > 0 {
		if err := t.poll(own); err != nil {
			t.Close()
			return nil, err
		}
	}
	for _, listener := range foreign {
		t.serve(listener)
	}
	return t, nil
}

func (t *Transport) stopping() bool {
	select {
	case <-t.stop:
		return true
	default:
		return false
	}
}

// Close closes every listener and connection, and waits until nothing runs.
func (t *Transport) Close() {
	close(t.stop)
	for _, l := range t.loops {
		l.wake()
	}
	for _, listener := range t.listeners {
		_ = listener.Close() // There is nothing to lose with a listener.
	}
	t.running.Wait()
	for _, l := range t.loops {
		l.close()
	}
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
