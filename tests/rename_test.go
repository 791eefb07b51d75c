package tests

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

const renames = `
rename-command RPUSH Append-1
rename-command DEL ""
rename-command BLPOP take
rename-command MULTI begin
rename-command CONFIG c
rename-command KEYS ""
rename-command DBSIZE keys
`

func including(t *testing.T, text string) harness.Settings {
	path := filepath.Join(t.TempDir(), "part.conf")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return harness.Settings{"include": path, "appendonly": "yes", "appendfsync": "always", "save": ""}
}

// writeRenamed leaves the list "b c d", and no other key.
func writeRenamed(t *testing.T, s harness.Server) {
	c, waiter := s.Dial(t), s.Dial(t)
	waiter.Send("take", "list", "0")
	c.WaitBlocked(1)
	c.Must("APPEND-1", "list", "a", "b")
	assert.Equal(t, []string{"list", "a"}, waiter.Read().Texts())
	c.Must("begin")
	c.Must("append-1", "list", "c")
	c.Must("append-1", "list", "d")
	c.Must("EXEC")
	c.Must("SET", "gone", "v")
	c.Must("EXPIRE", "gone", "-1") // which is logged as DEL
}

func hasRenamedWrites(c *harness.Client) bool {
	return strings.Join(c.Do("LRANGE", "list", "0", "-1").Texts(), " ") == "b c d" && strings.Contains(c.Info("db0"), "keys=1,")
}

func TestRenamedCommandsAnswerAsRedis(t *testing.T) {
	t.Parallel()
	ours, theirs := harness.Redpoll.Start(t, t.TempDir(), including(t, renames)).Dial(t), harness.StartRedis(t, including(t, renames)).Dial(t)
	for _, request := range []string{
		"RPUSH l a", "append-1 l a", "append-1", "DEL l", "DBSIZE", "keys", "keys *", "CONFIG GET hz", "C GET hz", "c get",
		"COMMAND INFO del rpush", "COMMAND GETKEYS append-1 l a", "begin", "DEL l", "EXEC",
		"EVAL return(redis.call('append-1','l','b')) 0", "EVAL return(redis.call('rpush','l','b')) 0", "EVAL return(redis.call('del','l')) 0",
	} {
		assert.Equal(t, theirs.Do(strings.Fields(request)...).String(), ours.Do(strings.Fields(request)...).String(), request)
	}
}

func TestRenamedCommandsReplay(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		writer        harness.Program
		readerRenames string
	}{
		"ours, with the same names": {harness.Redpoll, renames},
		"ours, with no renames":     {harness.Redpoll, ""},
		"Redis's":                   {harness.Redis, renames},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			writer := test.writer.Start(t, dir, including(t, renames).With(harness.Settings{"repl-diskless-sync-delay": "0"}))
			host, port, err := net.SplitHostPort(writer.Address)
			require.NoError(t, err)
			replica := harness.Redpoll.Start(t, t.TempDir(), including(t, test.readerRenames+"replicaof "+host+" "+port)).Dial(t)
			harness.WaitFor(t, "the link", func() bool { return replica.Info("master_link_status") == "up" })
			writeRenamed(t, writer.Server)
			harness.WaitFor(t, "the replica", func() bool { return hasRenamedWrites(replica) })
			writer.Kill()
			assert.True(t, hasRenamedWrites(harness.Redpoll.Start(t, dir, including(t, test.readerRenames)).Dial(t)))
		})
	}
}

func TestBadRenamesStopTheStart(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"rename-command nope a":                            `line 1: rename-command: there is no command "nope"`,
		"rename-command get a\nrename-command get b":       `line 2: rename-command: there is no command "get"`,
		"rename-command get SET":                           "another command has the new name",
		"rename-command del ''\nrename-command unlink del": "unlink writes",
	} {
		assert.Contains(t, harness.Redpoll.Refusal(t, t.TempDir(), including(t, text)), want)
	}
}
