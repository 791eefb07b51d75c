//go:build !linux

package netloop

import (
	"crypto/tls"
	"net"

	"github.com/redpoll/redpoll/internal/engine"
)

// There are no event loops here, and goroutines serve every listener.
type loop struct{}

func (*loop) wake()  {}
func (*loop) close() {}

func (*Transport) startLoops() error { return nil }

func (t *Transport) poll(listener net.Listener) error {
	t.accept(listener, t.servePlain)
	return nil
}

func (t *Transport) adoptTLS(conn *tls.Conn, _ *wire, peer engine.Peer) error {
	t.serveStream(conn, peer)
	return nil
}
