package tests

import (
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/server"
	"github.com/redpoll/redpoll/tests/internal/harness"
)

const (
	spin        = "while true do end"
	writeSpin   = "redis.call('SET', 'half', 1) " + spin
	spinLibrary = "#!lua name=spin\nredis.register_function('spin', function() " + spin + " end)"

	busyWithScript   = "(error) BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE."
	busyWithFunction = "(error) BUSY Redis is busy running a script. You can only call FUNCTION KILL or SHUTDOWN NOSAVE."
	killedText       = "ERR Script killed by user with SCRIPT KILL..."

	// finiteSpin writes, and outlasts the threshold by far.
	finiteSpin = "redis.call('INCR', KEYS[1]) local function now() local t = redis.call('TIME') return t[1] * 1e6 + t[2] end " +
		"local stop = now() + 60000 while now() < stop do end redis.call('INCR', KEYS[1]) return ARGV[1]"
)

func impatient() harness.Settings { return harness.Settings{"busy-reply-threshold": "5"} }

func awaitBusy(t *testing.T, c *harness.Client) {
	t.Helper()
	harness.WaitFor(t, "BUSY", func() bool { return strings.HasPrefix(c.Do("PING").Text, "BUSY") })
}

func awaitNotBusy(t *testing.T, c *harness.Client) {
	t.Helper()
	harness.WaitFor(t, "the script's end", func() bool { return c.Do("PING").Text == "PONG" })
}

func requireKilled(t *testing.T, reply harness.Reply) {
	t.Helper()
	require.Equal(t, harness.Error, reply.Kind, reply.String())
	require.True(t, strings.HasPrefix(reply.Text, killedText+" script: "), reply.Text)
}

func checkKills(t *testing.T, s harness.Server) {
	c, other := s.Dial(t), s.Dial(t)
	for _, script := range []string{
		spin,
		"while true do pcall(function() " + spin + " end) end",
		"while true do xpcall(function() " + spin + " end, function() " + spin + " end) end",
		"while true do redis.pcall('GET', 'k') end",
		"while true do coroutine.resume(coroutine.create(function() " + spin + " end)) end",
		"local s = '[' .. ('1,'):rep(1e5) .. '1]' while true do cjson.decode(s) end",
	} {
		c.Send("EVAL", script, "0")
		awaitBusy(t, other)
		other.Expect(busyWithScript, "GET", "k")
		other.Expect(busyWithScript, "EVAL", "return 1", "0")
		other.Expect(busyWithScript, "FUNCTION", "KILL")
		other.Expect(busyWithScript, "FUNCTION", "STATS")
		other.Expect("OK", "SCRIPT", "KILL")
		requireKilled(t, c.Read())
		other.Expect("(integer) 1", "EVAL", "return 1", "0")
	}

	c.Must("FUNCTION", "LOAD", spinLibrary)
	c.Send("fcall", "SPIN", "1", "key", "argument")
	awaitBusy(t, other)
	running := other.Must("FUNCTION", "STATS").Field("running_script")
	require.Equal(t, "spin", running.Field("name").Text)
	require.Equal(t, []string{"fcall", "SPIN", "1", "key", "argument"}, running.Field("command").Texts())
	other.Expect(busyWithFunction, "SCRIPT", "KILL")
	other.Expect("OK", "FUNCTION", "KILL")
	requireKilled(t, c.Read())
	other.Expect("(error) NOTBUSY No scripts in execution right now.", "FUNCTION", "KILL")
}

func TestScriptThatOverrunsIsKilled(t *testing.T) {
	t.Parallel()
	harness.EachTransport(t, func(t *testing.T, transport harness.Transport) {
		checkKills(t, harness.StartRedpoll(t, harness.Config{Transport: transport, Settings: impatient()}))
	})
}

func TestScriptIsKilledOnOneCore(t *testing.T) {
	harness.Redpoll.Require(t)
	t.Setenv("GOMAXPROCS", "1")
	checkKills(t, harness.Redpoll.Start(t, t.TempDir(), impatient()).Server)
}

func TestScriptOverrunKeepsItsClientsOrder(t *testing.T) {
	t.Parallel()
	harness.EachTransport(t, func(t *testing.T, transport harness.Transport) {
		s := harness.StartRedpoll(t, harness.Config{Transport: transport, Settings: impatient(), Dir: t.TempDir()})
		c, other := s.Dial(t), s.Dial(t)
		slow := command{"EVAL", finiteSpin, "1", "n", "done"}

		c.Write([]byte(encodeAll(command{"INCR", "n"}, slow, command{"INCR", "n"}, slow, command{"GET", "n"})))
		for _, want := range []string{"(integer) 1", `"done"`, "(integer) 4", `"done"`, `"6"`} {
			c.ExpectNext(want)
		}

		c.Write([]byte(encodeAll(command{"MULTI"}, command{"INCR", "n"}, command{"EVAL", spin, "0"}, command{"ECHO", "after"}, slow, command{"EXEC"})))
		awaitBusy(t, other)
		other.Do("ECHO", strings.Repeat("overwrites the batch ", 100))
		other.Expect("OK", "SCRIPT", "KILL")
		for _, want := range []string{"OK", "QUEUED", "QUEUED", "QUEUED", "QUEUED"} {
			c.ExpectNext(want)
		}
		replies := c.Read().Elems
		require.Len(t, replies, 4)
		requireKilled(t, replies[1])
		require.Equal(t, []string{"7", "after", "done"}, []string{replies[0].Text, replies[2].Text, replies[3].Text})

		c.Send("EVAL", spin, "0")
		awaitBusy(t, other)
		c.Close()
		other.Expect("OK", "SCRIPT", "KILL")
		awaitNotBusy(t, other)
		other.Expect(`"9"`, "GET", "n")
	})
}

func TestScriptThatWroteEndsOnlyWithTheServer(t *testing.T) {
	t.Parallel()
	m := startMember(t, harness.Redpoll, impatient().With(harness.Settings{"appendonly": "yes", "save": "3600 1"}))
	m.Must("SET", "whole", "1")
	m.server.Dial(t).Send("EVAL", writeSpin, "0")
	awaitBusy(t, m.Client)
	require.Contains(t, m.Do("SCRIPT", "KILL").Text, "UNKILLABLE Sorry")
	m.Expect(busyWithScript, "SHUTDOWN")
	m.Send("SHUTDOWN", "NOSAVE")
	require.Zero(t, m.process.Wait())
	m.start(nil)
	m.Expect(`["1", (nil)]`, "MGET", "whole", "half")

	// A signal need not wait for a script that only reads.
	m.server.Dial(t).Send("EVAL", spin, "0")
	awaitBusy(t, m.Client)
	m.process.Signal(syscall.SIGTERM)
	require.Zero(t, m.process.Wait())
}

func TestScriptIsNotSavedHalfRunByClose(t *testing.T) {
	t.Parallel()
	for _, appendOnly := range []string{"yes", "no"} {
		settings := impatient().With(harness.Settings{"appendonly": appendOnly, "save": "3600 1"})
		dir := t.TempDir()
		start := func() (*server.Server, harness.Server) {
			s, err := server.New(server.Options{Dir: dir, Settings: settings})
			require.NoError(t, err)
			return s, harness.Server{Network: s.Addr().Network(), Address: s.Addr().String()}
		}
		s, address := start()
		c := address.Dial(t)
		c.Must("SET", "whole", "1")
		c.Must("SAVE")
		address.Dial(t).Send("EVAL", writeSpin, "0")
		awaitBusy(t, c)
		require.NoError(t, s.Close())

		s, address = start()
		address.Dial(t).Expect(`["1", (nil)]`, "MGET", "whole", "half")
		require.NoError(t, s.Close())
	}
}

func TestScriptOnAReplicaHoldsBackTheStream(t *testing.T) {
	t.Parallel()
	master, replica := embedMember(t, harness.Config{}), embedMember(t, harness.Config{Settings: impatient()})
	replica.follow(master)
	c := replica.server.Dial(t)
	c.Send("EVAL", "while not redis.call('GET', 'k') do end return 'saw a write'", "0")
	awaitBusy(t, replica.Client)
	master.Send("SET", "k", "v")
	for range 10 {
		replica.Expect(busyWithScript, "PING")
	}
	replica.Expect("OK", "SCRIPT", "KILL")
	requireKilled(t, c.Read())
	master.ExpectNext("OK")
	master.requireCopies(replica)
}
