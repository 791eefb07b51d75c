package tests

import (
	"bufio"
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

// redisTool returns a run of redis-cli or redis-benchmark against a server.
func redisTool(t *testing.T, name string, s harness.Server, args ...string) *exec.Cmd {
	host, port, err := net.SplitHostPort(s.Address)
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	t.Cleanup(cancel)
	return exec.CommandContext(ctx, filepath.Join(filepath.Dir(harness.RequireRedis(t)), name), append([]string{"-h", host, "-p", port}, args...)...)
}

func outputOf(t *testing.T, cmd *exec.Cmd) string {
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

// follow starts a tool that never ends, and returns a way to wait for a line of its output.
func follow(t *testing.T, cmd *exec.Cmd) (await func(part string)) {
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	cmd.Stderr = cmd.Stdout
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // The end of the test kills it.
	lines := bufio.NewScanner(output)
	return func(part string) {
		for lines.Scan() {
			if strings.Contains(lines.Text(), part) {
				return
			}
		}
		require.Fail(t, "the tool never printed "+part)
	}
}

func TestModesOfRedisCLI(t *testing.T) {
	t.Parallel()
	s := harness.StartRedpoll(t, harness.Config{Dir: t.TempDir(), Settings: harness.Settings{"maxmemory-policy": "allkeys-lfu", "lfu-log-factor": "0"}})
	c, dir := s.Dial(t), t.TempDir()
	onKeys(c, 0, 500, "RPUSH", "queue", "job%d")
	for _, command := range []string{"SET text hello", "HSET hash f v", "SADD set a b", "ZADD board 1 a", "XADD stream * f v"} {
		c.Must(strings.Fields(command)...)
	}
	c.Must("FUNCTION", "LOAD", "#!lua name=library\nredis.register_function('one', function() return 1 end)")
	script := filepath.Join(dir, "get.lua")
	require.NoError(t, os.WriteFile(script, []byte("return redis.call('GET', KEYS[1]) .. ARGV[1]"), 0o600))

	for _, mode := range []struct{ args, want string }{
		{"--bigkeys", `(?s)list found "queue" has 500 items.*1 streams with 1 entries`},
		{"--memkeys", `list found "queue" has \d{4} bytes`},
		{"--keystats", `(?m)^list +1 .* 500 items`},
		{"--hotkeys", `counter: 25\d\tkeyname: "queue"`},
		{"--scan --pattern q* --count 2", `^queue\n$`},
		{"--latency -i 0.05", `^\d+ \d+ [\d.]+ [1-9]\d*\n$`},
		{"--eval " + script + " text , !", `^hello!\n$`},
	} {
		assert.Regexp(t, mode.want, outputOf(t, redisTool(t, "redis-cli", s, strings.Fields(mode.args)...)), mode.args)
	}
	for mode, keys := range map[string]string{"--rdb": "6", "--functions-rdb": "0"} {
		dir := t.TempDir()
		outputOf(t, redisTool(t, "redis-cli", s, mode, filepath.Join(dir, "dump.rdb")))
		copied := harness.Redis.Start(t, dir, nil).Dial(t)
		copied.Expect("(integer) "+keys, "DBSIZE")
		copied.Expect("(integer) 1", "FCALL", "one", "0")
	}
	follow(t, redisTool(t, "redis-cli", s, "--stat", "-i", "0.001"))("6          ")

	await := follow(t, redisTool(t, "redis-cli", s, "--replica"))
	await("Full resync done")
	pipe := redisTool(t, "redis-cli", s, "--pipe")
	pipe.Stdin = strings.NewReader("SET inline 1\n" + string(harness.Encode(nil, "SET", "framed", "2")))
	assert.Contains(t, outputOf(t, pipe), "errors: 0, replies: 2")
	await(`"framed","2"`)
}

func TestADefaultRunOfRedisBenchmark(t *testing.T) {
	t.Parallel()
	s := harness.StartRedpoll(t, harness.Config{})
	assert.NotContains(t, outputOf(t, redisTool(t, "redis-benchmark", s, "-n", "50", "-c", "5", "-q")), "WARNING")
	c := s.Dial(t)
	c.Expect("(integer) 50", "XLEN", "mystream")
	assert.Equal(t, "0", c.Info("total_error_replies"))
}
