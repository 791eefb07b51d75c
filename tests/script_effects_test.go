package tests

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

// scatter writes what running it again would not.
const scatter = `redis.call('SADD', 'pool', 1, 2, 3, 4, 5, 6, 7, 8, 9)
redis.call('RPUSH', 'picked', redis.call('SPOP', 'pool'), redis.call('TIME')[2])
redis.call('SELECT', 3)
redis.call('SET', 'lease', math.random(), 'EX', 1000)
redis.call('INCRBYFLOAT', 'sum', 0.1)
return redis.call(ARGV[1])`

func runScatter(c *harness.Client) {
	c.Expect("PONG", "EVAL", scatter, "0", "PING")
	c.Do("EVAL", scatter, "0", "fails-after-writing")
	c.Must("MULTI")
	c.Must("EVAL", scatter, "0", "PING")
	c.Must("INCR", "after")
	c.Must("EXEC")
}

func TestScriptEffectsReachReplicas(t *testing.T) {
	t.Parallel()
	eachMix(t, func(t *testing.T, from, to harness.Program) {
		master, replica := anyMember(t, from, nil), anyMember(t, to, nil)
		replica.follow(master)
		runScatter(master.Client)
		master.requireCopies(replica)
		replica.Expect("(integer) 6", "LLEN", "picked")
	})
}

func TestScriptEffectsGoWhereItSays(t *testing.T) {
	t.Parallel()
	master, replica := startMember(t, harness.Redpoll, harness.Settings{"appendonly": "yes"}), embedMember(t, harness.Config{})
	replica.follow(master)
	runScatter(master.Client)
	master.Must("EVAL", "for _, to in ipairs(ARGV) do redis.set_repl(redis['REPL_' .. to]) redis.call('SET', to, 1) end", "0", "ALL", "AOF", "REPLICA", "NONE")
	master.Must("EVAL", "redis.call('SET', 'next', 1)", "0")
	master.reach(replica)
	targets := []string{"MGET", "ALL", "AOF", "REPLICA", "NONE", "next"}
	replica.Expect(`["1", (nil), "1", (nil), "1"]`, targets...)

	want := master.server.Dump(t)
	delete(want, harness.Key{Name: "REPLICA"})
	delete(want, harness.Key{Name: "NONE"})
	master.process.Kill()
	master.start(nil)
	requireData(t, want, master.server, "after a crash")
}

func TestScriptsOnAReadOnlyReplica(t *testing.T) {
	t.Parallel()
	var replies [2][]string
	for i, program := range []harness.Program{harness.Redis, harness.Redpoll} {
		master, replica := embedMember(t, harness.Config{}), anyMember(t, program, nil)
		master.Must("FUNCTION", "LOAD", counterLibrary)
		replica.follow(master)
		ask := func() {
			for _, header := range []string{"", "#!lua\n", "#!lua flags=no-writes\n", "#!lua flags=no-writes,allow-stale\n", "#!lua flags=allow-stale\n"} {
				for _, body := range []string{"return redis.call('ECHO', 1)", "return redis.call('GET', 'k')", "return redis.call('SET', 'k', 1)"} {
					for _, name := range []string{"EVAL", "EVAL_RO"} {
						replies[i] = append(replies[i], name+" "+header+body+": "+replica.Do(name, header+body, "0").String())
					}
				}
			}
			for _, c := range []command{{"FCALL", "bump", "1", "k"}, {"FCALL", "peek", "1", "k"}, {"FUNCTION", "FLUSH"}} {
				replies[i] = append(replies[i], replica.Do(c...).String())
			}
		}
		ask()
		replica.Must("CONFIG", "SET", "replica-serve-stale-data", "no")
		link := harness.NewProxy(t, master.server.Address)
		link.Stall()
		replica.pointAt(link.Addr())
		ask()
	}
	require.Equal(t, strings.Join(replies[0], "\n"), strings.Join(replies[1], "\n"))
}

func TestScriptCacheEvictsOnlyWhatEvalBrought(t *testing.T) {
	t.Parallel()
	c := harness.StartRedpoll(t, harness.Config{}).Dial(t)
	loaded := c.Must("SCRIPT", "LOAD", "return 'loaded'").Text
	evaluate := func(n int) { c.Expect("(integer) "+strconv.Itoa(n), "EVAL", "return "+strconv.Itoa(n), "0") }
	digestOf := func(body string) string { return c.Must("EVAL", "return redis.sha1hex(ARGV[1])", "0", body).Text }
	used, unused, next := digestOf("return 0"), digestOf("return 1"), digestOf("return 2")
	for n := range 500 {
		evaluate(n)
	}
	c.Must("EVALSHA", used, "0")
	evaluate(500)
	c.Expect("[(integer) 1, (integer) 1, (integer) 0, (integer) 1]", "SCRIPT", "EXISTS", loaded, used, unused, next)
}

func TestScriptLeavesNothingForTheNext(t *testing.T) {
	t.Parallel()
	c := harness.StartRedpoll(t, harness.Config{}).Dial(t)
	for _, tc := range []struct{ first, then, want string }{
		{"cjson.encode_number_precision(2)", "return cjson.encode(1.234)", `"1.234"`},
		{"cjson.decode_array_with_array_mt(true)", "return cjson.encode(cjson.decode('[]'))", `"{}"`},
		{"KEYS.x, KEYS[1], ARGV[5] = 1, 1, 1", "return {next(KEYS), next(ARGV)}", "[]"},
		{"setmetatable(ARGV, {__index = function() return 1 end})", "return ARGV[1]", "(nil)"},
		{"redis.call('PING').ok = 'changed'", "return redis.call('PING')", "PONG"},
		{"redis.setresp(3)", "return type(redis.call('GET', 'none'))", `"boolean"`},
		{"redis.call('SELECT', 1) redis.call('SET', 'k', 1)", "return redis.call('DBSIZE')", "(integer) 0"},
	} {
		c.Must("EVAL", tc.first, "0")
		c.Expect(tc.want, "EVAL", tc.then, "0")
	}
}

func TestScriptRunawaysAreRefused(t *testing.T) {
	t.Parallel()
	c := harness.StartRedpoll(t, harness.Config{Settings: harness.Settings{"script-max-memory": "4mb"}}).Dial(t)
	c.Must("SETRANGE", "large", "8000000", "x")
	// Each level refers twice to the one below, so the whole is far beyond any memory.
	const doubling = "local t = {('x'):rep(2^16)} for i = 1, 14 do t = {t, t} end "
	for _, script := range []string{
		"return #redis.call('GET', 'large')",
		"local s = ('x'):rep(2^20) return redis.call('EXISTS', s, s, s, s, s)",
		"return #cjson.decode('[' .. ('[],'):rep(1e5) .. '1]')",
		`return #cmsgpack.unpack('\220\255\255' .. ('\144'):rep(65535))`,
		doubling + "return t",
		doubling + "return cjson.encode(t)",
		doubling + "return cmsgpack.pack(t)",
		"cjson.encode_sparse_array(false, 0) return cjson.encode({[2^31 - 1] = 1})",
		"cjson.encode_max_depth(2^31 - 1) local t = {} t[1] = t return cjson.encode(t)",
		"cjson.decode_max_depth(2^31 - 1) return cjson.decode(('['):rep(1e6))",
		`return cmsgpack.unpack('\221\127\255\255\255')`,
	} {
		require.Equal(t, harness.Error, c.Do("EVAL", script, "0").Kind, script)
	}
	c.Expect("(integer) 1", "EVAL", "return 1", "0")
}
