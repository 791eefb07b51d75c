// Package harness starts Redpoll and real Redis for tests, and talks to both through a client
// that interprets nothing, so that a test sees exactly what was sent.
package harness

import (
	"crypto/tls"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Patience bounds every wait. It only turns a hang into a failure, so it is generous.
const Patience = 30 * time.Second

// Transport names one of Redpoll's two ways of moving bytes.
type Transport string

// The transports. Loops is the default.
const (
	Loops      Transport = "loops"
	Goroutines Transport = "goroutines"
)

// Settings are given as CONFIG SET takes them.
type Settings map[string]string

// Config says how to start Redpoll.
type Config struct {
	Transport Transport
	Settings  Settings
	Clock     *Clock // nil means real time
	Dir       string // empty means that nothing is kept on disk
}

// Server is where a running server listens.
type Server struct {
	Network, Address string
	TLS              *tls.Config // nil for a plain connection
}

// EachTransport runs test as a subtest for each transport.
func EachTransport(t *testing.T, test func(*testing.T, Transport)) {
	for _, transport := range []Transport{Loops, Goroutines} {
		t.Run(string(transport), func(t *testing.T) { test(t, transport) })
	}
}

// WaitFor polls until done holds. It stays on the caller's goroutine, so done may fail the test.
func WaitFor(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// SocketPath returns a place for a Unix socket. t.TempDir can exceed the limit on such paths.
func SocketPath(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "redpoll")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return filepath.Join(dir, "socket")
}
