package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Program is a server that runs as a process of its own.
type Program string

// The programs.
const (
	Redpoll  Program = "Redpoll"
	Redis    Program = "Redis 8.8"
	Valkey   Program = "Valkey 9.1"
	OldRedis Program = "Redis 7.0"
)

// Peers are the programs other than ours.
var Peers = []Program{Redis, Valkey, OldRedis}

var pathVariables = map[Program]string{Redis: "REDIS_SERVER", Valkey: "VALKEY_SERVER", OldRedis: "OLD_REDIS_SERVER"}

// EachPeer runs test as a parallel subtest for each peer.
func EachPeer(t *testing.T, test func(*testing.T, Program)) {
	for _, peer := range Peers {
		t.Run(string(peer), func(t *testing.T) {
			t.Parallel()
			peer.Require(t)
			test(t, peer)
		})
	}
}

var buildDir string

// Main runs a package's tests, with a place to build Redpoll in. Call it from TestMain.
func Main(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "redpoll-build"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(buildDir) }()
	m.Run()
}

var buildRedpoll = sync.OnceValues(func() (string, error) {
	path := filepath.Join(buildDir, "redpoll")
	if output, err := exec.Command("go", "build", "-o", path, "github.com/redpoll/redpoll/cmd/redpoll").CombinedOutput(); err != nil {
		return "", fmt.Errorf("build Redpoll: %w\n%s", err, output)
	}
	return path, nil
})

// Require returns the program's path. Without one it skips the test, or fails it in CI.
func (p Program) Require(t testing.TB) string {
	t.Helper()
	if p == Redpoll {
		require.NotEmpty(t, buildDir, "TestMain must call harness.Main")
		path, err := buildRedpoll()
		require.NoError(t, err)
		return path
	}
	if path := os.Getenv(pathVariables[p]); path != "" {
		return path
	}
	if path, err := exec.LookPath("redis-server"); err == nil && p == Redis {
		version, err := exec.Command(path, "--version").Output()
		if err == nil && strings.Contains(string(version), " v=8.8.") {
			return path
		}
	}
	missing := fmt.Sprintf("this test needs %s: set %s to its server's path", p, pathVariables[p])
	if os.Getenv("CI") == "true" {
		t.Fatal(missing)
	}
	t.Skip(missing)
	return ""
}

// CheckTool returns the path of a peer's checker for a format, "rdb" or "aof".
func (p Program) CheckTool(t testing.TB, format string) string {
	t.Helper()
	return strings.TrimSuffix(p.Require(t), "server") + "check-" + format
}

// RequireRedis is Require for Redis 8.8.
func RequireRedis(t testing.TB) string {
	t.Helper()
	return Redis.Require(t)
}

// StartRedis runs Redis 8.8, with no snapshots, until the test ends.
func StartRedis(t testing.TB, settings Settings) Server {
	t.Helper()
	return Redis.Start(t, t.TempDir(), Settings{"save": "", "proto-max-bulk-len": "1gb"}.With(settings)).Server
}
