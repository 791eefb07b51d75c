package harness

import (
	"bufio"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Client is one connection. Methods that return no error fail the test instead, so they belong
// on the test's goroutine.
type Client struct {
	t    testing.TB
	conn net.Conn
	in   *bufio.Reader
}

// Dial opens a connection that lasts until the test ends.
func (s Server) Dial(t testing.TB) *Client {
	t.Helper()
	conn, err := net.DialTimeout(s.Network, s.Address, Patience)
	require.NoError(t, err)
	if s.TLS != nil {
		conn = tls.Client(conn, s.TLS) // The first read or write shakes hands.
	}
	c := &Client{t: t, conn: conn, in: bufio.NewReader(conn)}
	t.Cleanup(c.Close)
	return c
}

// Encode appends a command in RESP to buf.
func Encode(buf []byte, args ...string) []byte {
	buf = fmt.Appendf(buf, "*%d\r\n", len(args))
	for _, arg := range args {
		buf = strconv.AppendInt(append(buf, '$'), int64(len(arg)), 10)
		buf = append(append(append(buf, "\r\n"...), arg...), "\r\n"...)
	}
	return buf
}

// Close hangs up. It may be called twice.
func (c *Client) Close() { _ = c.conn.Close() }

// LocalAddress is how the server names this client.
func (c *Client) LocalAddress() string { return c.conn.LocalAddr().String() }

// TryWrite sends bytes as they are.
func (c *Client) TryWrite(data []byte) error {
	if err := c.conn.SetWriteDeadline(time.Now().Add(Patience)); err != nil {
		return err
	}
	_, err := c.conn.Write(data)
	return err
}

// TryRead waits for the next reply or push.
func (c *Client) TryRead() (Reply, error) {
	if err := c.conn.SetReadDeadline(time.Now().Add(Patience)); err != nil {
		return Reply{}, err
	}
	return readReply(c.in)
}

// IsClosed reports whether err means that the server hung up between replies.
func IsClosed(err error) bool {
	return !errors.Is(err, errBrokenReply) && (errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET))
}

// Write sends bytes as they are.
func (c *Client) Write(data []byte) {
	c.t.Helper()
	require.NoError(c.t, c.TryWrite(data))
}

// Send sends a command and does not wait for its reply.
func (c *Client) Send(args ...string) {
	c.t.Helper()
	c.Write(Encode(nil, args...))
}

// Read waits for the next reply or push.
func (c *Client) Read() Reply {
	r, err := c.TryRead()
	if err != nil {
		c.t.Helper()
		c.t.Fatalf("read a reply: %v", err)
	}
	return r
}

// Do sends a command and returns its reply.
func (c *Client) Do(args ...string) Reply {
	c.t.Helper()
	c.Send(args...)
	return c.Read()
}

// Must is Do for a command that should not fail.
func (c *Client) Must(args ...string) Reply {
	c.t.Helper()
	r := c.Do(args...)
	require.NotEqual(c.t, Error, r.Kind, "%s: %s", args[0], r.Text)
	return r
}

// Expect sends a command and requires a reply, written as Reply.String does.
func (c *Client) Expect(want string, args ...string) {
	c.t.Helper()
	require.Equal(c.t, want, c.Do(args...).String(), "reply to %.100q", args)
}

// ExpectNext requires the next reply or push.
func (c *Client) ExpectNext(want string) {
	c.t.Helper()
	require.Equal(c.t, want, c.Read().String())
}

// ExpectClosed requires that the server hangs up with nothing more to say.
func (c *Client) ExpectClosed() {
	c.t.Helper()
	r, err := c.TryRead()
	require.True(c.t, IsClosed(err), "want a closed connection, got reply %s and error %v", r, err)
}

// Discard reads until the server hangs up, and returns how many bytes came.
func (c *Client) Discard() int64 {
	c.t.Helper()
	require.NoError(c.t, c.conn.SetReadDeadline(time.Now().Add(Patience)))
	n, err := io.Copy(io.Discard, c.in)
	require.True(c.t, err == nil || IsClosed(err), "want a closed connection, got %v", err)
	return n
}

// Info returns one field of INFO.
func (c *Client) Info(field string) string {
	c.t.Helper()
	for line := range strings.SplitSeq(c.Must("INFO").Text, "\r\n") {
		if value, ok := strings.CutPrefix(line, field+":"); ok {
			return value
		}
	}
	c.t.Fatalf("INFO has no field %s", field)
	return ""
}

// WaitBlocked returns once exactly n clients are blocked.
func (c *Client) WaitBlocked(n int) {
	c.t.Helper()
	WaitFor(c.t, fmt.Sprintf("%d blocked clients", n), func() bool {
		return c.Info("blocked_clients") == strconv.Itoa(n)
	})
}
