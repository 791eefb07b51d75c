package replication

import (
	"bufio"
	"context"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/redpoll/redpoll/internal/resp"
	"github.com/redpoll/redpoll/internal/tlsconf"
)

// A session is one connection to the master.
type session struct {
	*link
	conn    net.Conn
	in      *bufio.Reader
	writing sync.Mutex
	// history is the master's, or empty if it is not Redpoll.
	history string
}

// Read gives up on a master that has been silent for too long.
func (s *session) Read(p []byte) (int, error) {
	if err := s.conn.SetReadDeadline(time.Now().Add(s.node.timeout())); err != nil {
		return 0, err
	}
	return s.conn.Read(p)
}

func (s *session) write(p []byte) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := s.conn.SetWriteDeadline(time.Now().Add(s.node.timeout())); err != nil {
		return err
	}
	_, err := s.conn.Write(p)
	return err
}

func request(words ...string) []byte {
	args := make([][]byte, len(words))
	for i, word := range words {
		args[i] = []byte(word)
	}
	return resp.AppendRequest(nil, args...)
}

// line reads a line, passing over the bare line feeds that keep a link alive.
func (s *session) line() (string, error) {
	for {
		line, err := s.in.ReadSlice('\n')
		if text := strings.TrimRight(string(line), "\r\n"); err != nil || text != "" {
			return text, err
		}
	}
}

func (s *session) ask(words ...string) (string, error) {
	if err := s.write(request(words...)); err != nil {
		return "", err
	}
	return s.line()
}

// connect runs one session, and returns why it ended.
func (l *link) connect(ctx context.Context) error {
	defer l.node.engine.InBackground()()
	cfg := l.node.engine.Config()
	dialer := net.Dialer{Timeout: l.node.timeout()}
	if ip := net.ParseIP(cfg.SourceAddr); ip != nil {
		dialer.LocalAddr = &net.TCPAddr{IP: ip}
	}
	if err := l.update(ctx, func() { l.state = linkConnecting }); err != nil {
		return err
	}
	conn, err := tlsconf.Dial(ctx, &dialer, l.master.String(), cfg.ReplicationTLS())
	if err != nil {
		return err
	}
	hangUp := func() { _ = conn.Close() } // The session's own error says what happened.
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()
	s := &session{link: l, conn: conn}
	s.in = bufio.NewReader(s)
	if err := s.greet(ctx, cfg); err != nil {
		return err
	}
	if err := s.synchronise(ctx); err != nil {
		return err
	}
	return s.stream(ctx, hangUp)
}

// every calls f at intervals, until it fails or the result is called.
func (s *session) every(interval time.Duration, f func() error) (stop func()) {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-stopping:
				return
			case <-ticker.C:
			}
			if f() != nil {
				return // The reader meets the same error.
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}
