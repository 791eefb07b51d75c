package tests

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

// A member is a server that takes part in replication, and a connection to it.
type member struct {
	*harness.Client
	t        *testing.T
	server   harness.Server
	process  *harness.Process // nil if it is embedded
	program  harness.Program
	dir      string
	settings harness.Settings
}

func startMember(t *testing.T, program harness.Program, settings harness.Settings) *member {
	t.Helper()
	m := &member{t: t, program: program, dir: t.TempDir()}
	m.settings = harness.Settings{"save": "", "appendfsync": "no", "repl-diskless-sync-delay": "0"}.With(settings)
	m.start(nil)
	return m
}

// embedMember runs Redpoll in this process, where the race detector sees it.
func embedMember(t *testing.T, config harness.Config) *member {
	t.Helper()
	config.Dir, config.Settings = t.TempDir(), harness.Settings{"save": "", "appendfsync": "no"}.With(config.Settings)
	server := harness.StartRedpoll(t, config)
	return &member{Client: server.Dial(t), t: t, server: server, program: harness.Redpoll, dir: config.Dir}
}

func anyMember(t *testing.T, program harness.Program, settings harness.Settings) *member {
	t.Helper()
	if program == harness.Redpoll {
		return embedMember(t, harness.Config{Settings: settings})
	}
	return startMember(t, program, settings)
}

// start runs the program on the member's files, and after the first time on the same port.
func (m *member) start(settings harness.Settings) {
	m.t.Helper()
	m.settings = m.settings.With(settings)
	m.process = m.program.Start(m.t, m.dir, m.settings)
	m.server, m.Client = m.process.Server, m.process.Dial(m.t)
	_, m.settings["port"], _ = net.SplitHostPort(m.server.Address)
}

func replicaSetting(address string) harness.Settings {
	return harness.Settings{"replicaof": strings.Replace(address, ":", " ", 1)}
}

func (m *member) pointAt(address string) {
	m.t.Helper()
	host, port, _ := net.SplitHostPort(address)
	m.Must("REPLICAOF", host, port)
}

func (m *member) follow(master *member) {
	m.t.Helper()
	m.pointAt(master.server.Address)
	m.awaitInfo("master_link_status:up")
}

func (m *member) awaitInfo(text string) {
	m.t.Helper()
	m.await(text, func() bool { return strings.Contains(m.Must("INFO").Text, text) })
}

// await is WaitFor that shows the state of replication when it gives up.
func (m *member) await(what string, done func() bool) {
	m.t.Helper()
	for deadline := time.Now().Add(harness.Patience / 2); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			m.t.Fatalf("gave up waiting for %s on %s:\n%s%s", what, m.program, m.Must("INFO", "replication").Text, m.Must("CLIENT", "LIST").Text)
		}
	}
}

var streamMarkers atomic.Int64

// reach returns once the replicas have all that was written so far.
func (m *member) reach(replicas ...*member) {
	m.t.Helper()
	marker := strconv.FormatInt(streamMarkers.Add(1), 10)
	m.Must("SET", "stream-marker", marker)
	for _, r := range replicas {
		r.await("the master's last write", func() bool { return r.Do("GET", "stream-marker").Text == marker })
	}
}

func (m *member) requireCopies(replicas ...*member) {
	m.t.Helper()
	m.reach(replicas...)
	want := m.server.Dump(m.t)
	for i, r := range replicas {
		requireData(m.t, want, r.server, fmt.Sprintf("replica %d (%s) of %s", i, r.program, m.program))
	}
}

func (m *member) requireSyncs(full, partial int) {
	m.t.Helper()
	require.Equal(m.t, fmt.Sprintf("%d full, %d partial", full, partial),
		fmt.Sprintf("%s full, %s partial", m.Info("sync_full"), m.Info("sync_partial_ok")))
}

// eachMix runs test with Redpoll on one side or both.
func eachMix(t *testing.T, test func(t *testing.T, master, replica harness.Program)) {
	mixes := [][2]harness.Program{{harness.Redpoll, harness.Redpoll}}
	for _, peer := range harness.Peers {
		mixes = append(mixes, [2]harness.Program{harness.Redpoll, peer}, [2]harness.Program{peer, harness.Redpoll})
	}
	for _, mix := range mixes {
		t.Run(fmt.Sprintf("%s to %s", mix[0], mix[1]), func(t *testing.T) {
			t.Parallel()
			test(t, mix[0], mix[1])
		})
	}
}

// valkeyDiffers reports whether Valkey would run c otherwise than Redis: it reads no
// scores in hexadecimal, finds members at a negative offset, takes any word for HGETDEL's FIELDS,
// and lets a field last beyond the year 4199.
func valkeyDiffers(c command) bool {
	limit := slices.IndexFunc(c, func(arg string) bool { return strings.EqualFold(arg, "LIMIT") })
	return c.is("ZRANGESTORE") && strings.HasPrefix(c.arg(limit+1), "-") ||
		slices.ContainsFunc(c, func(arg string) bool { return strings.Contains(arg, "0x") }) ||
		c.is("HGETDEL") && !strings.EqualFold(c.arg(2), "FIELDS") ||
		c.timesFields() && slices.ContainsFunc(c, func(arg string) bool {
			const latestSeconds = 1 << 46 / 1000
			n, err := strconv.ParseInt(arg, 10, 64)
			return err == nil && n > latestSeconds
		})
}

// unfitFor returns a test for the commands after which a replica would not equal its master.
func unfitFor(master, replica harness.Program) func(command) bool {
	involves := func(p harness.Program) bool { return master == p || replica == p }
	return func(c command) bool {
		return strings.HasSuffix(c.name(), "SUBSCRIBE") ||
			master != harness.Redpoll && c.onStreams() || // TestStreamsReplicate allows for what their logs leave out.
			master != replica && c.storesDistances() ||
			involves(harness.Valkey) && (valkeyDiffers(c) || c.needsRedis8()) ||
			involves(harness.OldRedis) && (c.timesFields() || c.needsRedis8())
	}
}

// sendRandom ignores the replies, which are the differential test's business.
func sendRandom(c *harness.Client, g *generator, steps int, first ...command) {
	const stepsAtOnce = 50
	for batch := first; steps > 0; batch, steps = nil, steps-stepsAtOnce {
		for range stepsAtOnce {
			batch = append(batch, g.next()...)
		}
		const marker = "end of batch"
		c.Write([]byte(encodeAll(append(batch, command{"ECHO", marker})...)))
		for c.Read().Text != marker {
			continue
		}
	}
}

// TestReplicasFollowRandomCommands attaches a replica to a master that holds data, and later a second to the first.
func TestReplicasFollowRandomCommands(t *testing.T) {
	t.Parallel()
	eachMix(t, func(t *testing.T, from, to harness.Program) {
		const rounds = 4
		settings := harness.Settings{"proto-max-bulk-len": "1mb"}
		master, replica := anyMember(t, from, settings), anyMember(t, to, settings)
		last := embedMember(t, harness.Config{Transport: harness.Goroutines, Settings: settings})
		g, c := newGenerator(*firstSeed, func(string) bool { return true }), master.server.Dial(t)
		g.excluded = unfitFor(from, to)
		var attached []*member
		for round := range rounds {
			switch sendRandom(c, g, *stepCount/2/rounds); round {
			case 0:
				replica.follow(master)
				attached = append(attached, replica)
			case 1:
				last.follow(replica)
				attached = append(attached, last)
			}
			master.requireCopies(attached...)
		}
		master.requireSyncs(1, 0)
		replica.requireSyncs(1, 0)
	})
}

func TestReplicaServesReadersAndSubscribers(t *testing.T) {
	t.Parallel()
	master, replica, last := embedMember(t, harness.Config{}), embedMember(t, harness.Config{}), embedMember(t, harness.Config{})
	replica.follow(master)
	last.follow(replica)
	replica.Expect("(error) READONLY You can't write against a read only replica.", "SET", "k", "v")
	subscriber := last.server.Dial(t)
	subscriber.Must("SUBSCRIBE", "news")
	master.Must("PUBLISH", "news", "hello")
	subscriber.ExpectNext(`["message", "news", "hello"]`)

	// A write to a replica stays there.
	replica.Must("CONFIG", "SET", "replica-read-only", "no")
	replica.Expect("OK", "SET", "local", "v")
	master.reach(last)
	last.Expect("(nil)", "GET", "local")
}

func TestReplicaHidesExpiredKeysUntilTheMasterDeletesThem(t *testing.T) {
	t.Parallel()
	masterClock, replicaClock := harness.NewClock(), harness.NewClock()
	master, replica := embedMember(t, harness.Config{Clock: masterClock}), embedMember(t, harness.Config{Clock: replicaClock})
	replica.follow(master)
	master.Must("SET", "kept", "1", "EX", "5")
	master.Must("SET", "lost", "1", "EX", "5")
	master.reach(replica)
	replicaClock.Advance(10 * time.Second)
	replica.Expect("[(nil), (nil)]", "MGET", "kept", "lost")
	replica.Expect(`["stream-marker"]`, "KEYS", "*")
	replica.Expect("(integer) 3", "DBSIZE")

	master.Must("INCR", "kept")
	master.Must("PERSIST", "kept")
	masterClock.Advance(10 * time.Second)
	master.Expect("(nil)", "GET", "lost")
	master.reach(replica)
	replica.Expect(`"2"`, "GET", "kept")
	replica.Expect("(integer) 2", "DBSIZE")
}

func TestReplicaAuthenticates(t *testing.T) {
	t.Parallel()
	master := embedMember(t, harness.Config{Settings: harness.Settings{"requirepass": "right"}})
	master.Must("AUTH", "right")
	replica := embedMember(t, harness.Config{})
	replica.pointAt(master.server.Address)
	replica.awaitInfo("NOAUTH")
	replica.Must("CONFIG", "SET", "masterauth", "wrong")
	replica.awaitInfo("WRONGPASS")
	replica.Must("CONFIG", "SET", "masterauth", "right")
	master.reach(replica)
}

func TestReplicaDoesNotRepeatItsPassword(t *testing.T) {
	t.Parallel()
	master := startMember(t, harness.Redis, harness.Settings{"rename-command AUTH": "LOGIN"})
	replica := embedMember(t, harness.Config{Settings: harness.Settings{"masterauth": "hunter2"}})
	replica.pointAt(master.server.Address)
	replica.awaitInfo("unknown command")
	require.NotContains(t, replica.Must("INFO").Text, "hunter2")
}

func TestRedisCLICopiesTheDataAndTheStream(t *testing.T) {
	t.Parallel()
	cli := strings.TrimSuffix(harness.RequireRedis(t), "server") + "cli"
	master, dir := embedMember(t, harness.Config{}), t.TempDir()
	fillSample(master.Client, "a")
	host, port, _ := net.SplitHostPort(master.server.Address)
	code, output := harness.Run(t, cli, "-h", host, "-p", port, "--rdb", filepath.Join(dir, dumpName))
	require.Zero(t, code, output)
	requireLoads(t, harness.Redis, dir, withoutLog, master.server.Dump(t))
	master.awaitInfo("connected_slaves:0")

	master.Must("FUNCTION", "LOAD", sampleLibrary("1"))
	code, output = harness.Run(t, cli, "-h", host, "-p", port, "--functions-rdb", filepath.Join(dir, dumpName))
	require.Zero(t, code, output)
	functions := harness.Redis.Start(t, dir, withoutLog).Dial(t)
	functions.Expect("(integer) 1", "FCALL", "sample", "0")
	functions.Expect("(integer) 0", "DBSIZE")
	master.awaitInfo("connected_slaves:0")

	tap := exec.CommandContext(t.Context(), cli, "-h", host, "-p", port, "--replica")
	printed, err := os.Create(filepath.Join(dir, "printed"))
	require.NoError(t, err)
	tap.Stdout = printed
	require.NoError(t, tap.Start())
	require.NoError(t, printed.Close())
	master.awaitInfo("state=online")
	master.Must("SET", "tapped", "v")
	// Its output is buffered until it ends.
	master.Must("SET", "filler", strings.Repeat("x", 64<<10))
	master.await("the write to be printed", func() bool { return strings.Contains(readFile(t, printed.Name()), `"SET","tapped","v"`) })
	master.Must("CLIENT", "KILL", "TYPE", "replica")
	require.Error(t, tap.Wait())
}

func TestWhatCannotBeAppliedStopsTheLink(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		commands []command
		cause    string
	}{
		"array":          {[]command{{"ARSET", "events", "0", "v"}}, "events"},
		"in transaction": {[]command{{"MULTI"}, {"SET", "after", "v"}, {"ARSET", "events", "0", "v"}, {"EXEC"}}, "events"},
		"database":       {[]command{{"SELECT", "20"}, {"SET", "after", "v"}, {"SELECT", "0"}}, "DB index"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			master, replica := startMember(t, harness.Redis, harness.Settings{"databases": "32"}), embedMember(t, harness.Config{})
			replica.follow(master)
			master.reach(replica)
			want := replica.server.Dump(t)
			for _, cmd := range test.commands {
				master.Must(cmd...)
			}
			master.Must("SET", "after", "v")
			replica.awaitInfo("master_link_error")
			require.Contains(t, replica.Info("master_link_error"), test.cause)
			requireData(t, want, replica.server, "after the command")

			// Nor is it passed over in a snapshot.
			other := embedMember(t, harness.Config{})
			other.Must("SET", "own", "v")
			other.pointAt(master.server.Address)
			other.awaitInfo("cannot use the master's snapshot")
			other.Expect(`["own"]`, "KEYS", "*")
			requireData(t, want, replica.server, "after trying again")
		})
	}
}

func TestCommandThatFailsOnlyOnTheReplicaIsNotSkipped(t *testing.T) {
	t.Parallel()
	master, replica := startMember(t, harness.OldRedis, nil), embedMember(t, harness.Config{})
	replica.follow(master)
	master.reach(replica)
	// The offset wraps round to 0 there, and is refused here.
	master.Must("BITFIELD", "bits", "SET", "u60", "#-9223372036854775808", "1")
	master.requireCopies(replica)
	master.requireSyncs(2, 0)
}
