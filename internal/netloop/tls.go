package netloop

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"runtime"
	"time"
)

// handshakeTime is how long a peer may hold a place without becoming a client.
const handshakeTime = 10 * time.Second

// A wire is what a tls.Conn reads and writes. During the handshake that is a
// socket, and after it whatever suits the transport.
type wire struct{ net.Conn }

// A handshaker is a socket whose goroutine computes only when it has a turn, so
// that a crowd of handshakes leaves processors to the clients.
type handshaker struct {
	net.Conn
	transport *Transport
	computed  func()
}

func (h *handshaker) takeTurn() {
	h.transport.turns <- struct{}{}
	h.computed = h.transport.engine.Computing()
	runtime.Gosched() // Otherwise one turn would follow another in the same time slice.
}

func (h *handshaker) endTurn() {
	h.computed()
	<-h.transport.turns
}

func (h *handshaker) Read(p []byte) (int, error) {
	h.endTurn()
	defer h.takeTurn()
	return h.Conn.Read(p[:min(len(p), maxRecordBytes)]) // What is read ahead must fit one Feed.
}

func (h *handshaker) Write(p []byte) (int, error) {
	h.endTurn()
	defer h.takeTurn()
	return h.Conn.Write(p)
}

// maxRecordBytes is the most text in one TLS record.
const maxRecordBytes = 16 << 10

// serveTLS shakes hands on a goroutine of its own, and then passes the connection on.
func (t *Transport) serveTLS(socket net.Conn) {
	cfg := t.engine.Config()
	if cfg.Accepting == nil || !t.engine.BeginHandshake() {
		t.hangUp(socket)
		return
	}
	w := &wire{socket}
	conn := tls.Server(w, cfg.Accepting)
	err := t.shakeHands(conn, w)
	t.engine.EndHandshake()
	if err == nil {
		peer := describe(socket.RemoteAddr(), socket.LocalAddr(), -1)
		if chains := conn.ConnectionState().VerifiedChains; len(chains) > 0 && cfg.AuthClientsUser == "CN" {
			peer.CertificateName = chains[0][0].Subject.CommonName
		}
		err = t.adoptTLS(conn, w, peer)
	}
	if err != nil {
		t.engine.Logger.Debug("a TLS handshake failed", "addr", socket.RemoteAddr().String(), "error", err)
		t.hangUp(socket)
	}
}

func (t *Transport) shakeHands(conn *tls.Conn, w *wire) error {
	defer t.engine.InBackground()()
	socket := w.Conn
	if err := socket.SetDeadline(time.Now().Add(handshakeTime)); err != nil {
		return err
	}
	h := &handshaker{Conn: socket, transport: t}
	h.takeTurn()
	defer h.endTurn()
	defer context.AfterFunc(t.life, func() { _ = socket.Close() })() // The handshake then fails.
	w.Conn = h
	err := conn.Handshake()
	w.Conn = socket
	return cmp.Or(err, socket.SetDeadline(time.Time{}))
}
