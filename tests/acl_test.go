package tests

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

// A tableEntry is a command or subcommand as COMMAND describes it.
type tableEntry struct{ harness.Reply }

func tableEntries(c *harness.Client) (entries []tableEntry) {
	for _, info := range c.Must("COMMAND").Elems {
		if entry := (tableEntry{info}); len(info.Elems[9].Elems) == 0 || entry.arity() == -1 {
			entries = append(entries, entry)
		}
		for _, sub := range info.Elems[9].Elems {
			entries = append(entries, tableEntry{sub})
		}
	}
	return entries
}

// sharedEntries are those of our commands that Redis has too.
func sharedEntries(redis, redpoll *harness.Client) []tableEntry {
	names := redis.Must("COMMAND", "LIST").Texts()
	return slices.DeleteFunc(tableEntries(redpoll), func(e tableEntry) bool { return !slices.Contains(names, e.name()) })
}

func wholeNumber(r harness.Reply) int {
	n, _ := strconv.Atoi(r.Text)
	return n
}

func (e tableEntry) name() string         { return e.Elems[0].Text }
func (e tableEntry) arity() int           { return wholeNumber(e.Elems[1]) }
func (e tableEntry) has(flag string) bool { return slices.Contains(e.Elems[2].Texts(), flag) }

// request has the fewest arguments, but at least so many. Each is "1", which passes for a count of keys.
func (e tableEntry) request(atLeast int) command {
	words := strings.Split(e.name(), "|")
	return append(words, slices.Repeat([]string{"1"}, max(e.arity(), -e.arity(), atLeast)-len(words))...)
}

// keysAfterWords are requests for the keys that have no fixed position.
var keysAfterWords = map[string][]string{
	"sort":              {"SORT 1 STORE secret", "SORT 1 STORE 1 STORE secret"},
	"sort_ro":           {},
	"migrate":           {"MIGRATE 127.0.0.1 0  0 1 KEYS 1 secret", "MIGRATE 127.0.0.1 0  0 1 AUTH keys KEYS secret"},
	"xread":             {"XREAD COUNT 1 STREAMS 1 secret 0 0"},
	"xreadgroup":        {"XREADGROUP GROUP streams 1 STREAMS 1 secret 0 0"},
	"georadius":         {"GEORADIUS 1 1 1 1 m STORE secret", "GEORADIUS 1 1 1 1 m STOREDIST secret", "GEORADIUS 1 1 1 1 m STORE 1 STORE secret"},
	"georadiusbymember": {"GEORADIUSBYMEMBER 1 1 1 m STORE secret", "GEORADIUSBYMEMBER 1 1 1 m STOREDIST 1 STOREDIST secret"},
}

// secretRequests put the key "secret" in each place where the command takes keys.
func (e tableEntry) secretRequests(t *testing.T) (requests []command) {
	for _, spec := range e.Elems[8].Elems {
		at := wholeNumber(spec.Field("begin_search").Field("spec").Field("index"))
		find := spec.Field("find_keys").Field("spec")
		switch {
		case slices.Contains(spec.Field("flags").Texts(), "not_key"):
		case at == 0:
			require.Contains(t, keysAfterWords, e.name())
		default:
			at += wholeNumber(find.Field("firstkey"))
			request := e.request(at + 1)
			request[at] = "secret"
			requests = append(requests, request)
		}
	}
	for _, line := range keysAfterWords[e.name()] {
		requests = append(requests, strings.Split(line, " "))
	}
	return requests
}

func TestEveryCommandObeysTheRules(t *testing.T) {
	t.Parallel()
	s := harness.StartRedpoll(t, harness.Config{Settings: harness.Settings{"enable-debug-command": "yes"}})
	admin, user := s.Dial(t), s.Dial(t)
	admin.Must("ACL", "SETUSER", "u", "on", "nopass")
	user.Must("AUTH", "u", "any")
	entries := tableEntries(admin)
	require.Greater(t, len(entries), 200)

	for _, e := range entries {
		refused := func(request command, why string, rules ...string) {
			restrict := func() { admin.Must(append([]string{"ACL", "SETUSER", "u"}, rules...)...) }
			lift := func() { admin.Must("ACL", "SETUSER", "u", "+@all", "allkeys", "allchannels") }
			lift()
			restrict()
			require.Contains(t, user.Do(request...).Text, "NOPERM "+why, "%s", request)
			if !e.has("noscript") {
				reply := user.Do(append([]string{"EVAL", "return redis.call(unpack(ARGV))", "0"}, request...)...)
				require.Contains(t, reply.Text, "ERR ACL failure in script: "+why, "%s", request)
			}
			if e.has("no_multi") || request.is("MULTI", "EXEC", "DISCARD", "WATCH") {
				return
			}
			user.Must("MULTI")
			require.Equal(t, "NOPERM "+why, user.Do(request...).Text, "%s in MULTI", request)
			require.Contains(t, user.Do("EXEC").Text, "EXECABORT")

			lift()
			user.Must("MULTI")
			user.Expect("QUEUED", request...)
			restrict()
			require.Contains(t, user.Must("EXEC").Elems[0].Text, "NOPERM ACLs rules changed", "%s at EXEC", request)
		}
		if !e.has("no_auth") {
			refused(e.request(0), "User u has no permissions to run the '"+e.name()+"' command", "-"+e.name())
		}
		for _, request := range e.secretRequests(t) {
			refused(request, "No permissions to access a key", "resetkeys", "~1", "~")
		}
	}
	admin.Expect("(integer) 0", "DBSIZE")
}

func TestEveryKeyNeedsTheAccessThatRedisAsks(t *testing.T) {
	t.Parallel()
	redis, redpoll := harness.StartRedis(t, nil).Dial(t), harness.StartRedpoll(t, harness.Config{}).Dial(t)
	for _, rule := range []string{"%R~secret", "%W~secret", "~secret", "~other"} {
		requireAlike(t, redis, redpoll, "ACL", "SETUSER", "u", "reset", "+@all", "~1", "~", rule)
		for _, e := range sharedEntries(redis, redpoll) {
			for _, request := range e.secretRequests(t) {
				// Of two destinations, Redis checks the first and writes to the second.
				if line := request.String(); !strings.HasPrefix(line, "GEO") || strings.Count(line, "STORE") < 2 {
					requireAlike(t, redis, redpoll, append([]string{"ACL", "DRYRUN", "u"}, request...)...)
				}
			}
		}
	}
}

func requireAlike(t *testing.T, redis, redpoll *harness.Client, request ...string) harness.Reply {
	t.Helper()
	want := redis.Do(request...)
	require.Equal(t, want.String(), redpoll.Do(request...).String(), "%s", command(request))
	return want
}

func randomRule(random *rand.Rand, names, categories []string, nested bool) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	switch n := random.IntN(100); {
	case n < 18:
		return pick("+", "-") + pick(names...)
	case n < 38:
		return pick("+@", "+@", "-@") + pick(categories...)
	case n < 46:
		return pick("+get|a", "+GET|B", "+select|1", "+get", "-get", "+client", "-client", "+client|id", "-client|id", "-select")
	case n < 66:
		return pick("~", "%R~", "%W~", "%rw~") + pick("a", "b", "a*", "*", "?", "[ab]", "*1", "s*", "l*", "z*", "h*", `\a`, "")
	case n < 74:
		return "&" + pick("a", "b", "a*", "?", "*")
	case n < 86:
		return pick("allkeys", "resetkeys", "resetkeys", "allchannels", "resetchannels", "allcommands", "+@all", "nocommands")
	case n < 94 || nested:
		return pick("on", "off", "nopass", "resetpass", ">x", ">y", "<x", "clearselectors", "reset", "skip-sanitize-payload")
	}
	rules := make([]string, random.IntN(5))
	for i := range rules {
		rules[i] = randomRule(random, names, categories, true)
	}
	return "(" + strings.Join(rules, " ") + ")"
}

func TestRandomRulesMeanWhatTheyDoToRedis(t *testing.T) {
	t.Parallel()
	redis, redpoll := harness.StartRedis(t, nil).Dial(t), harness.StartRedpoll(t, harness.Config{}).Dial(t)
	entries, g := sharedEntries(redis, redpoll), newGenerator(1, func(string) bool { return true })
	names, categories := []string{}, redpoll.Must("ACL", "CAT").Texts()
	for _, e := range entries {
		names = append(names, e.name(), strings.Split(e.name(), "|")[0])
	}
	outcomes := map[string]int{}
	for range 500 {
		request := []string{"ACL", "SETUSER", "u"}
		for range 1 + g.IntN(3) {
			request = append(request, strings.Split(randomRule(g.Rand, names, categories, false), " ")...)
		}
		requireAlike(t, redis, redpoll, request...)
		requireAlike(t, redis, redpoll, "ACL", "GETUSER", "u")
		requireAlike(t, redis, redpoll, "ACL", "LIST")

		word := func() string { return []string{"a", "b", "a*", "a1", "", "?"}[g.IntN(6)] }
		tries := []command{entries[g.IntN(len(entries))].request(0), {"GET", word()}, {"COPY", word(), word()},
			{"PUBLISH", word(), word()}, {"SUBSCRIBE", word(), word()}, {"PSUBSCRIBE", word()}}
		for len(tries) < 10 {
			if c, mutated := g.command(); !mutated {
				tries = append(tries, c)
			}
		}
		for _, try := range tries {
			text := requireAlike(t, redis, redpoll, append([]string{"ACL", "DRYRUN", "u"}, try...)...).Text
			outcomes[text[strings.LastIndexByte(text, ' ')+1:]]++
		}
	}
	for _, outcome := range []string{"OK", "command", "key", "channel"} {
		assert.Greater(t, outcomes[outcome], 50, outcome)
	}
}

func TestACLLog(t *testing.T) {
	eachServer(t, nil, func(t *testing.T, s harness.Server) {
		admin, user := s.Dial(t), s.Dial(t)
		entries := func() (summaries []string) {
			for _, entry := range admin.Must("ACL", "LOG").Elems {
				assert.NotContains(t, entry.String(), "hunter2")
				assert.Contains(t, entry.Field("client-info").Text, "addr="+user.LocalAddress())
				var fields []string
				for _, name := range []string{"entry-id", "count", "reason", "context", "object", "username"} {
					fields = append(fields, entry.Field(name).Text)
				}
				summaries = append(summaries, strings.Join(fields, " "))
			}
			return summaries
		}
		admin.Must("ACL", "SETUSER", "u", "on", ">pw", "+@all", "-client|id")
		for _, line := range []string{"AUTH u hunter2", "HELLO 2 AUTH v hunter2", "AUTH u pw", "GET k", "CLIENT ID", "GET k", "MULTI", "PUBLISH c m"} {
			user.Do(strings.Fields(line)...)
		}
		assert.Equal(t, []string{"4 1 channel multi c u", "2 2 key toplevel k u", "3 1 command toplevel client|id u",
			"1 1 auth toplevel HELLO v", "0 1 auth toplevel AUTH u"}, entries())
		assert.Len(t, admin.Must("ACL", "LOG", "2").Elems, 2)

		admin.Must("CONFIG", "SET", "acllog-max-len", "1")
		user.Do("GET", "j")
		assert.Equal(t, []string{"5 1 key multi j u"}, entries())
		admin.Must("ACL", "LOG", "RESET")
		assert.Empty(t, entries())
	})
}

func TestACLLogGroupsForAMinuteAndClipsNames(t *testing.T) {
	clock := harness.NewClock()
	c := harness.StartRedpoll(t, harness.Config{Clock: clock}).Dial(t)
	c.Must("ACL", "SETUSER", "default", "resetkeys")
	for _, wait := range []time.Duration{0, time.Minute, time.Minute + time.Millisecond} {
		clock.Advance(wait)
		c.Do("GET", strings.Repeat("k", 5000))
	}
	entries := c.Must("ACL", "LOG").Elems
	require.Len(t, entries, 2)
	assert.Equal(t, "2", entries[1].Field("count").Text)
	assert.Equal(t, "60.001", entries[1].Field("age-seconds").Text)
	assert.Len(t, entries[0].Field("object").Text, 4096)
}

func TestGeneratedPasswords(t *testing.T) {
	c := harness.StartRedpoll(t, harness.Config{}).Dial(t)
	assert.Regexp(t, "^[0-9a-f]{64}$", c.Must("ACL", "GENPASS").Text)
	assert.NotEqual(t, c.Must("ACL", "GENPASS"), c.Must("ACL", "GENPASS"))
	for bits, digits := range map[string]int{"1": 1, "5": 2, "4096": 1024} {
		assert.Len(t, c.Must("ACL", "GENPASS", bits).Text, digits)
	}
}

func TestReplicaLogsInAsMasterUser(t *testing.T) {
	t.Parallel()
	master, replica := embedMember(t, harness.Config{}), embedMember(t, harness.Config{})
	master.Must("ACL", "SETUSER", "default", ">other")
	master.Must("ACL", "SETUSER", "copier", "on", ">pw", "+ping", "+replconf")
	// The replica's own rules do not bind what its master sends.
	replica.Must("ACL", "SETUSER", "default", "-@write")
	replica.Must("CONFIG", "SET", "masteruser", "copier", "masterauth", "pw")
	replica.pointAt(master.server.Address)
	replica.awaitInfo("NOPERM")
	master.Must("ACL", "SETUSER", "copier", "+psync")
	master.reach(replica)
	master.Must("SET", "k", "v")
	master.reach(replica)
	replica.Expect(`"v"`, "GET", "k")

	master.Must("ACL", "DELUSER", "copier")
	replica.awaitInfo("WRONGPASS")
}
