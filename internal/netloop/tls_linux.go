package netloop

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"errors"
	"net"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/redpoll/redpoll/internal/engine"
)

const (
	// sealedReadBytes leaves room in one Feed for a record that an earlier read began.
	sealedReadBytes = engine.MaxFeedBytes - maxRecordBytes
	// sealBytes is how much output is encrypted for one write.
	sealBytes = 128 << 10
)

// A tunnel encrypts and decrypts in memory, so that a loop can serve TLS with the
// same system calls as any socket. It is the net.Conn under its own tls.Conn.
type tunnel struct {
	net.Conn // nil: after the handshake, only the methods below are called
	tls      *tls.Conn
	received []byte // and not yet decrypted
	unsent   []byte // encrypted
}

// errDrained is a temporary net.Error, after which a tls.Conn can go on reading.
var errDrained error = unix.EAGAIN

func (t *tunnel) Read(p []byte) (int, error) {
	if len(t.received) == 0 {
		return 0, errDrained
	}
	n := copy(p, t.received)
	t.received = t.received[n:]
	return n, nil
}

// Write never waits, since a tls.Conn cannot take up a write again.
func (t *tunnel) Write(p []byte) (int, error) {
	// Only a peer that asks for new keys, and never reads the answers, gets this far.
	if len(t.unsent) > 2*sealBytes {
		return 0, unix.ENOBUFS
	}
	t.unsent = append(t.unsent, p...)
	return len(p), nil
}

func (t *tunnel) SetWriteDeadline(time.Time) error { return nil }

// adoptTLS takes a socket from the runtime's poller, and gives it to a loop.
func (t *Transport) adoptTLS(conn *tls.Conn, w *wire, peer engine.Peer) error {
	raw, err := w.Conn.(syscall.Conn).SyscallConn()
	if err != nil {
		return err
	}
	var dupErr error
	err = raw.Control(func(fd uintptr) { peer.FD, dupErr = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) })
	if err := cmp.Or(err, dupErr); err != nil {
		return err
	}
	_ = w.Close() // The copy keeps the connection open.
	inMemory := &tunnel{tls: conn}
	w.Conn = inMemory
	t.assign(arrival{peer, inMemory})
	return nil
}

// open decrypts every whole record into room, so that none is left waiting for
// an event that may not come. It reports whether the input has ended, well or badly.
func (t *tunnel) open(received, room []byte) (n int, ended bool) {
	for t.received = received; n < len(room); {
		size, err := t.tls.Read(room[n:])
		if n += size; err != nil {
			t.received = nil
			return n, !errors.Is(err, errDrained)
		}
	}
	return n, true
}

// seal encrypts some of the pieces and sends what the socket takes. It keeps the
// rest, so all of the n bytes count as sent. Nothing may be unsent before.
func (t *tunnel) seal(fd int, pieces [][]byte, scratch *[]byte) (n int, errno unix.Errno) {
	t.unsent = (*scratch)[:0]
	for _, piece := range pieces {
		size, err := t.tls.Write(piece[:min(len(piece), sealBytes-n)])
		if err != nil {
			t.unsent = nil
			return 0, unix.EPROTO
		}
		if n += size; n == sealBytes {
			break
		}
	}
	*scratch = t.unsent
	errno = t.drain(fd)
	if t.unsent = bytes.Clone(t.unsent); errno == unix.EAGAIN {
		return n, 0
	}
	return n, errno
}

func (t *tunnel) behind() bool { return t != nil && len(t.unsent) > 0 }

// drain sends what is unsent. It returns EAGAIN if some is left.
func (t *tunnel) drain(fd int) unix.Errno {
	if !t.behind() {
		return 0
	}
	switch n, errno := transmit(fd, t.unsent); {
	case errno == unix.EINTR:
	case errno != 0:
		return errno
	case n == len(t.unsent):
		t.unsent = nil
		return 0
	default:
		t.unsent = t.unsent[n:]
	}
	return unix.EAGAIN
}

// sayGoodbye tells the peer that nothing was cut off, if the socket has room for that.
func (t *tunnel) sayGoodbye(fd int) {
	if t != nil {
		_ = t.tls.CloseWrite() // The socket is closed either way.
		_ = t.drain(fd)
	}
}
