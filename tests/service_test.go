package tests

import (
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/server"
	"github.com/redpoll/redpoll/tests/internal/harness"
)

// A service is the program run in a directory of its own, on a Unix socket only.
type service struct {
	harness.Server
	t   *testing.T
	dir string
}

func newService(t *testing.T) service {
	socket := harness.SocketPath(t)
	return service{harness.Server{Network: "unix", Address: socket}, t, filepath.Dir(socket)}
}

func (s service) path(name string) string { return filepath.Join(s.dir, name) }

func (s service) read(name string) string {
	text, err := os.ReadFile(s.path(name))
	require.NoError(s.t, err)
	return string(text)
}

func (s service) command(args ...string) *exec.Cmd {
	args = append(args, "--port", "0", "--dir", s.dir, "--unixsocket", s.Address, "--pidfile", "pid", "--logfile", "log", "--daemonize", "yes")
	return exec.Command(harness.Redpoll.Require(s.t), args...)
}

// start runs a daemon until the test ends.
func (s service) start(stdin string, args ...string) (pid int) {
	cmd := s.command(args...)
	cmd.Stdin = strings.NewReader(stdin)
	output, err := cmd.CombinedOutput()
	require.NoError(s.t, err, "%s", output)
	pid, err = strconv.Atoi(strings.TrimSpace(s.read("pid")))
	require.NoError(s.t, err)
	s.t.Cleanup(func() { s.stop(pid) })
	return pid
}

func (s service) stop(pid int) {
	running := func() bool {
		text, _ := os.ReadFile(s.path("pid"))
		return string(text) == strconv.Itoa(pid)+"\n"
	}
	if running() {
		require.NoError(s.t, syscall.Kill(pid, syscall.SIGTERM))
		harness.WaitFor(s.t, "the pid file to go", func() bool { return !running() })
	}
}

func TestDaemon(t *testing.T) {
	t.Parallel()
	s := newService(t)
	pid := s.start("timeout 77\nlog-format json\n", "-")
	c := s.Dial(t)
	assert.Equal(t, strconv.Itoa(pid), c.Info("process_id"))
	assert.Equal(t, []string{"timeout", "77"}, c.Must("CONFIG", "GET", "timeout").Texts())
	group, err := syscall.Getpgid(pid)
	require.NoError(t, err)
	assert.Equal(t, pid, group, "it has left the terminal's group")
	for line := range strings.Lines(s.read("log")) {
		assert.True(t, json.Valid([]byte(line)), line)
	}

	second := s.command()
	output, _ := second.CombinedOutput()
	assert.Equal(t, 1, second.ProcessState.ExitCode())
	assert.Contains(t, string(output), "already in use")
	assert.Equal(t, strconv.Itoa(pid)+"\n", s.read("pid"), "a failed start leaves the pid file alone")

	require.NoError(t, os.Rename(s.path("log"), s.path("log.1")))
	c.Must("CONFIG", "SET", "log-format", "logfmt")
	s.stop(pid)
	assert.Contains(t, s.read("log"), "msg=stopped")
}

func TestDaemonReadsAConfigFileThatIsAPipe(t *testing.T) {
	t.Parallel()
	s := newService(t)
	s.start("requirepass secret", "/dev/stdin")
	assert.Contains(t, s.Dial(t).Do("PING").Text, "NOAUTH")
}

func TestReadinessNotice(t *testing.T) {
	t.Parallel()
	s := newService(t)
	manager, err := net.ListenPacket("unixgram", s.path("notify"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = manager.Close() })
	require.NoError(t, manager.SetDeadline(time.Now().Add(harness.Patience)))
	await := func(state string) {
		for notice := make([]byte, 256); ; {
			n, _, err := manager.ReadFrom(notice)
			if require.NoError(t, err); strings.Contains(string(notice[:n]), state) {
				return
			}
		}
	}

	cmd := s.command("--supervised", "auto")
	cmd.Env = append(os.Environ(), "NOTIFY_SOCKET="+s.path("notify"))
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	await("READY=1")
	assert.Equal(t, strconv.Itoa(cmd.Process.Pid), s.Dial(t).Info("process_id"), "supervised overrides daemonize")
	assert.Equal(t, "systemd", s.Dial(t).Info("process_supervised"))
	require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	await("STOPPING=1")
	require.NoError(t, cmd.Wait())
}

func TestLoadFromLeftInPlaceLosesNothing(t *testing.T) {
	t.Parallel()
	dir, choice := t.TempDir(), harness.Settings{"load-from": "rdb"}
	harness.Redpoll.Start(t, dir, nil).Shutdown("SAVE")
	p := harness.Redpoll.Start(t, dir, choice)
	p.Dial(t).Must("SET", "k", "v")
	p.Kill()
	assert.Contains(t, harness.Redpoll.Refusal(t, dir, choice), "start without that setting")
	p = harness.Redpoll.Start(t, dir, nil)
	p.Dial(t).Expect(`"v"`, "GET", "k")
	p.Shutdown("SAVE")
	harness.Redpoll.Start(t, dir, choice).Dial(t).Expect(`"v"`, "GET", "k")
}

func TestRewriteLeavesOutTheDerivedLimit(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "redis.conf")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	srv, err := server.New(server.Options{ConfigFile: path})
	require.NoError(t, err)
	defer func() { assert.NoError(t, srv.Close()) }()
	c := harness.Server{Network: "tcp", Address: srv.Addr().String()}.Dial(t)
	require.NotEqual(t, "0", c.Info("maxmemory_effective"))
	c.Must("CONFIG", "SET", "timeout", "70")
	c.Must("CONFIG", "REWRITE")
	text := readFile(t, path)
	assert.Contains(t, text, "timeout 70")
	assert.NotContains(t, text, "maxmemory")
}

func TestOOMScore(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has the score")
	}
	t.Parallel()
	s := newService(t)
	pid := s.start("", "--oom-score-adj", "absolute", "--oom-score-adj-values", "1000 1000 1000")
	score, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/oom_score_adj")
	require.NoError(t, err)
	assert.Equal(t, "1000\n", string(score))
}

func TestStockConfigFiles(t *testing.T) {
	t.Parallel()
	for peer, path := range map[harness.Program]string{harness.Redis: "../etc/redis.conf", harness.OldRedis: "../../etc/redis/redis.conf"} {
		t.Run(string(peer), func(t *testing.T) {
			stock, err := os.ReadFile(filepath.Join(filepath.Dir(peer.Require(t)), path))
			if err != nil && os.Getenv("CI") != "true" {
				t.Skip(err)
			}
			require.NoError(t, err)
			s := newService(t)
			require.NoError(t, os.WriteFile(s.path("conf"), stock, 0o600))
			pid := s.start("", s.path("conf"))
			c := s.Dial(t)
			assert.Equal(t, []string{"appendfsync", "everysec"}, c.Must("CONFIG", "GET", "appendfsync").Texts())
			c.Must("CONFIG", "SET", "timeout", "77")
			c.Must("CONFIG", "REWRITE")
			assert.Equal(t, strings.Count(string(stock), "\n#"), strings.Count(s.read("conf"), "\n#"))
			s.stop(pid)
			s.start("", s.path("conf"))
			assert.Equal(t, []string{"timeout", "77"}, s.Dial(t).Must("CONFIG", "GET", "timeout").Texts())
		})
	}
}

// Valkey's package has no stock file, but such a file can state only what CONFIG GET lists.
func TestEverySettingOfAPeerIsRead(t *testing.T) {
	t.Parallel()
	harness.EachPeer(t, func(t *testing.T, peer harness.Program) {
		pairs := peer.Start(t, t.TempDir(), nil).Dial(t).Must("CONFIG", "GET", "*").Texts()
		var text strings.Builder
		for i := 0; i < len(pairs); i += 2 {
			text.WriteString(pairs[i] + " " + strconv.Quote(pairs[i+1]) + "\n")
		}
		s := newService(t)
		s.start(text.String(), "-")
		assert.Equal(t, []string{"appendonly", "no"}, s.Dial(t).Must("CONFIG", "GET", "appendonly").Texts())
	})
}

func TestRewrittenUsersSurviveARestart(t *testing.T) {
	t.Parallel()
	s := newService(t)
	users := "user default on nopass ~* &* +@all\nuser gone on >old +ping\nuser kept on >old +ping\n"
	require.NoError(t, os.WriteFile(s.path("users"), []byte(users), 0o600))
	require.NoError(t, os.WriteFile(s.path("conf"), []byte("include "+s.path("users")), 0o600))
	args := []string{s.path("conf"), "--user", "flag", "on", ">old", "+ping"}
	pid := s.start("", args...)
	c := s.Dial(t)
	c.Must("ACL", "DELUSER", "gone")
	c.Must("ACL", "SETUSER", "new", "on", ">old", "(+get ~a)")
	c.Must("CONFIG", "SET", "requirepass", "secret")
	c.Must("AUTH", "secret")
	c.Must("CONFIG", "REWRITE")
	assert.NotContains(t, s.read("conf"), "kept")
	assert.Contains(t, s.read("conf"), "\nbind 127.0.0.1 -::1\n")
	s.stop(pid)

	s.start("", args...)
	c = s.Dial(t)
	assert.Contains(t, c.Do("PING").Text, "NOAUTH")
	assert.Contains(t, c.Do("AUTH", "gone", "old").Text, "WRONGPASS")
	for user, password := range map[string]string{"default": "secret", "kept": "old", "new": "old", "flag": "old"} {
		c.Must("AUTH", user, password)
	}
}

func TestConfigSetMovesTheFiles(t *testing.T) {
	t.Parallel()
	old, fresh, taken := t.TempDir(), t.TempDir(), t.TempDir()
	harness.Redpoll.Start(t, taken, nil)
	p := harness.Redpoll.Start(t, old, harness.Settings{"enable-protected-configs": "local"})
	c := p.Dial(t)
	c.Must("RPUSH", "list", "a")
	assert.Contains(t, c.Do("CONFIG", "SET", "dir", taken).Text, "another server is using")
	assert.Equal(t, "ERR CONFIG SET failed (possibly related to argument 'dir') - No such file or directory", c.Do("CONFIG", "SET", "dir", "missing").Text)

	c.Must("CONFIG", "SET", "dir", fresh)
	c.Must("CONFIG", "SET", "dbfilename", "other.rdb")
	c.Must("RPUSH", "list", "b")
	harness.WaitFor(t, "the new AOF", func() bool {
		_, err := os.Stat(filepath.Join(fresh, "appendonlydir", "appendonly.aof.manifest"))
		return err == nil
	})
	c.WaitSaved()
	c.Must("SAVE")
	assert.FileExists(t, filepath.Join(fresh, "other.rdb"))
	c.Must("RPUSH", "list", "c")
	assert.Equal(t, []string{"a"}, harness.Redpoll.Start(t, old, nil).Dial(t).Must("LRANGE", "list", "0", "-1").Texts())
	p.Kill()
	c = harness.Redpoll.Start(t, fresh, harness.Settings{"dbfilename": "other.rdb"}).Dial(t)
	assert.Equal(t, []string{"a", "b", "c"}, c.Must("LRANGE", "list", "0", "-1").Texts())
}

func TestPropagationErrorBehaviour(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	log := harness.Encode(harness.Encode(nil, "SET", "k", "v"), "INCR", "k")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "appendonly.aof"), log, 0o600))
	assert.Contains(t, harness.Redpoll.Refusal(t, dir, harness.Settings{"propagation-error-behavior": "panic"}), `cannot run "INCR"`)
	p := harness.Redpoll.Start(t, dir, harness.Settings{"propagation-error-behavior": "panic-on-replicas", "hide-user-data-from-log": "yes"})
	assert.Contains(t, p.Log(), `msg="a replayed command failed" command=*redacted*`)
}
