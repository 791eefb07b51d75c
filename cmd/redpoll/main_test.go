package main

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/server"
)

// runInterrupted runs the program as if a signal had already arrived.
func runInterrupted(t *testing.T, args ...string) (code int, stdout, stderr string) {
	t.Helper()
	t.Chdir(t.TempDir()) // A server keeps its files where it is started.
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var out, errOut strings.Builder
	code = run(ctx, append([]string{"redpoll"}, args...), &out, &errOut)
	return code, out.String(), errOut.String()
}

func TestHelpNamesEverySetting(t *testing.T) {
	for _, args := range [][]string{{"-h"}, {"--help"}, {"--port", "0", "--help"}} {
		code, stdout, _ := runInterrupted(t, args...)
		assert.Zero(t, code)
		for _, d := range config.Describe() {
			assert.Contains(t, stdout, d.Name)
		}
	}
}

func TestVersion(t *testing.T) {
	for _, arg := range []string{"-v", "--version"} {
		code, stdout, _ := runInterrupted(t, arg)
		assert.Zero(t, code)
		assert.Contains(t, stdout, server.Version)
	}
}

func TestErrorGoesToStderr(t *testing.T) {
	code, stdout, stderr := runInterrupted(t, "--port", "65536")
	assert.Equal(t, 1, code)
	assert.Empty(t, stdout)
	assert.Equal(t, "redpoll: setting \"port\": argument must be between 0 and 65535 inclusive\n", stderr)
}

func TestSignalEndsWithSuccess(t *testing.T) {
	code, _, stderr := runInterrupted(t, "--port", "0", "--unixsocket", filepath.Join(t.TempDir(), "s"))
	assert.Zero(t, code, stderr)
}
