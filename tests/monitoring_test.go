package tests

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

// sameOnRedis runs a conversation on both servers, and compares what it returns.
func sameOnRedis(t *testing.T, settings harness.Settings, talk func(harness.Server) []string) {
	t.Helper()
	want := talk(harness.StartRedis(t, settings))
	require.NotEmpty(t, want)
	assert.Equal(t, want, talk(harness.StartRedpoll(t, harness.Config{Settings: settings})))
}

var secretCommands = [][]string{
	{"AUTH", "hunter2"},
	{"AUTH", "alice", "hunter2"},
	{"HELLO", "2", "AUTH", "alice", "hunter2"},
	{"ACL", "SETUSER", "bob", ">hunter2"},
	{"CONFIG", "SET", "masterauth", "hunter2"},
	{"MIGRATE", "127.0.0.1", "1", "absent", "0", "10", "AUTH", "hunter2"},
}

func TestMonitorShowsWhatRedisShows(t *testing.T) {
	stampAndPort := regexp.MustCompile(`^\d+\.\d{6} |:\d+\]`)
	sameOnRedis(t, nil, func(s harness.Server) (lines []string) {
		monitor, c, worker := s.Dial(t), s.Dial(t), s.Dial(t)
		worker.Send("BLPOP", "jobs", "0")
		c.WaitBlocked(1)
		monitor.Must("MONITOR")
		for _, command := range append([][]string{
			{"SET", "k", "a\"b\\\r\n\x00\xff é"}, {"select", "2"}, {"MULTI"}, {"INCR", "n"}, {"EXEC"}, {"CONFIG", "GET", "port"},
			{"EVAL", "return redis.call('GET', 'n')", "0"}, {"NOSUCH"}, {"LPUSH", "n", "x"}, {"SELECT", "0"}, {"LPUSH", "jobs", "x"},
		}, secretCommands...) {
			c.Do(command...)
		}
		c.Must("ECHO", "end")
		for line := ""; !strings.HasSuffix(line, `"end"`); lines = append(lines, line) {
			line = stampAndPort.ReplaceAllString(monitor.Read().Text, "")
		}
		return append(lines, monitor.Do("GET", "k").String())
	})
}

func TestSlowLogKeepsWhatRedisKeeps(t *testing.T) {
	sameOnRedis(t, harness.Settings{"slowlog-max-len": "11"}, func(s harness.Server) (entries []string) {
		c := s.Dial(t)
		c.Must("CLIENT", "SETNAME", "worker")
		c.Must("CONFIG", "SET", "slowlog-log-slower-than", "0")
		for _, command := range append([][]string{
			{"PING"}, {"SET", "k", strings.Repeat("v", 128)}, {"SET", "k", strings.Repeat("v", 129)},
			strings.Fields("SADD s" + strings.Repeat(" m", 30)), strings.Fields("SADD s" + strings.Repeat(" m", 31)),
			{"BLPOP", "none", "0.001"}, {"LPUSH", "k", "x"},
		}, secretCommands...) {
			c.Do(command...)
		}
		for _, entry := range c.Must("SLOWLOG", "GET", "-1").Elems {
			assert.Equal(t, c.LocalAddress(), entry.Elems[4].Text)
			entries = append(entries, entry.Elems[3].String()+entry.Elems[5].Text)
		}
		return entries
	})
}

func TestStatisticsCountAsRedisDoes(t *testing.T) {
	timings := regexp.MustCompile(`usec(_per_call)?=[\d.]+,`)
	sameOnRedis(t, nil, func(s harness.Server) (lines []string) {
		c := s.Dial(t)
		c.Must("CONFIG", "RESETSTAT")
		onKeys(c, 0, 1000, "SET", "k%d", "v")
		for _, command := range []string{"GET", "INCR k1", "LPUSH k1 x", "NOSUCH", "MULTI", "GET k1", "SET k1", "EXEC", "CLIENT ID", "BLPOP none 0.001"} {
			c.Do(strings.Fields(command)...)
		}
		c.Do("EVAL", "redis.pcall('INCR', 'k1') return redis.call('LPUSH', 'k1', 'x')", "0")
		c.Do("EVAL", "return redis.error_reply('MINE oops')", "0")
		for line := range strings.Lines(timings.ReplaceAllString(c.Must("INFO", "commandstats", "errorstats").Text, "")) {
			lines = append(lines, line)
		}
		calls := c.Must("LATENCY", "HISTOGRAM", "set").Field("set").Field("calls").Text
		return append(slices.Sorted(slices.Values(lines)), calls, c.Info("total_error_replies"))
	})
}

func TestASlowCommandIsRecordedEverywhere(t *testing.T) {
	c := harness.StartRedpoll(t, harness.Config{Settings: harness.Settings{"enable-debug-command": "local", "latency-monitor-threshold": "15"}}).Dial(t)
	c.Must("DEBUG", "SLEEP", "0.02")
	assert.Contains(t, c.Must("SLOWLOG", "GET").String(), `["DEBUG", "SLEEP", "0.02"]`)
	assert.NotEmpty(t, c.Must("LATENCY", "HISTORY", "command").Elems)
	assert.Contains(t, c.Must("LATENCY", "GRAPH", "command").Text, "#")
	assert.Contains(t, c.Must("LATENCY", "DOCTOR").Text, "command: ")
	assert.Regexp(t, `latency_percentiles_usec_debug:p50=\d{5,}\.\d{3},p99=`, c.Must("INFO", "latencystats").Text)
	c.Expect("(integer) 1", "LATENCY", "RESET", "command")
}

func TestDebugReloadKeepsTheData(t *testing.T) {
	for name, dir := range map[string]string{"on disk": t.TempDir(), "in memory": ""} {
		t.Run(name, func(t *testing.T) {
			c := harness.StartRedpoll(t, harness.Config{Dir: dir, Settings: harness.Settings{"enable-debug-command": "yes", "appendonly": map[bool]string{true: "no", false: "yes"}[dir == ""]}}).Dial(t)
			onKeys(c, 0, 1000, "ZADD", "board", "%d", "m%d")
			c.Must("SET", "k", "v", "EXAT", "9000000000")
			c.Expect("OK", "DEBUG", "RELOAD")
			c.Expect("(integer) 1000", "ZCARD", "board")
			c.Expect("(integer) 9000000000", "EXPIRETIME", "k")
			assert.Contains(t, c.Must("DEBUG", "OBJECT", "k").Text, "encoding:embstr serializedlength:2 ")
		})
	}
}

func TestClientInfoCountsItsRequestAndItsScriptsCalls(t *testing.T) {
	sizes := regexp.MustCompile(`(qbuf|argv-mem|tot-cmds)=\d+`)
	sameOnRedis(t, nil, func(s harness.Server) []string {
		c := s.Dial(t)
		c.Must("EVAL", "return redis.call('PING')", "0")
		return sizes.FindAllString(c.Must("CLIENT", "INFO").Text, -1)
	})
}
