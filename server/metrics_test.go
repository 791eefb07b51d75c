package server

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fetch also holds metrics to Prometheus's rules for names.
func fetch(t *testing.T, address, path string) (code int, body string) {
	web := http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: 10 * time.Second}
	response, err := web.Get("http://" + address + path)
	require.NoError(t, err)
	defer func() { assert.NoError(t, response.Body.Close()) }()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	if path == "/metrics" {
		problems, err := promlint.New(bytes.NewReader(text)).Lint()
		require.NoError(t, err)
		assert.Empty(t, problems)
	}
	return response.StatusCode, string(text)
}

// assertUnready asserts that a server is alive and measured, and says why it takes no commands.
func assertUnready(t *testing.T, address, reason, metric string) {
	code, why := fetch(t, address, "/readyz")
	assert.Equal(t, http.StatusServiceUnavailable, code)
	assert.Contains(t, why, reason)
	code, _ = fetch(t, address, "/healthz")
	assert.Equal(t, http.StatusOK, code)
	_, metrics := fetch(t, address, "/metrics")
	assert.Contains(t, metrics, "\n"+metric+"\n")
}

func TestMetricsAndChecks(t *testing.T) {
	s, err := New(Options{Settings: map[string]string{"metrics-addr": "127.0.0.1:0", "replica-serve-stale-data": "no"}})
	require.NoError(t, err)
	defer func() { assert.NoError(t, s.Close()) }()
	get := func(path string) (int, string) { return fetch(t, s.MetricsAddr().String(), path) }
	ctx, client := context.Background(), redis.NewClient(&redis.Options{Addr: s.Addr().String()})
	defer func() { assert.NoError(t, client.Close()) }()
	require.NoError(t, client.Set(ctx, "private-key", "private-value", 0).Err())
	require.Error(t, client.LPush(ctx, "private-key", "x").Err())
	require.Error(t, client.Eval(ctx, "return {err='private-value \\255'}", nil).Err())
	require.NoError(t, client.Get(ctx, "private-key").Err())

	code, metrics := get("/metrics")
	require.Equal(t, http.StatusOK, code, metrics)
	for _, line := range []string{
		`redpoll_command_calls_total{command="set"} 1`, `redpoll_command_duration_seconds_count{command="get"} 1`,
		`redpoll_errors_total{code="WRONGTYPE"} 1`, `redpoll_db_keys{db="0"} 1`, "redpoll_keyspace_hits_total 1",
		"redpoll_connected_clients 1", "redpoll_aof_last_write_status 1",
	} {
		assert.Contains(t, metrics, "\n"+line+"\n")
	}
	assert.NotContains(t, metrics, "private")

	code, _ = get("/readyz")
	assert.Equal(t, http.StatusOK, code)
	// The metrics port stands in for a master that never completes a handshake.
	host, port, err := net.SplitHostPort(s.MetricsAddr().String())
	require.NoError(t, err)
	require.NoError(t, client.Do(ctx, "REPLICAOF", host, port).Err())
	assertUnready(t, s.MetricsAddr().String(), "MASTERDOWN", "redpoll_master_link_status 0")
}

func TestMetricsWhileAScriptIsBusy(t *testing.T) {
	s, err := New(Options{Settings: map[string]string{"metrics-addr": "127.0.0.1:0", "busy-reply-threshold": "1"}})
	require.NoError(t, err)
	defer func() { assert.NoError(t, s.Close()) }()
	conn, err := net.Dial("tcp", s.Addr().String())
	require.NoError(t, err)
	defer func() { assert.NoError(t, conn.Close()) }()
	_, err = io.WriteString(conn, "EVAL \"while true do end\" 0\r\n")
	require.NoError(t, err)
	for code := http.StatusOK; code == http.StatusOK; {
		code, _ = fetch(t, s.MetricsAddr().String(), "/readyz")
	}
	assertUnready(t, s.MetricsAddr().String(), "BUSY", "redpoll_connected_clients 1")
}

func TestMetricsWhileLoading(t *testing.T) {
	dir := t.TempDir()
	s, err := New(Options{Dir: dir, Settings: map[string]string{"metrics-addr": "127.0.0.1:0"}})
	require.NoError(t, err)
	address, looked := s.MetricsAddr().String(), false
	require.NoError(t, s.Close())
	s, err = New(Options{Dir: dir, Settings: map[string]string{"metrics-addr": address}, Progress: func(_, _ int64) {
		if !looked {
			looked = true
			assertUnready(t, address, "LOADING", "redpoll_loading 1")
		}
	}})
	require.NoError(t, err)
	assert.NoError(t, s.Close())
	assert.True(t, looked)
}

func TestTheDerivedLimitLeavesHeadroom(t *testing.T) {
	assert.Zero(t, deriveLimit(0))
	assert.EqualValues(t, 16<<20, deriveLimit(64<<20))
	assert.EqualValues(t, 720<<20, deriveLimit(1<<30))
}
