package tests

import (
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/server"
	"github.com/redpoll/redpoll/tests/internal/harness"
)

func loopback(port string) harness.Server {
	return harness.Server{Network: "tcp", Address: net.JoinHostPort("127.0.0.1", port)}
}

func requireFree(t *testing.T, port string) {
	t.Helper()
	// A child that another test is starting holds every socket for a moment.
	harness.WaitFor(t, "port "+port+" to be free", func() bool {
		l, err := net.Listen("tcp", loopback(port).Address)
		return err == nil && l.Close() == nil
	})
}

func TestOnlyAPasswordAtTheStartLeavesLoopback(t *testing.T) {
	for name, test := range map[string]struct {
		public   bool
		settings harness.Settings
		want     string
	}{
		"no password": {true, nil, "127.0.0.1"},
		"password":    {true, harness.Settings{"requirepass": "secret"}, "0.0.0.0"},
		"bind given":  {true, harness.Settings{"requirepass": "secret", "bind": "127.0.0.1 -::1"}, "127.0.0.1"},
		"embedded":    {false, harness.Settings{"requirepass": "secret"}, "127.0.0.1"},
	} {
		s, err := server.New(server.Options{Public: test.public, Settings: test.settings})
		require.NoError(t, err)
		_, port, _ := net.SplitHostPort(s.Addr().String())
		c := loopback(port).Dial(t)
		c.Do("AUTH", "secret")
		c.Must("CONFIG", "SET", "requirepass", "another")
		assert.Equal(t, net.JoinHostPort(test.want, port), s.Addr().String(), name)
		require.NoError(t, s.Close())
	}
}

func TestFailedStartLeavesNoListener(t *testing.T) {
	_, taken, _ := net.SplitHostPort(harness.StartRedpoll(t, harness.Config{}).Address)
	port, secure := harness.FreePort(t), harness.NewAuthority(t).TLSSettings(t)
	for _, fault := range []harness.Settings{{"tls-port": taken}, {"unixsocket": t.TempDir()}, {"tls-key-file": "missing"}} {
		_, err := server.New(server.Options{Settings: secure.With(fault).With(harness.Settings{"port": port})})
		require.Error(t, err)
		requireFree(t, port)
		requireFree(t, secure["tls-port"])
	}
	given, err := net.Listen("tcp", loopback(port).Address)
	require.NoError(t, err)
	_, err = server.New(server.Options{Listener: given, Settings: harness.Settings{"colour": "red"}})
	require.Error(t, err)
	assert.ErrorIs(t, given.Close(), net.ErrClosed)
}

func TestTLSPortMovesWhileRunning(t *testing.T) {
	harness.EachTransport(t, func(t *testing.T, transport harness.Transport) {
		authority := harness.NewAuthority(t)
		settings := authority.TLSSettings(t)
		plain := harness.StartRedpoll(t, harness.Config{Transport: transport, Settings: settings.With(harness.Settings{"tls-port": "0"})})
		plain.Dial(t).Must("CONFIG", "SET", "tls-port", settings["tls-port"])
		secure := settings.OverTLS(authority.Issue(t, "client"))
		c := secure.Dial(t)

		_, taken, _ := net.SplitHostPort(harness.StartRedpoll(t, harness.Config{}).Address)
		c.Expect("(error) ERR CONFIG SET failed (possibly related to argument 'tls-port') - Unable to listen on this port. Check server logs.",
			"CONFIG", "SET", "tls-port", taken)
		assert.True(t, secure.Dial(t).Served())
		c.Must("CONFIG", "SET", "tls-port", "0")
		requireFree(t, settings["tls-port"])
		assert.True(t, c.Served())
	})
}

func TestPortAndBindMoveWhileRunning(t *testing.T) {
	const failed = "(error) ERR CONFIG SET failed (possibly related to argument "
	s := harness.StartRedpoll(t, harness.Config{Settings: harness.Settings{"bind": "127.0.0.1"}})
	_, first, _ := net.SplitHostPort(s.Address)
	_, taken, _ := net.SplitHostPort(harness.StartRedpoll(t, harness.Config{}).Address)
	c, second := s.Dial(t), harness.FreePort(t)
	c.Expect(failed+"'port') - Unable to listen on this port. Check server logs.", "CONFIG", "SET", "port", taken)
	c.Expect(failed+"'bind') - Failed to bind to specified addresses.", "CONFIG", "SET", "bind", "127.0.0.1 -::1", "port", taken)
	assert.True(t, s.Dial(t).Served())

	c.Must("CONFIG", "SET", "port", second)
	requireFree(t, first)
	assert.Equal(t, second, loopback(second).Dial(t).Info("tcp_port"))
	c.Must("CONFIG", "SET", "bind", "")
	requireFree(t, second)
	c.Must("CONFIG", "SET", "bind", "127.0.0.1")
	assert.True(t, loopback(second).Dial(t).Served())
}
