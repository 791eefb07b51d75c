package tests

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

func (m *member) increment() string {
	m.t.Helper()
	paths, err := filepath.Glob(filepath.Join(m.dir, "appendonlydir", "*.incr.aof"))
	require.NoError(m.t, err)
	require.Len(m.t, paths, 1)
	return readFile(m.t, paths[0])
}

func TestWriteBeforeAScriptThatOverrunsIsLoggedWhole(t *testing.T) {
	t.Parallel()
	m := embedMember(t, harness.Config{Settings: impatient().With(harness.Settings{"event-loops": "1"})})
	other, set := m.server.Dial(t), command{"SET", "k", "value"}
	m.Write([]byte(encodeAll(command{"MULTI"}, set, command{"EVAL", spin, "0"}, command{"EXEC"})))
	awaitBusy(t, other)
	other.Do("ECHO", strings.Repeat("x", 1000)) // It is read into the buffer that held the transaction.
	other.Must("SCRIPT", "KILL")
	for range 4 {
		m.Read()
	}
	require.Contains(t, m.increment(), encodeAll(set))
}

// Recovery takes a SELECT that follows a seal for the start of what Redis appended.
func TestNoWriteToTheAOFStartsWithSelect(t *testing.T) {
	t.Parallel()
	m := embedMember(t, harness.Config{})
	for _, db := range []string{"0", "1", "2"} {
		m.Must("SELECT", db)
		m.Must("SET", "k", "v")
		require.Contains(t, m.increment(), "\r\n#\r\n"+encodeAll(command{"SELECT", db}))
	}
}

func TestTransactionCutShortIsAppliedOnce(t *testing.T) {
	t.Parallel()
	master, replica := embedMember(t, harness.Config{}), embedMember(t, harness.Config{})
	proxy := harness.NewProxy(t, master.server.Address)
	replica.pointAt(proxy.Addr())
	master.reach(replica)
	proxy.CutAfter(400 << 10)
	master.Must("MULTI")
	master.Must("SELECT", "1")
	for range 6 {
		master.Must("RPUSH", "list", strings.Repeat("x", 100<<10))
	}
	master.Must("SELECT", "0")
	master.Must("EXEC")
	master.requireCopies(replica)
	master.requireSyncs(1, 1)
	require.Equal(t, master.Info("master_repl_offset"), replica.Info("master_repl_offset"))
}

// A restart would otherwise continue from the sealed offset, and apply the first half again.
func TestHalfAppliedBatchIsSealedWithNoOffset(t *testing.T) {
	t.Parallel()
	master, replica := embedMember(t, harness.Config{Settings: harness.Settings{"databases": "32"}}), embedMember(t, harness.Config{})
	replica.follow(master)
	master.reach(replica)
	for _, cmd := range []command{{"MULTI"}, {"INCR", "half"}, {"SELECT", "20"}, {"SET", "k", "v"}, {"EXEC"}} {
		master.Must(cmd...)
	}
	var after string
	replica.await("the write to be logged", func() bool {
		_, after, _ = strings.Cut(replica.increment(), "half")
		return strings.Contains(after, "#rp ")
	})
	require.NotContains(t, after, master.Info("master_replid"))
}
