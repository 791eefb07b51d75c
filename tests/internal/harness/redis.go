package harness

import (
	"bufio"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// RequireRedis returns the path of Redis 8.8. Without one it skips the test, or fails it in CI.
func RequireRedis(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("REDIS_SERVER"); path != "" {
		return path
	}
	if path, err := exec.LookPath("redis-server"); err == nil {
		version, err := exec.Command(path, "--version").Output()
		if err == nil && strings.Contains(string(version), " v=8.8.") {
			return path
		}
	}
	const missing = "this test needs Redis 8.8: set REDIS_SERVER, or put its redis-server on PATH"
	if os.Getenv("CI") == "true" {
		t.Fatal(missing)
	}
	t.Skip(missing)
	return ""
}

// StartRedis runs real Redis on a free loopback port until the test ends.
func StartRedis(t testing.TB, settings Settings) Server {
	t.Helper()
	path := RequireRedis(t)
	var log string
	// Another process can take the port between our finding it and Redis binding it.
	for range 3 {
		address := freeAddress(t)
		_, port, err := net.SplitHostPort(address)
		require.NoError(t, err)
		args := []string{"--bind", "127.0.0.1", "--port", port, "--dir", t.TempDir(), "--save", "", "--proto-max-bulk-len", "1gb"}
		for name, value := range settings {
			args = append(args, "--"+name, value)
		}
		var ready bool
		if log, ready = launch(t, exec.Command(path, args...)); ready {
			return Server{Network: "tcp", Address: address}
		}
	}
	t.Fatalf("Redis did not start:\n%s", log)
	return Server{}
}

// launch learns of readiness from the log, since whatever answers on the port may not be ours.
func launch(t testing.TB, cmd *exec.Cmd) (log string, ready bool) {
	t.Helper()
	cmd.Env = append(os.Environ(), "LC_ALL=C") // SORT ALPHA follows the locale.
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	cmd.Stderr = cmd.Stdout
	require.NoError(t, cmd.Start())
	kill := func() { _ = cmd.Process.Kill() }
	t.Cleanup(func() {
		kill()
		_ = cmd.Wait()
	})
	defer time.AfterFunc(Patience, kill).Stop()

	for lines := bufio.NewScanner(output); lines.Scan(); {
		log += lines.Text() + "\n"
		if strings.Contains(lines.Text(), "Ready to accept connections") {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return log, true
		}
	}
	return log, false
}

func freeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().String()
}
