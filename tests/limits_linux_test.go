package tests

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

func TestClientsLeaveDescriptorsForTheData(t *testing.T) {
	const descriptors, room = 64, 30
	p := harness.Redpoll.StartLimited(t, descriptors, harness.Settings{"appendonly": "yes", "event-loops": "1"})
	admin := p.Dial(t)
	if admin.Must("CONFIG", "GET", "maxclients").Texts()[1] == "10000" {
		t.Skip("the server is privileged, and has raised its limit")
	}
	admin.Expect(`["maxclients", "30"]`, "CONFIG", "GET", "maxclients")
	assert.Contains(t, admin.Do("CONFIG", "SET", "maxclients", "31").Text, "try with 30")
	var clients []*harness.Client
	for range 3 * descriptors {
		clients = append(clients, p.Dial(t))
	}
	for _, c := range clients[room-1:] {
		c.ExpectNext("(error) ERR max number of clients reached")
	}
	clients[room-2].Must("SET", "k", "v")
	admin.Must("SAVE")
	admin.Must("BGREWRITEAOF")
	admin.WaitSaved()
	assert.Equal(t, "ok", admin.Info("aof_last_bgrewrite_status"))
}

func TestAcceptingResumesWhenDescriptorsReturn(t *testing.T) {
	authority := harness.NewAuthority(t)
	settings := authority.TLSSettings(t)
	p := harness.Redpoll.Start(t, t.TempDir(), settings)
	admin := p.Dial(t)
	require.True(t, admin.Served())
	var limit unix.Rlimit
	require.NoError(t, unix.Prlimit(p.PID(), unix.RLIMIT_NOFILE, nil, &limit))
	require.NoError(t, unix.Prlimit(p.PID(), unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 3, Max: limit.Max}, nil))

	plain, secure := p.Dial(t), settings.OverTLS(authority.Issue(t, "client")).Dial(t)
	harness.WaitFor(t, "both listeners to fail", func() bool { return strings.Count(p.Log(), "cannot accept") == 2 })
	assert.True(t, admin.Served())
	require.NoError(t, unix.Prlimit(p.PID(), unix.RLIMIT_NOFILE, &limit, nil))
	assert.True(t, plain.Served())
	assert.True(t, secure.Served())
}

func residentBytes(t *testing.T, p *harness.Process) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID()))
	require.NoError(t, err)
	_, after, _ := strings.Cut(string(status), "RssAnon:")
	kilobytes, err := strconv.Atoi(strings.Fields(after)[0])
	require.NoError(t, err)
	return kilobytes << 10
}

func TestIdleConnectionsAreSmall(t *testing.T) {
	const connections, bytesEach = 3000, (30 << 20) / 10_000
	p := harness.Redpoll.Start(t, t.TempDir(), nil)
	admin := p.Dial(t)
	if admin.Must("CONFIG", "GET", "maxclients").Texts()[1] != "10000" {
		t.Skip("the limit on open files is too low")
	}
	before := residentBytes(t, p)
	for range connections {
		require.True(t, p.Dial(t).Served())
	}
	grown := residentBytes(t, p) - before
	t.Logf("%d connections took %d KiB", connections, grown>>10)
	assert.Less(t, grown, connections*bytesEach)
}

func TestKeepAliveReachesTheSocket(t *testing.T) {
	eachWayIn(t, nil, func(t *testing.T, s harness.Server, _ *harness.Clock) {
		admin := s.Dial(t)
		for _, seconds := range []int{77, 0} {
			admin.Must("CONFIG", "SET", "tcp-keepalive", strconv.Itoa(seconds))
			c := s.Dial(t)
			require.True(t, c.Served())
			fd := acceptedSocket(t, s, c)
			on, onErr := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_KEEPALIVE)
			idle, idleErr := unix.GetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_KEEPIDLE)
			require.NoError(t, errors.Join(onErr, idleErr))
			assert.Equal(t, seconds, on*idle)
		}
	})
}

// acceptedSocket finds an embedded server's end of a connection.
func acceptedSocket(t *testing.T, s harness.Server, c *harness.Client) int {
	isAt := func(address string, name func(int) (unix.Sockaddr, error), fd int) bool {
		found, _ := name(fd)
		ip, ok := found.(*unix.SockaddrInet4)
		return ok && strings.HasSuffix(address, ":"+strconv.Itoa(ip.Port))
	}
	entries, err := os.ReadDir("/proc/self/fd")
	require.NoError(t, err)
	for _, entry := range entries {
		if fd, _ := strconv.Atoi(entry.Name()); isAt(s.Address, unix.Getsockname, fd) && isAt(c.LocalAddress(), unix.Getpeername, fd) {
			return fd
		}
	}
	t.Fatal("the server has no socket for the client")
	return -1
}
