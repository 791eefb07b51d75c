package server

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/internal/config"
)

// assembled returns a server for a test that feeds the engine itself.
func assembled(t testing.TB, options Options) *Server {
	s, err := assemble(config.Default(), options)
	require.NoError(t, err)
	t.Cleanup(s.engine.Close)
	return s
}
