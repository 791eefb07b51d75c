package harness

import (
	"context"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// With returns the settings with others laid over them.
func (s Settings) With(others Settings) Settings {
	all := Settings{}
	maps.Copy(all, s)
	maps.Copy(all, others)
	return all
}

// A Process is a running program. It is killed when the test ends.
type Process struct {
	Server
	t      testing.TB
	cmd    *exec.Cmd
	log    processLog
	exited chan struct{}
}

// processLog tells of readiness, since whatever answers on the port may not be ours.
type processLog struct {
	mu      sync.Mutex
	text    strings.Builder
	isReady bool
	ready   chan struct{}
}

func (l *processLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text.Write(p)
	if !l.isReady && strings.Contains(strings.ToLower(l.text.String()), "ready to accept connections") {
		l.isReady = true
		close(l.ready)
	}
	return len(p), nil
}

// Start runs the program in a directory, on a free loopback port unless the
// settings name one, and returns once it has loaded its data.
func (p Program) Start(t testing.TB, dir string, settings Settings) *Process {
	t.Helper()
	process, ready := p.try(t, dir, settings)
	require.True(t, ready, "%s did not start:\n%s", p, process.Log())
	return process
}

// Refusal requires that the program will not start, and returns what it said.
func (p Program) Refusal(t testing.TB, dir string, settings Settings) string {
	t.Helper()
	process, ready := p.try(t, dir, settings)
	require.False(t, ready, "%s started:\n%s", p, process.Log())
	require.Equal(t, 1, process.Wait(), process.Log())
	return process.Log()
}

// StartLimited is Start under a limit on open files, which only a privileged process can raise.
func (p Program) StartLimited(t testing.TB, descriptors int, settings Settings) *Process {
	t.Helper()
	script := fmt.Sprintf(`ulimit -n %d && exec "$0" "$@"`, descriptors)
	process, ready := p.tryCommand(t, []string{"sh", "-c", script, p.Require(t)}, t.TempDir(), settings)
	require.True(t, ready, "%s did not start:\n%s", p, process.Log())
	return process
}

func (p Program) try(t testing.TB, dir string, settings Settings) (process *Process, ready bool) {
	t.Helper()
	return p.tryCommand(t, []string{p.Require(t)}, dir, settings)
}

func (p Program) tryCommand(t testing.TB, command []string, dir string, settings Settings) (process *Process, ready bool) {
	t.Helper()
	// Another process can take the port between our finding it and the server binding it.
	for range 3 {
		process = launch(t, command, Settings{"bind": "127.0.0.1", "port": FreePort(t), "dir": dir}.With(settings))
		select {
		case <-process.log.ready:
			return process, true
		case <-process.exited:
		case <-time.After(Patience):
			t.Fatalf("%s neither started nor stopped:\n%s", p, process.Log())
		}
		if !strings.Contains(process.Log(), "already in use") {
			break
		}
	}
	return process, false
}

func launch(t testing.TB, command []string, settings Settings) *Process {
	t.Helper()
	p := &Process{t: t, cmd: exec.Command(command[0], command[1:]...), exited: make(chan struct{}), log: processLog{ready: make(chan struct{})}}
	p.Server = Server{Network: "tcp", Address: net.JoinHostPort("127.0.0.1", settings["port"])}
	for name, value := range settings {
		p.cmd.Args = append(p.cmd.Args, "--"+name, value)
	}
	p.cmd.Env = append(os.Environ(), "LC_ALL=C") // SORT ALPHA follows the locale.
	p.cmd.Stdout, p.cmd.Stderr = &p.log, &p.log
	p.cmd.WaitDelay = time.Second // A forked child may hold the pipe open.
	require.NoError(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // Wait gives the code.
		close(p.exited)
	}()
	t.Cleanup(p.Kill)
	return p
}

// PID returns the id of the process.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Log returns all that the process has printed.
func (p *Process) Log() string {
	p.log.mu.Lock()
	defer p.log.mu.Unlock()
	return p.log.text.String()
}

// Signal sends a signal and does not wait.
func (p *Process) Signal(signal syscall.Signal) {
	p.t.Helper()
	require.NoError(p.t, p.cmd.Process.Signal(signal))
}

// Wait returns the exit code, or -1 if a signal ended the process.
func (p *Process) Wait() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.t.Fatalf("the server did not stop:\n%s", p.Log())
	}
	return p.cmd.ProcessState.ExitCode()
}

// Kill ends the process with SIGKILL, if it still runs, and waits for that.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill()
	<-p.exited
}

// Shutdown sends SHUTDOWN and requires a clean exit.
func (p *Process) Shutdown(options ...string) {
	p.t.Helper()
	c := p.Dial(p.t)
	c.Send(append([]string{"SHUTDOWN"}, options...)...)
	c.ExpectClosed()
	require.Zero(p.t, p.Wait(), p.Log())
}

// Run runs a tool to its end, and returns its exit code and all that it printed.
func Run(t testing.TB, path string, args ...string) (code int, output string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, args...)
	text, err := cmd.CombinedOutput()
	require.NotNil(t, cmd.ProcessState, "run %s: %v", path, err)
	return cmd.ProcessState.ExitCode(), string(text)
}

// WaitSaved returns once no snapshot or rewrite is running or scheduled.
func (c *Client) WaitSaved() {
	c.t.Helper()
	WaitFor(c.t, "snapshots and rewrites to end", func() bool {
		info := c.Must("INFO", "persistence").Text
		return !strings.Contains(info, "_in_progress:1") && !strings.Contains(info, "aof_rewrite_scheduled:1")
	})
}

// FreePort returns a port on loopback that nothing listened on a moment ago.
func FreePort(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	_, port, err := net.SplitHostPort(listener.Addr().String())
	require.NoError(t, err)
	return port
}
