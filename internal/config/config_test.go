package config

import (
	"cmp"
	"log/slog"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func valueOf(t *testing.T, c *Config, name string) string {
	t.Helper()
	pairs := c.Get([]string{name})
	require.Len(t, pairs, 1, name)
	return pairs[0].Value
}

func TestTableIsConsistent(t *testing.T) {
	c, page, spellings := Default(), settingsPage(), 0
	for _, s := range settings {
		assert.NotEmpty(t, s.help, s.name)
		assert.NotContains(t, s.help+s.kind.accepts, "|", "would break the table row of %s", s.name)
		for _, name := range s.names() {
			spellings++
			assert.Contains(t, page, "`"+name+"`")
		}
		for _, value := range s.only {
			require.NoError(t, Default().Set(s.name, value))
		}
		if s.name != "dir" {
			assert.Equal(t, s.initial, valueOf(t, c, s.name), s.name)
			require.NoError(t, c.Set(s.name, s.initial))
			assert.Equal(t, s.initial, valueOf(t, c, s.name), s.name)
		}
	}
	assert.Len(t, settingsByName, spellings+len(valkeyNames), "a name is declared twice")
	for _, name := range slices.Concat(secretSettings, slices.Collect(maps.Keys(valkeyNames))) {
		assert.NotNil(t, find(name), name)
	}
}

func TestSetFillsFields(t *testing.T) {
	values := map[string]string{
		"PORT": "7000", "bind": "::1 -10.0.0.1", "unixsocket": "r.sock", "unixsocketperm": "0770", "databases": "4",
		"requirepass": "a b", "protected-mode": "NO", "maxclients": "5", "timeout": "6", "tcp-keepalive": "7",
		"proto-max-bulk-len": "2mb", "client-query-buffer-limit": "3M", "client-output-buffer-limit": "pubsub 1k 99999999999gb 3",
		"notify-keyspace-events": "AnE", "loglevel": "warning", "event-loops": "2", "maxmemory-policy": "ALLKEYS-lru",
		"appendonly": "no", "appendfsync": "EVERYSEC", "save": "60 1 5 100", "load-from": "aof", "dbfilename": "d", "appendfilename": "f",
		"appenddirname": "parts", "auto-aof-rewrite-percentage": "50", "auto-aof-rewrite-min-size": "1kb", "aof-load-truncated": "no",
		"stop-writes-on-bgsave-error": "no", "shutdown-on-sigint": "nosave", "shutdown-on-sigterm": "force",
		"replicaof": "h 1", "masterauth": "p", "masteruser": "u", "bind-source-addr": "::1", "replica-read-only": "no",
		"replica-serve-stale-data": "no", "replica-priority": "2", "replica-announced": "no", "replica-announce-ip": "a",
		"replica-announce-port": "3", "replica-refuse-new-history": "no", "replica-step-timeout": "4", "sync-replicas": "5",
		"min-replicas-to-write": "6", "min-replicas-max-lag": "7", "repl-backlog-size": "8mb", "repl-backlog-ttl": "9",
		"repl-ping-replica-period": "11", "repl-timeout": "12", "shutdown-timeout": "13",
	}
	olderNames := map[string]string{
		"replicaof": "slaveof", "replica-read-only": "slave-read-only", "replica-serve-stale-data": "slave-serve-stale-data",
		"replica-priority": "slave-priority", "replica-announce-ip": "slave-announce-ip", "replica-announce-port": "slave-announce-port",
		"min-replicas-to-write": "min-slaves-to-write", "min-replicas-max-lag": "min-slaves-max-lag",
		"repl-ping-replica-period": "repl-ping-slave-period",
	}
	c, older := Default(), Default()
	for name, value := range values {
		require.NoError(t, c.Set(name, value))
		require.NoError(t, older.Set(cmp.Or(olderNames[name], name), value))
	}
	assert.Equal(t, c, older)
	d := Default()
	d.MaxMemoryPolicy = "allkeys-lru"
	assert.Equal(t, &Config{
		BindGiven: true, TCPBacklog: 511, Data: d.Data, Access: d.Access, TLS: d.TLS, Memory: d.Memory, Monitoring: d.Monitoring,
		Port: 7000, Bind: []string{"::1", "-10.0.0.1"}, UnixSocket: "r.sock", UnixSocketPerm: 0o770, Dir: c.Dir, Databases: 4,
		RequirePass: "a b", MaxClients: 5, Timeout: 6, TCPKeepAlive: 7, ProtoMaxBulkLen: 2 << 20, ClientQueryBufferLimit: 3e6,
		OutputLimits:   OutputLimits{Replica: OutputLimit{256 << 20, 64 << 20, 60}, PubSub: OutputLimit{1000, math.MaxInt64, 3}},
		KeyspaceEvents: EventsAll | EventsNew | EventsKeyevent, LogLevel: slog.LevelWarn, EventLoops: 2,
		texts: map[string]string{},
		Persistence: Persistence{
			AppendFsync: FsyncEverySecond, SavePoints: []SavePoint{{60, 1}, {5, 100}}, LoadFrom: LoadLog, DBFileName: "d", AppendFileName: "f",
			AppendDirName: "parts", RewritePercentage: 50, RewriteMinBytes: 1024, ShutdownOnSigint: "nosave", ShutdownOnSigterm: "force",
		},
		Replication: Replication{
			Master: Address{"h", 1}, MasterAuth: "p", MasterUser: "u", SourceAddr: "::1", Priority: 2, AnnounceIP: "a", AnnouncePort: 3,
			StepTimeoutMillis: 4, SyncReplicas: 5, MinReplicas: 6, MaxLagSeconds: 7, BacklogBytes: 8 << 20, BacklogSeconds: 9,
			PingSeconds: 11, TimeoutSeconds: 12, ShutdownSeconds: 13,
		},
	}, c)
}

func TestDir(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	t.Chdir(root)
	require.NoError(t, os.Mkdir("data", 0o700))
	require.NoError(t, os.WriteFile("file", nil, 0o600))

	c := Default()
	assert.Equal(t, root, c.Dir)
	require.NoError(t, c.Set("dir", "data"))
	for _, bad := range []string{"missing", "file", ""} {
		require.ErrorContains(t, c.Set("dir", bad), `setting "dir"`)
	}
	assert.Equal(t, filepath.Join(root, "data"), valueOf(t, c, "dir"))

	assert.Empty(t, c.Path(c.UnixSocket))
	require.NoError(t, c.Set("unixsocket", "r.sock"))
	assert.Equal(t, filepath.Join(root, "data", "r.sock"), c.Path(c.UnixSocket))
}

func TestMissingBehaviourIsRefused(t *testing.T) {
	for _, directive := range []string{
		"cluster-enabled yes", "loadmodule m.so", "supervised upstart", "unixsocketgroup g", "import-mode yes", "gopher-enabled yes",
		"user default off", "rename-command a b",
	} {
		name, value, _ := strings.Cut(directive, " ")
		c := Default()
		require.ErrorContains(t, c.Set(name, value), "not supported", directive)
		assert.Equal(t, Default(), c)
	}
}

func TestCloneSharesNothing(t *testing.T) {
	c := Default()
	clone := c.Clone()
	clone.Bind[0] = "changed"
	require.NoError(t, clone.Set("hz", "20"))
	assert.Equal(t, Default(), c)
}
