package server

import (
	"bufio"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	// The setting must name a real directory, though the simulated disk never touches it.
	simDir      = "/tmp"
	simDump     = simDir + "/dump.rdb"
	simLogDir   = simDir + "/appendonlydir"
	simManifest = simLogDir + "/appendonly.aof.manifest"
	simLog      = simLogDir + "/appendonly.aof.1.incr.aof"
	// simPatience only ends a test that would hang.
	simPatience = 20 * time.Second
)

// A simServer is a server on a simulated disk, with a clock that only the test moves.
type simServer struct {
	*Server
	t       *testing.T
	disk    *simDisk
	elapsed atomic.Int64
}

func (s *simServer) options(settings ...string) Options {
	options := Options{Dir: simDir, disk: s.disk, Settings: map[string]string{"event-loops": "1", "bind": "127.0.0.1"},
		Now: func() time.Time { return time.Unix(1e9, s.elapsed.Load()) }}
	for i := 0; i < len(settings); i += 2 {
		options.Settings[settings[i]] = settings[i+1]
	}
	return options
}

func trySim(t *testing.T, disk *simDisk, settings ...string) (s *simServer, err error) {
	s = &simServer{t: t, disk: disk}
	s.Server, err = New(s.options(settings...))
	return s, err
}

func startSim(t *testing.T, disk *simDisk, settings ...string) *simServer {
	t.Helper()
	s, err := trySim(t, disk, settings...)
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func onBothTransports(t *testing.T, test func(*testing.T, *simServer)) {
	for _, name := range []string{"loop", "stream"} {
		t.Run(name, func(t *testing.T) {
			s := &simServer{t: t, disk: newSimDisk()}
			options := s.options("save", "")
			var err error
			if name == "stream" {
				options.Listener, err = net.Listen("tcp", "127.0.0.1:0")
				require.NoError(t, err)
			}
			s.Server, err = New(options)
			require.NoError(t, err)
			t.Cleanup(func() { _ = s.Close() })
			test(t, s)
		})
	}
}

func waitFor(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(200 * time.Microsecond) {
		require.Less(t, time.Since(start), simPatience, "waiting for %s", what)
	}
}

// tick moves the clock and has the schedule look at it.
func (s *simServer) tick(c *simClient, by time.Duration) {
	s.elapsed.Add(int64(by))
	c.do("PING")
	c.do("PING")
}

// await waits, with the clock running, until INFO has all these lines.
func (s *simServer) await(lines ...string) {
	s.t.Helper()
	c := s.dial()
	defer c.close()
	waitFor(s.t, strings.Join(lines, ", "), func() bool {
		s.elapsed.Add(int64(100 * time.Millisecond))
		return c.shows(lines...)
	})
}

// hold makes steps wait until release is called. reached is closed by the first.
func (s *simServer) hold(op, suffix string) (reached chan struct{}, release func()) {
	reached, gate := make(chan struct{}), make(chan struct{})
	reach, release := sync.OnceFunc(func() { close(reached) }), sync.OnceFunc(func() { close(gate) })
	s.disk.setHook(func(o, path string) error {
		if o == op && strings.HasSuffix(path, suffix) {
			reach()
			<-gate
		}
		return nil
	})
	s.t.Cleanup(release)
	return reached, release
}

// failSteps makes steps fail until the hook is set again.
func (s *simServer) failSteps(op, suffix string, err error) {
	s.disk.setHook(func(o, path string) error {
		if o == op && strings.HasSuffix(path, suffix) {
			return err
		}
		return nil
	})
}

// afterPowerCut returns what a command answers if the power is cut now.
func (s *simServer) afterPowerCut(command string) string {
	s.t.Helper()
	return startSim(s.t, s.disk.cutPower(0)).dial().do(command)
}

type simClient struct {
	conn net.Conn
	in   *bufio.Reader
}

const hungUp = "(hung up)"

func dialSim(t *testing.T, addr net.Addr) *simClient {
	conn, err := net.Dial("tcp", addr.String())
	if err != nil {
		conn, _ = net.Pipe()
		_ = conn.Close()
	}
	c := &simClient{conn, bufio.NewReader(conn)}
	t.Cleanup(c.close)
	return c
}

func (s *simServer) dial() *simClient { return dialSim(s.t, s.Addr()) }

func (c *simClient) close() { _ = c.conn.Close() }

// send leaves any error for read to find.
func (c *simClient) send(commands string) *simClient {
	_, _ = io.WriteString(c.conn, commands+"\r\n")
	return c
}

// read returns a reply as text, with the items of an array between spaces.
func (c *simClient) read() string {
	_ = c.conn.SetReadDeadline(time.Now().Add(simPatience))
	line, err := c.in.ReadString('\n')
	if os.IsTimeout(err) {
		panic("no reply")
	} else if err != nil {
		return hungUp
	}
	text := strings.TrimSpace(line[1:])
	n, _ := strconv.Atoi(text)
	switch {
	case line[0] == '*':
		items := make([]string, max(n, 0))
		for i := range items {
			items[i] = c.read()
		}
		return strings.Join(items, " ")
	case line[0] != '$':
		return text
	case n < 0:
		return ""
	}
	bulk := make([]byte, n+2)
	if _, err := io.ReadFull(c.in, bulk); err != nil {
		return hungUp
	}
	return string(bulk[:n])
}

// do sends a command a line, and returns the last reply.
func (c *simClient) do(commands string) (reply string) {
	c.send(commands)
	for range strings.Lines(commands) {
		reply = c.read()
	}
	return reply
}

// silent reports whether nothing has come. A slow machine can only make it true.
func (c *simClient) silent() bool {
	_ = c.conn.SetReadDeadline(time.Now().Add(5 * time.Millisecond))
	_, err := c.in.Peek(1)
	return os.IsTimeout(err)
}

func (c *simClient) shows(lines ...string) bool {
	info := c.do("INFO")
	for _, line := range lines {
		if !strings.Contains(info, "\n"+line+"\r") {
			return false
		}
	}
	return true
}
