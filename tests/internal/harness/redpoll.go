package harness

import (
	"log/slog"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/server"
)

// StartRedpoll runs an embedded server until the test ends.
func StartRedpoll(t testing.TB, config Config) Server {
	t.Helper()
	options := server.Options{Dir: config.Dir, Settings: config.Settings, Logger: slog.New(slog.DiscardHandler)}
	if config.Clock != nil {
		options.Now = config.Clock.Now
	}
	if config.Transport == Goroutines {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		options.Listener = listener
	}
	s, err := server.New(options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return Server{Network: s.Addr().Network(), Address: s.Addr().String()}
}
