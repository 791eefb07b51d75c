package tests

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

const counterLibrary = `#!lua name=counter
redis.register_function('bump', function(keys) return redis.call('INCR', keys[1]) end)
redis.register_function{function_name = 'peek', flags = {'no-writes'}, callback = function(keys) return redis.call('GET', keys[1]) end}`

// constantLibrary has one function, of its own name, which returns a value.
func constantLibrary(name, value string) string {
	return "#!lua name=" + name + "\nredis.register_function{function_name = '" + name +
		"', flags = {'no-writes'}, callback = function() return '" + value + "' end}"
}

func requireLibraries(t *testing.T, c *harness.Client, want ...string) {
	t.Helper()
	var names []string
	for _, library := range c.Must("FUNCTION", "LIST").Elems {
		names = append(names, library.Field("library_name").Text)
	}
	require.ElementsMatch(t, want, names)
}

func TestFunctionsSurviveRestarts(t *testing.T) {
	t.Parallel()
	m := startMember(t, harness.Redpoll, harness.Settings{"appendonly": "yes"})
	crash := func(settings harness.Settings) {
		m.process.Kill()
		m.start(settings)
		requireLibraries(t, m.Client, "counter", "one")
		m.Expect(`"new"`, "FCALL", "one", "0")
		m.Expect(`"1"`, "FCALL", "peek", "1", "k")
	}
	for _, library := range []string{counterLibrary, constantLibrary("one", "old"), constantLibrary("gone", ""), constantLibrary("one", "new")} {
		m.Must("FUNCTION", "LOAD", "REPLACE", library)
	}
	m.Must("FUNCTION", "RESTORE", m.Must("FUNCTION", "DUMP").Text, "FLUSH")
	m.Must("FUNCTION", "DELETE", "gone")
	m.Must("FLUSHALL")
	m.Must("FCALL", "bump", "1", "k")
	crash(nil)
	m.Must("BGREWRITEAOF")
	m.WaitSaved()
	crash(nil)
	m.Must("SAVE")
	crash(harness.Settings{"appendonly": "no"})
}

func TestFunctionsMoveBetweenServers(t *testing.T) {
	t.Parallel()
	eachMix(t, func(t *testing.T, from, to harness.Program) {
		master, replica := anyMember(t, from, nil), anyMember(t, to, nil)
		master.Must("FUNCTION", "LOAD", counterLibrary)
		master.Must("FUNCTION", "LOAD", constantLibrary("early", "in the snapshot"))
		replica.Must("FUNCTION", "RESTORE", master.Must("FUNCTION", "DUMP").Text)
		replica.Expect("(integer) 1", "FCALL", "bump", "1", "k")
		replica.Must("FUNCTION", "LOAD", constantLibrary("own", "lost in the sync"))

		replica.follow(master)
		requireLibraries(t, replica.Client, "counter", "early")
		master.Must("FUNCTION", "LOAD", constantLibrary("late", "in the stream"))
		master.Must("FUNCTION", "DELETE", "early")
		master.Must("FCALL", "bump", "1", "n")
		master.reach(replica)
		requireLibraries(t, replica.Client, "counter", "late")
		replica.Expect(`"1"`, "FCALL_RO", "peek", "1", "n")

		master.Must("FUNCTION", "FLUSH")
		master.reach(replica)
		requireLibraries(t, replica.Client)
	})
}

func TestFunctionsMayUseValkeysName(t *testing.T) {
	t.Parallel()
	c := harness.StartRedpoll(t, harness.Config{}).Dial(t)
	c.Must("FUNCTION", "LOAD", "#!lua name=v\nserver.register_function('f', function() return server.call('PING') end)")
	c.Expect("PONG", "FCALL", "f", "0")
	c.Expect("PONG", "EVAL", "return server.call('PING')", "0")
}
