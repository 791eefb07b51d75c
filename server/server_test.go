package server_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/redpoll/redpoll/server"
)

func Example() {
	srv, err := server.New(server.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = srv.Close() }()

	client := redis.NewClient(&redis.Options{Addr: srv.Addr().String()})
	defer func() { _ = client.Close() }()
	client.LPush(context.Background(), "jobs", "resize", "upload")
	fmt.Println(client.RPop(context.Background(), "jobs").Val())
	// Output: resize
}

func start(t *testing.T, options server.Options) *server.Server {
	t.Helper()
	srv, err := server.New(options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, srv.Close()) })
	return srv
}

// ask sends inline commands on a new connection, and returns it with the first line of the answer.
func ask(t *testing.T, addr net.Addr, commands string) (net.Conn, string) {
	t.Helper()
	conn, err := net.Dial(addr.Network(), addr.String())
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	_, err = io.WriteString(conn, commands+"\r\n")
	require.NoError(t, err)
	line, _ := bufio.NewReader(conn).ReadString('\n')
	return conn, strings.TrimSpace(line)
}

func answer(t *testing.T, addr net.Addr, commands string) string {
	t.Helper()
	_, line := ask(t, addr, commands)
	return line
}

func TestServersShareNothing(t *testing.T) {
	a, b := start(t, server.Options{}), start(t, server.Options{Settings: map[string]string{"databases": "2"}})
	assert.Equal(t, ":1", answer(t, a.Addr(), "INCR n"))
	assert.Equal(t, ":1", answer(t, b.Addr(), "INCR n"))
	assert.Equal(t, "+OK", answer(t, a.Addr(), "SELECT 2"))
	assert.Equal(t, "-ERR DB index is out of range", answer(t, b.Addr(), "SELECT 2"))
	require.NoError(t, a.Close())
	assert.Equal(t, ":2", answer(t, b.Addr(), "INCR n"))
}

func TestCloseLeavesNothing(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	socket := filepath.Join(t.TempDir(), "s")
	cycle := func(t *testing.T) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		srv := start(t, server.Options{Listener: listener, Settings: map[string]string{"unixsocket": socket, "event-loops": "2"}})
		for _, addr := range []net.Addr{srv.Addr(), &net.UnixAddr{Net: "unix", Name: socket}} {
			assert.Equal(t, ":20000001", answer(t, addr, "SETRANGE big 20000000 x"))
			assert.Equal(t, "$20000001", answer(t, addr, "GET big"), "a client that does not read")
			assert.Equal(t, "+PONG", answer(t, addr, "PING\r\nBLPOP jobs 0"))
			assert.Equal(t, "*3", answer(t, addr, "SUBSCRIBE news"))
		}
		require.NoError(t, srv.Close())
		assert.NoFileExists(t, socket)
	}
	t.Run("warm up", cycle)
	if runtime.GOOS != "linux" {
		return
	}
	descriptors, mapped := openDescriptors(t), mappedOutsideGo(t)
	for range 8 {
		t.Run("again", cycle)
	}
	assert.Equal(t, descriptors, openDescriptors(t))
	// One leak a cycle would be 160 MB at least. The race detector maps memory of its own.
	if !underRace {
		assert.Less(t, mappedOutsideGo(t)-mapped, 80_000_000)
	}
}

func openDescriptors(t *testing.T) int {
	entries, err := os.ReadDir("/proc/self/fd")
	require.NoError(t, err)
	return len(entries)
}

// mappedOutsideGo returns the bytes of address space that the Go runtime does not account for.
func mappedOutsideGo(t *testing.T) int {
	status, err := os.ReadFile("/proc/self/status")
	require.NoError(t, err)
	_, after, _ := strings.Cut(string(status), "VmData:")
	kilobytes, err := strconv.Atoi(strings.Fields(after)[0])
	require.NoError(t, err)
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return kilobytes<<10 - int(stats.Sys)
}

func TestShutdownCommand(t *testing.T) {
	srv := start(t, server.Options{})
	assert.Empty(t, answer(t, srv.Addr(), "SHUTDOWN"))
	<-srv.Done()
	_, err := net.Dial("tcp", srv.Addr().String())
	assert.Error(t, err)
}

func TestNewRefuses(t *testing.T) {
	taken := start(t, server.Options{}).Addr().(*net.TCPAddr).Port
	for cause, options := range map[string]server.Options{
		"address already in use": {Port: taken},
		"unknown setting":        {Settings: map[string]string{"colour": "red"}},
		"not supported":          {Settings: map[string]string{"cluster-enabled": "yes"}},
		"nothing to listen on":   {Settings: map[string]string{"port": "0"}},
	} {
		_, err := server.New(options)
		assert.ErrorContains(t, err, cause)
	}
}

func TestUnixSocketIsNotTakenFromALiveServer(t *testing.T) {
	options := server.Options{Settings: map[string]string{"port": "0", "unixsocket": filepath.Join(t.TempDir(), "s")}}
	stale, err := net.Listen("unix", options.Settings["unixsocket"])
	require.NoError(t, err)
	stale.(*net.UnixListener).SetUnlinkOnClose(false)
	require.NoError(t, stale.Close())

	srv := start(t, options)
	_, err = server.New(options)
	assert.ErrorContains(t, err, "address already in use")
	assert.Equal(t, "+PONG", answer(t, srv.Addr(), "PING"))
}

// remoteListener makes local connections seem to come from another machine.
type remoteListener struct{ net.Listener }

type remoteConn struct{ net.Conn }

func (l remoteListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return remoteConn{conn}, err
}

func (remoteConn) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1), Port: 1} }

func TestProtectedMode(t *testing.T) {
	for want, settings := range map[string]map[string]string{
		"-DENIED": nil,
		"-NOAUTH": {"requirepass": "secret"},
		"+PONG":   {"protected-mode": "no"},
	} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		srv := start(t, server.Options{Listener: remoteListener{listener}, Settings: settings})
		assert.Equal(t, want, strings.Fields(answer(t, srv.Addr(), "PING"))[0])
	}
}
