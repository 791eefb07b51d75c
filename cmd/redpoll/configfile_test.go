package main

import (
	"bufio"
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const patience = 30 * time.Second

// A running program, with one connection to it.
type running struct {
	t    *testing.T
	conn net.Conn
	in   *bufio.Reader
	stop func() (log string)
}

func startProgram(t *testing.T, args ...string) *running {
	t.Helper()
	dir, err := os.MkdirTemp("", "redpoll") // t.TempDir can be too long for a socket.
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	socket := filepath.Join(dir, "s")
	args = append(append([]string{"redpoll"}, args...), "--port", "0", "--unixsocket", socket)

	ctx, cancel := context.WithCancel(t.Context())
	logs, out := io.Pipe()
	code, ready, whole := make(chan int, 1), make(chan bool, 2), make(chan string, 1)
	go func() {
		code <- run(ctx, args, out, out)
		_ = out.Close()
	}()
	go func() {
		var log strings.Builder
		for lines := bufio.NewScanner(logs); lines.Scan(); {
			if log.WriteString(lines.Text() + "\n"); strings.Contains(lines.Text(), "Ready to accept") {
				ready <- true
			}
		}
		ready <- false
		whole <- log.String()
	}()
	p := &running{t: t, stop: sync.OnceValue(func() string {
		cancel()
		log := <-whole
		assert.Zero(t, <-code, log)
		return log
	})}
	t.Cleanup(func() { p.stop() })
	require.True(t, <-ready)
	p.conn, err = net.Dial("unix", socket)
	require.NoError(t, err)
	t.Cleanup(func() { _ = p.conn.Close() })
	require.NoError(t, p.conn.SetDeadline(time.Now().Add(patience)))
	p.in = bufio.NewReader(p.conn)
	return p
}

// do sends an inline command, and returns the last line of the reply.
func (p *running) do(command string) (last string) {
	p.t.Helper()
	_, err := io.WriteString(p.conn, command+"\r\nPING end\r\n")
	require.NoError(p.t, err)
	var lines []string
	for len(lines) == 0 || lines[len(lines)-1] != "end" {
		line, err := p.in.ReadString('\n')
		require.NoError(p.t, err)
		lines = append(lines, strings.TrimSuffix(line, "\r\n"))
	}
	return lines[len(lines)-3]
}

func writeConfig(t *testing.T, text string) {
	t.Helper()
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("r.conf", []byte(text), 0o600))
}

func TestFlagsOverrideTheFile(t *testing.T) {
	writeConfig(t, "timeout 100\nmaxclients 50\ndaemonize yes\nsave 1 2\n")
	p := startProgram(t, "r.conf", "--timeout", "200", "--daemonize", "no", "--save", "3", "4")
	for name, want := range map[string]string{"timeout": "200", "maxclients": "50", "daemonize": "no", "save": "1 2 3 4"} {
		assert.Equal(t, want, p.do("CONFIG GET "+name), name)
	}
}

func TestMissingFileIsNamed(t *testing.T) {
	code, _, stderr := runInterrupted(t, "missing.conf")
	assert.Equal(t, 1, code)
	assert.Contains(t, stderr, "missing.conf: no such file")
}

func TestRewriteNeedsAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	assert.Equal(t, "-ERR The server is running without a config file", startProgram(t).do("CONFIG REWRITE"))
}

func TestRewriteReplacesTheFileWhole(t *testing.T) {
	const before = "# kept\ndir data\ntimeout 100\n"
	writeConfig(t, before)
	require.NoError(t, os.Mkdir("data", 0o700))
	require.NoError(t, os.Chmod("r.conf", 0o400))
	require.NoError(t, os.Symlink("r.conf", "link.conf"))
	old, err := os.Open("r.conf")
	require.NoError(t, err)
	t.Cleanup(func() { _ = old.Close() })

	p := startProgram(t, "link.conf")
	require.Equal(t, "+OK", p.do("CONFIG SET timeout 200"))
	require.Equal(t, "+OK", p.do("CONFIG REWRITE"))

	text, err := os.ReadFile("r.conf")
	require.NoError(t, err)
	assert.Regexp(t, `^# kept\ndir "?/.*/data"?\ntimeout 200\n`, string(text))
	text, err = io.ReadAll(old)
	require.NoError(t, err)
	assert.Equal(t, before, string(text), "a reader of the old file sees no change")
	info, err := os.Stat("r.conf")
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o400), info.Mode())
	names, err := filepath.Glob("*")
	require.NoError(t, err)
	assert.Equal(t, []string{"data", "link.conf", "r.conf"}, names)
}

func TestRoleSurvivesARestart(t *testing.T) {
	master, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = master.Close() })
	address := strings.Replace(master.Addr().String(), ":", " ", 1)

	writeConfig(t, "loglevel debug\n")
	p := startProgram(t, "r.conf")
	require.Equal(t, "+OK", p.do(`CONFIG SET masterauth "my secret"`))
	for _, role := range []struct{ master, setting, write string }{{address, address, "-READONLY"}, {"NO ONE", "", "+OK"}} {
		require.Equal(t, "+OK", p.do("REPLICAOF "+role.master))
		require.Equal(t, "+OK", p.do("CONFIG REWRITE"))
		assert.NotContains(t, p.stop(), "secret")

		p = startProgram(t, "r.conf")
		assert.Equal(t, role.setting, p.do("CONFIG GET replicaof"))
		assert.Contains(t, p.do("SET k v"), role.write)
		assert.Equal(t, "my secret", p.do("CONFIG GET masterauth"))
	}
}
