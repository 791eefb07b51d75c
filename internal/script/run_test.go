package script

import (
	"bytes"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/redcon"

	"github.com/redpoll/redpoll/internal/acl"
	"github.com/redpoll/redpoll/internal/commands"
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/diagnostics"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/pubsub"
)

// A caller is the one client of an engine that has scripts.
type caller struct {
	lane   *engine.Lane
	client *engine.Client
	chunks [][]byte
	reply  []byte
}

func newCaller(tb testing.TB) *caller {
	e := engine.New(config.Default(), time.Now, slog.New(slog.DiscardHandler))
	tb.Cleanup(e.Close)
	New(e)
	diagnostics.New(e)
	users := acl.New(e, pubsub.New(e))
	commands.Register(&e.Commands)
	require.NoError(tb, users.Start())
	lane := e.NewLane(func() {})
	return &caller{lane: lane, client: lane.Connect(engine.Peer{Local: true})}
}

func encode(args ...string) []byte {
	request := redcon.AppendArray(nil, len(args))
	for _, arg := range args {
		request = redcon.AppendBulkString(request, arg)
	}
	return request
}

// exchange returns the replies, which are valid until the next call.
func (c *caller) exchange(requests []byte) []byte {
	c.lane.Feed(c.client, requests)
	c.lane.Run()
	c.chunks, c.reply = c.client.Outbox(c.chunks[:0], 1024), c.reply[:0]
	for _, chunk := range c.chunks {
		c.reply = append(c.reply, chunk...)
	}
	c.client.Sent(len(c.reply))
	return c.reply
}

func (c *caller) do(args ...string) string { return string(c.exchange(encode(args...))) }

func (c *caller) load(tb testing.TB, body string) {
	require.Equal(tb, "$4\r\ndemo\r\n", c.do("FUNCTION", "LOAD", "#!lua name=demo\n"+body))
}

const limiter = "local n=redis.call('INCR',KEYS[1]) redis.call('PEXPIRE',KEYS[1],ARGV[1]) return n"

func BenchmarkLimiter(b *testing.B) {
	for command, subject := range map[string]string{"EVAL": limiter, "EVALSHA": digest([]byte(limiter)), "FCALL": "limit"} {
		b.Run(command, func(b *testing.B) {
			const depth = 100
			c := newCaller(b)
			c.do("SCRIPT", "LOAD", limiter)
			c.load(b, "redis.register_function('limit', function(KEYS, ARGV) "+limiter+" end)")
			var batches [10][]byte
			for i := range depth * len(batches) {
				batches[i/depth] = append(batches[i/depth], encode(command, subject, "1", fmt.Sprint("hits:", i), "3600000")...)
			}
			require.Equal(b, strings.Repeat(":1\r\n", depth), string(c.exchange(batches[0])))
			b.ReportAllocs()
			b.ResetTimer()
			for i := range b.N / depth {
				c.exchange(batches[i%len(batches)])
			}
		})
	}
}

func TestAFunctionKeepsWhatItWasGiven(t *testing.T) {
	for _, keep := range []string{
		`function(keys) kept = kept or keys return kept[1] end`,
		`function(keys, args) kept = kept or args return kept[1] end`,
		`function(...) kept = kept or select(2, ...) return kept[1] end`,
		`function(keys, ...) kept = kept or arg return kept[1][1] end`,
		`function(keys) kept = kept or {keys} return kept[1][1] end`,
		`function(keys) kept = kept or function() return keys[1] end return kept() end`,
		`function(keys) keys['keep'] = function(self) kept = kept or self return kept end return ({#keys:keep(), kept[1]})[2] end`,
		`function(keys) do local keys = {} local _ = keys[1], #keys end kept = kept or keys return kept[1] end`,
	} {
		c := newCaller(t)
		c.load(t, "local kept redis.register_function('first', "+keep+")")
		for _, word := range []string{"one", "two"} {
			require.Equal(t, "$3\r\none\r\n", c.do("FCALL", "first", "1", word, word), keep)
		}
	}
}

func TestARunLeavesNothingInTheNextOnesTables(t *testing.T) {
	const body = `local seen = #KEYS + #ARGV + (KEYS[3] or 0) + (ARGV['x'] or 0) + (ARGV[99] or 0)
		KEYS[2], KEYS[3], ARGV['x'], ARGV[99] = 10, 10, 10, 10 return seen`
	c := newCaller(t)
	c.load(t, "redis.register_function('count', function(KEYS, ARGV) "+body+" end)")
	for _, run := range [][]string{{"EVAL", body, "1"}, {"FCALL", "count", "1"}} {
		for _, count := range []int{20, 1, 3} {
			require.Equal(t, fmt.Sprintf(":%d\r\n", count), c.do(slices.Concat(run, slices.Repeat([]string{"a"}, count))...), run[0])
		}
	}
}

func TestGlobalsReadAsTheyAreWhenTheCodeRuns(t *testing.T) {
	c := newCaller(t)
	c.load(t, `local function pick(own) return (own or math).pi end
		local function level() return redis.LOG_WARNING end
		local function missing() return redis.register_function end
		local atLoad = missing() and level()
		redis.register_function('read', function() return {pick({pi = 7}), pick(), atLoad, level(), missing() == nil} end)`)
	require.Equal(t, "*5\r\n:7\r\n:3\r\n:3\r\n:3\r\n:1\r\n", c.do("FCALL", "read", "0"))
	require.Equal(t, ":5\r\n", c.do("EVAL", "KEYS.n = 5 return KEYS.n", "0"))
	require.Contains(t, c.do("EVAL", "math.pi()", "0"), "attempt to call field 'pi' (a number value)")
}

func TestARunThatOnlyCallsAllocatesNothing(t *testing.T) {
	const body = "redis.call('SET', KEYS[1], ARGV[1]) return redis.call('GET', KEYS[1])"
	c := newCaller(t)
	c.load(t, "redis.register_function('swap', function(KEYS, ARGV) "+body+" end)")
	for _, request := range [][]byte{encode("EVAL", body, "1", "k", "v"), encode("FCALL", "swap", "1", "k", "v")} {
		require.Equal(t, "$1\r\nv\r\n", string(c.exchange(request)))
		pipeline := bytes.Repeat(request, 100)
		require.Less(t, testing.AllocsPerRun(10, func() { c.exchange(pipeline) }), 20.0, "in 100 runs")
	}
}
