package tests

import (
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

func migrateTo(t *testing.T, address string, arguments ...string) command {
	host, port, err := net.SplitHostPort(address)
	require.NoError(t, err)
	return slices.Concat(command{"MIGRATE", host, port}, arguments)
}

func TestMigrateBothWays(t *testing.T) {
	harness.EachPeer(t, func(t *testing.T, program harness.Program) {
		peer := program.Start(t, t.TempDir(), nil)
		redpoll := harness.StartRedpoll(t, harness.Config{})
		ours, theirs := redpoll.Dial(t), peer.Dial(t)
		arguments := append([]string{"", "0", "30000", "KEYS", "missing"}, fillAcrossThresholds(theirs)...)
		want := peer.Dump(t)

		theirs.Must(migrateTo(t, redpoll.Address, arguments...)...)
		require.Equal(t, want, redpoll.Dump(t))
		ours.Must(migrateTo(t, peer.Address, arguments...)...)
		require.Equal(t, want, peer.Dump(t))
		require.Empty(t, redpoll.Dump(t))
	})
}

func TestMigrateAnswersAsRedisDoes(t *testing.T) {
	run := func(source harness.Server) (replies []string) {
		target := harness.StartRedis(t, nil)
		from, to := source.Dial(t), target.Dial(t)
		from.Must("MSET", "a", "1", "b", "2", "c", "3", "d", "4", "e", "5")
		from.Must("EXPIRE", "a", "100000")
		to.Must("SELECT", "2")
		to.Must("SET", "c", "taken")
		to.Must("CONFIG", "SET", "requirepass", "secret")
		for _, line := range []string{
			"missing 2 30000", "a x 30000", "a 2 x", "a 2 30000 AUTH", "a 2 30000 AUTH2 default", "a 2 30000 KEYS b", "'' 2 30000 KEYS",
			"a 2 30000 AUTH wrong", "a 2 30000 COPY AUTH secret", "a 2 30000 AUTH secret", "a 2 30000 REPLACE AUTH2 default secret",
			"'' 2 30000 AUTH secret KEYS b c missing d d",
		} {
			request := migrateTo(t, target.Address, strings.Split(strings.ReplaceAll(line, "''", ""), " ")...)
			replies = append(replies, line, from.Do(request...).String(),
				from.Must("MGET", "a", "b", "c", "d", "e").String(), to.Must("MGET", "a", "b", "c", "d", "e").String(),
				from.Do(slices.Concat(command{"COMMAND", "GETKEYSANDFLAGS"}, request)...).String())
		}
		assert.NotEqual(t, "-1", to.Must("TTL", "a").Text)
		return replies
	}
	assert.Equal(t, run(harness.StartRedis(t, nil)), run(harness.StartRedpoll(t, harness.Config{})))
}

func TestMigrateKeepsKeysWhenTheTargetIsSilent(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = listener.Close() }()
	c := harness.StartRedpoll(t, harness.Config{}).Dial(t)
	c.Must("SET", "k", "v")
	assert.Contains(t, c.Do(migrateTo(t, listener.Addr().String(), "k", "0", "20")...).Text, "IOERR error or timeout")
	assert.Equal(t, "v", c.Must("GET", "k").Text)
}

// Redis sends the key regardless, and so leaves a copy in another database.
func TestMigrateSendsNothingIfTheDatabaseIsRefused(t *testing.T) {
	source, target := harness.StartRedpoll(t, harness.Config{}), harness.StartRedpoll(t, harness.Config{})
	c := source.Dial(t)
	c.Must("SET", "k", "v")
	assert.Equal(t, "ERR Target instance replied with error: ERR DB index is out of range",
		c.Do(migrateTo(t, target.Address, "k", "99", "30000")...).Text)
	assert.Len(t, source.Dump(t), 1)
	assert.Empty(t, target.Dump(t))
}
