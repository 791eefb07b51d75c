package server

import (
	"context"
	"io"
	"net"
	"net/http"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMetricsAndChecks(t *testing.T) {
	s, err := New(Options{Settings: map[string]string{"metrics-addr": "127.0.0.1:0", "replica-serve-stale-data": "no"}})
	require.NoError(t, err)
	defer func() { assert.NoError(t, s.Close()) }()
	web := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	get := func(path string) (int, string) {
		response, err := web.Get("http://" + s.MetricsAddr().String() + path)
		require.NoError(t, err)
		defer func() { assert.NoError(t, response.Body.Close()) }()
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return response.StatusCode, string(body)
	}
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
	code, why := get("/readyz")
	assert.Equal(t, http.StatusServiceUnavailable, code)
	assert.Contains(t, why, "MASTERDOWN")
	code, _ = get("/healthz")
	assert.Equal(t, http.StatusOK, code)
	code, metrics = get("/metrics")
	assert.Equal(t, http.StatusOK, code, metrics)
}

func TestTheDerivedLimitLeavesHeadroom(t *testing.T) {
	assert.Zero(t, deriveLimit(0))
	assert.EqualValues(t, 16<<20, deriveLimit(64<<20))
	assert.EqualValues(t, 720<<20, deriveLimit(1<<30))
}
