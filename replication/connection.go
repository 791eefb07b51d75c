package replication

import (
	"bufio"
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redpoll/redpoll/internal/config"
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

func (s *session) greet(ctx context.Context, cfg *config.Config) error {
	if err := s.update(ctx, func() { s.state = linkGreeting }); err != nil {
		return err
	}
	if reply, err := s.ask("PING"); err != nil {
		return err
	} else if !strings.HasPrefix(reply, "+") && !strings.HasPrefix(reply, "-NOAUTH") && !strings.HasPrefix(reply, "-NOPERM") {
		return fmt.Errorf("the master answered PING with %.200q", reply)
	}
	if cfg.MasterAuth != "" {
		words := slices.DeleteFunc([]string{"AUTH", cfg.MasterUser, cfg.MasterAuth}, func(word string) bool { return word == "" })
		if reply, err := s.ask(words...); err != nil || reply != "+OK" {
			// A master that has renamed AUTH repeats the password.
			reply, _, _ = strings.Cut(reply, ", with args")
			return cmp.Or(err, fmt.Errorf("the master answered AUTH with %.200q", reply))
		}
	}
	port := cfg.Port
	if cfg.TLSReplication {
		port = cmp.Or(cfg.TLSPort, port)
	}
	options := [][]string{
		{"listening-port", strconv.Itoa(cmp.Or(cfg.AnnouncePort, port))},
		{"capa", "eof", "capa", "psync2", "capa", capaPrompt},
		{"version", "9.0.0"}, // Valkey chooses its format by this.
	}
	if cfg.AnnounceIP != "" {
		options = append(options, []string{"ip-address", cfg.AnnounceIP})
	}
	if cfg.Priority > 0 {
		options = append(options, []string{"capa", capaPromotable})
	}
	// A master may refuse any of them. Only the answer to the last one matters.
	var reply string
	for _, option := range append(options, []string{optionHistory, "?"}) {
		var err error
		if reply, err = s.ask(append([]string{"REPLCONF"}, option...)...); err != nil {
			return err
		}
	}
	if history := strings.TrimPrefix(reply, "+"); isID(history) {
		s.history = history
	}
	return nil
}

func isID(text string) bool {
	_, err := hex.DecodeString(text)
	return err == nil && len(text) == 40
}

// synchronise brings the data to a point of the master's stream.
func (s *session) synchronise(ctx context.Context) error {
	n := s.node
	words := []string{"PSYNC", "?", "-1"}
	var refused error
	if err := s.update(ctx, func() {
		if refused = s.suspect(); n.streaming {
			words[1], words[2] = n.id, strconv.FormatInt(n.backlog.end+1, 10)
		}
		if n.failover != nil {
			words = append(words, "FAILOVER")
		}
	}); err != nil || refused != nil {
		return cmp.Or(err, refused)
	}
	reply, err := s.ask(words...)
	if err != nil {
		return err
	}
	fields := append(strings.Fields(reply), "", "", "")
	offset, offsetErr := strconv.ParseInt(fields[2], 10, 64)
	switch {
	case fields[0] == "+CONTINUE" && words[1] != "?":
		return s.update(ctx, func() {
			if n.endFailover(); isID(fields[1]) && fields[1] != n.id {
				n.renameStream(fields[1])
			}
			n.history, n.ownWrites = cmp.Or(s.history, n.history), false
			n.engine.Logger.Info("continuing the master's stream", "offset", n.backlog.end)
		})
	case fields[0] == "+FULLRESYNC" && isID(fields[1]) && offsetErr == nil && offset >= 0:
		return s.fullSync(ctx, fields[1], offset)
	}
	return fmt.Errorf("the master answered PSYNC with %.200q", reply)
}
