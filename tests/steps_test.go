package tests

import (
	"net"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

// A proxiedPair is a master and a replica that reaches it through a proxy.
type proxiedPair struct {
	masterServer                       harness.Server
	master, replica                    *harness.Client
	proxy                              *harness.Proxy
	masterPort, proxyPort, replicaPort string
}

func startProxiedPair(t *testing.T, program harness.Program, settings harness.Settings) proxiedPair {
	t.Helper()
	portOf := func(address string) string {
		_, port, err := net.SplitHostPort(address)
		require.NoError(t, err)
		return port
	}
	settings = harness.Settings{"appendonly": "no", "repl-diskless-sync-delay": "0", "repl-ping-replica-period": "3600"}.With(settings)
	master, replica := program.Start(t, t.TempDir(), settings), program.Start(t, t.TempDir(), settings)
	p := proxiedPair{masterServer: master.Server, master: master.Dial(t), replica: replica.Dial(t), proxy: harness.NewProxy(t, master.Address)}
	p.masterPort, p.proxyPort, p.replicaPort = portOf(master.Address), portOf(p.proxy.Addr()), portOf(replica.Address)
	p.replica.Must("REPLICAOF", "127.0.0.1", p.proxyPort)
	awaitField(t, p.replica, "master_link_status", "up")
	p.master.Must("SET", "k", "0")
	p.master.Expect("(integer) 1", "WAIT", "1", "0")
	return p
}

func awaitField(t *testing.T, c *harness.Client, field, want string) {
	t.Helper()
	harness.WaitFor(t, field+" to be "+want, func() bool { return c.Info(field) == want })
}

// eachPair holds Redpoll and Redis to the same expectations.
func eachPair(t *testing.T, settings harness.Settings, test func(*testing.T, proxiedPair)) {
	t.Parallel()
	for _, program := range []harness.Program{harness.Redpoll, harness.Redis} {
		t.Run(string(program), func(t *testing.T) {
			t.Parallel()
			test(t, startProxiedPair(t, program, settings))
		})
	}
}

func TestAClientReadsItsWritesOnAReplicaInStep(t *testing.T) {
	t.Parallel()
	p := startProxiedPair(t, harness.Redpoll, harness.Settings{"replica-step-timeout": "30000"})
	awaitField(t, p.master, "replicas_in_step", "1")
	for range 500 {
		require.Equal(t, p.master.Must("INCR", "k").Text, p.replica.Must("GET", "k").Text)
	}
}

func TestAStalledReplicaFallsOutOfStepAndRejoins(t *testing.T) {
	t.Parallel()
	const timeout = 500 * time.Millisecond
	p := startProxiedPair(t, harness.Redpoll, harness.Settings{"replica-step-timeout": strconv.FormatInt(timeout.Milliseconds(), 10)})
	awaitField(t, p.master, "replicas_in_step", "1")
	require.Contains(t, p.master.Info("slave0"), "in_step=1")

	p.proxy.Stall()
	start := time.Now()
	p.master.Expect("OK", "SET", "k", "alone")
	require.Greater(t, time.Since(start), timeout*9/10, "the reply waits for the replica")
	require.Equal(t, "0", p.master.Info("replicas_in_step"))
	require.Contains(t, p.master.Info("slave0"), "in_step=0")
	p.replica.Expect(`"0"`, "GET", "k")

	p.proxy.Resume()
	awaitField(t, p.master, "replicas_in_step", "1")
	p.replica.Expect(`"alone"`, "GET", "k")
	require.Equal(t, "1", p.master.Info("sync_full"))
}

func TestSomeReplicasAreNeverInStep(t *testing.T) {
	t.Parallel()
	for _, setting := range []string{"replica-priority", "replica-step-timeout"} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			p := startProxiedPair(t, harness.Redpoll, harness.Settings{"replica-step-timeout": "3600000"}.With(harness.Settings{setting: "0"}))
			p.proxy.Stall()
			p.master.Expect("OK", "SET", "k", "alone")
			require.Equal(t, "0", p.master.Info("replicas_in_step"))
		})
	}
}

// holdWrite sends a write, and returns its client once the write has run.
func (p proxiedPair) holdWrite(t *testing.T) *harness.Client {
	t.Helper()
	writer, before := p.masterServer.Dial(t), p.master.Info("rdb_changes_since_last_save")
	writer.Send("SET", "k", "held")
	harness.WaitFor(t, "the write to run", func() bool { return p.master.Info("rdb_changes_since_last_save") != before })
	return writer
}

func TestSyncReplicasHoldsAReplyWithoutItsReplica(t *testing.T) {
	t.Parallel()
	start := func(t *testing.T) (proxiedPair, *harness.Client) {
		t.Parallel()
		p := startProxiedPair(t, harness.Redpoll, harness.Settings{"sync-replicas": "1"})
		p.proxy.Stall()
		writer := p.holdWrite(t)
		p.proxy.Cut()
		awaitField(t, p.master, "connected_slaves", "0")
		return p, writer
	}
	t.Run("until it returns", func(t *testing.T) {
		p, writer := start(t)
		p.proxy.Resume()
		writer.ExpectNext("OK")
		p.replica.Expect(`"held"`, "GET", "k")
	})
	t.Run("until it is turned off", func(t *testing.T) {
		p, writer := start(t)
		p.master.Must("CONFIG", "SET", "sync-replicas", "0")
		writer.ExpectNext("OK")
	})
	t.Run("for good if the master steps down", func(t *testing.T) {
		p, writer := start(t)
		p.master.Must("REPLICAOF", "127.0.0.1", p.replicaPort)
		writer.ExpectClosed()
	})
}

// outOfStep makes Redpoll's replication asynchronous, as Redis's is.
var outOfStep = harness.Settings{"replica-priority": "0"}

func TestWaitCountsReplicas(t *testing.T) {
	eachPair(t, outOfStep, func(t *testing.T, p proxiedPair) {
		p.master.Expect("(integer) 1", "WAIT", "2", "20")
		p.master.Expect("(error) ERR timeout is negative", "WAIT", "1", "-1")
		require.Contains(t, p.replica.Do("WAIT", "0", "0").Text, "ERR WAIT cannot be used with replica instances.")

		p.proxy.Stall()
		writer := p.masterServer.Dial(t)
		writer.Must("SET", "k", "1")
		writer.Expect("(integer) 0", "WAIT", "1", "20")
		writer.Must("MULTI")
		writer.Must("WAIT", "1", "0")
		writer.Expect("[(integer) 0]", "EXEC")
		writer.Send("WAIT", "1", "0")
		p.master.WaitBlocked(1)
		p.proxy.Resume()
		writer.ExpectNext("(integer) 1")
		p.replica.Expect(`"1"`, "GET", "k")

		writer.Send("WAIT", "2", "0")
		p.master.WaitBlocked(1)
		p.master.Must("REPLICAOF", "127.0.0.1", p.replicaPort)
		writer.ExpectNext("(error) UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)")
	})
}

func TestWaitAOFCountsReplicasThatLog(t *testing.T) {
	eachPair(t, outOfStep, func(t *testing.T, p proxiedPair) {
		p.master.Expect("[(integer) 0, (integer) 0]", "WAITAOF", "0", "1", "20")
		require.Contains(t, p.replica.Do("WAITAOF", "0", "0", "0").Text, "ERR WAITAOF cannot be used with replica instances.")
		p.replica.Must("CONFIG", "SET", "appendonly", "yes")
		p.replica.WaitSaved()
		p.master.Must("SET", "k", "1")
		p.master.Expect("[(integer) 0, (integer) 1]", "WAITAOF", "0", "1", "0")

		p.master.Must("CONFIG", "SET", "appendonly", "yes", "appendfsync", "always")
		p.master.WaitSaved()
		p.proxy.Stall()
		p.master.Must("SET", "k", "2")
		p.master.Expect("[(integer) 1, (integer) 0]", "WAITAOF", "1", "0", "0")
		p.master.Send("WAITAOF", "1", "1", "0")
		p.proxy.Resume()
		p.master.ExpectNext("[(integer) 1, (integer) 1]")
	})
}

func TestMinReplicasToWriteRefusesWrites(t *testing.T) {
	eachPair(t, outOfStep, func(t *testing.T, p proxiedPair) {
		const refused = "(error) NOREPLICAS Not enough good replicas to write."
		p.master.Must("CONFIG", "SET", "min-replicas-to-write", "2")
		p.master.Expect(refused, "SET", "k", "1")
		p.master.Expect(`"0"`, "GET", "k")
		p.master.Must("CONFIG", "SET", "min-replicas-to-write", "1")
		p.master.Expect("OK", "SET", "k", "1")

		p.master.Must("CONFIG", "SET", "min-replicas-max-lag", "1")
		p.proxy.Stall()
		awaitField(t, p.master, "min_slaves_good_slaves", "0")
		harness.WaitFor(t, "writes to be refused", func() bool { return p.master.Do("SET", "k", "2").String() == refused })
		p.proxy.Resume()
		harness.WaitFor(t, "writes to be taken", func() bool { return p.master.Do("SET", "k", "3").String() == "OK" })
	})
}

func TestClientPauseHoldsTheStreamStill(t *testing.T) {
	eachPair(t, nil, func(t *testing.T, p proxiedPair) {
		writer, publisher := p.masterServer.Dial(t), p.masterServer.Dial(t)
		p.master.Must("MULTI")
		p.master.Must("SET", "brief", "1", "PX", "20")
		p.master.Must("CLIENT", "PAUSE", "3600000", "WRITE")
		p.master.Must("EXEC")
		offset := p.master.Info("master_repl_offset")
		writer.Send("INCR", "k")
		publisher.Send("PUBLISH", "channel", "message")
		p.master.WaitBlocked(2)
		harness.WaitFor(t, "the key to expire", func() bool { return p.master.Must("GET", "brief").Nil })
		p.master.Expect(`"0"`, "GET", "k")
		require.Equal(t, offset, p.master.Info("master_repl_offset"))
		p.master.Expect("OK", "CLIENT", "UNPAUSE")
		writer.ExpectNext("(integer) 1")
		publisher.ExpectNext("(integer) 0")

		start := time.Now()
		p.master.Must("CLIENT", "PAUSE", "100")
		writer.Expect(`"1"`, "GET", "k")
		require.Greater(t, time.Since(start), 90*time.Millisecond)
	})
}

func TestRoleNamesBothSides(t *testing.T) {
	eachPair(t, nil, func(t *testing.T, p proxiedPair) {
		// A PING may move the offset at any time.
		awaitRole := func(c *harness.Client, want string) {
			harness.WaitFor(t, "ROLE to be "+want, func() bool {
				fill := strings.NewReplacer("OFFSET", p.master.Info("master_repl_offset"), "REPLICA", p.replicaPort, "MASTER", p.proxyPort)
				return c.Must("ROLE").String() == fill.Replace(want)
			})
		}
		awaitRole(p.master, `["master", (integer) OFFSET, [["127.0.0.1", "REPLICA", "OFFSET"]]]`)
		awaitRole(p.replica, `["slave", "127.0.0.1", (integer) MASTER, "connected", (integer) OFFSET]`)
		p.proxy.Stall()
		p.proxy.Cut()
		awaitRole(p.replica, `["slave", "127.0.0.1", (integer) MASTER, "handshake", (integer) -1]`)
	})
}

func TestFailoverRefusals(t *testing.T) {
	eachPair(t, nil, func(t *testing.T, p proxiedPair) {
		for args, want := range map[string]string{
			"ABORT":                    "No failover in progress.",
			"ABORT FORCE":              "syntax error",
			"TO 127.0.0.1":             "syntax error",
			"TIMEOUT 1 TIMEOUT 1":      "syntax error",
			"TIMEOUT 0":                "FAILOVER timeout must be greater than 0",
			"TIMEOUT soon":             "value is not an integer or out of range",
			"TO 127.0.0.1 port":        "value is not an integer or out of range",
			"TIMEOUT 10 FORCE":         "FAILOVER with force option requires both a timeout and target HOST and IP.",
			"TO 127.0.0.1 MASTER":      "FAILOVER target HOST and PORT is not a replica.",
			"TO 127.0.0.1 MASTER TO a": "syntax error",
		} {
			p.master.Expect("(error) ERR "+want, strings.Fields("FAILOVER "+strings.ReplaceAll(args, "MASTER", p.masterPort))...)
		}
		p.master.Expect("(error) ERR FAILOVER target HOST and PORT is not a replica.", "FAILOVER", "TO", "", p.replicaPort)
		p.replica.Expect("(error) ERR FAILOVER is not valid when server is a replica.", "FAILOVER")
		p.replica.Must("REPLICAOF", "NO", "ONE")
		p.replica.Expect("(error) ERR FAILOVER requires connected replicas.", "FAILOVER")
	})
}

func TestFailoverToAReplicaThatIsBehind(t *testing.T) {
	eachPair(t, outOfStep, func(t *testing.T, p proxiedPair) {
		writer := p.masterServer.Dial(t)
		p.proxy.Stall()
		writer.Must("INCR", "k")

		p.master.Expect("OK", "FAILOVER")
		require.Equal(t, "waiting-for-sync", p.master.Info("master_failover_state"))
		p.master.Expect("(error) ERR FAILOVER already in progress.", "FAILOVER")
		p.master.Expect("(error) ERR REPLICAOF not allowed while failing over.", "REPLICAOF", "NO", "ONE")
		writer.Send("INCR", "k")
		p.master.WaitBlocked(1)
		p.master.Expect("OK", "FAILOVER", "ABORT")
		writer.ExpectNext("(integer) 2")

		p.master.Expect("OK", "FAILOVER", "TIMEOUT", "50")
		writer.Expect("(integer) 3", "INCR", "k")
		require.Equal(t, "no-failover", p.master.Info("master_failover_state"))

		p.master.Expect("OK", "FAILOVER")
		writer.Send("INCR", "k")
		p.master.WaitBlocked(1)
		p.proxy.Resume()
		awaitField(t, p.master, "master_failover_state", "no-failover")
		require.Equal(t, "master", p.replica.Info("role"))
		p.replica.Expect(`"3"`, "GET", "k")
		writer.ExpectNext("(error) READONLY You can't write against a read only replica.")
	})
}

func TestForcedFailoverDropsWhatTheReplicaLacks(t *testing.T) {
	eachPair(t, outOfStep, func(t *testing.T, p proxiedPair) {
		p.proxy.Stall()
		p.master.Must("INCR", "k")
		p.master.Expect("OK", "FAILOVER", "TO", "127.0.0.1", p.replicaPort, "TIMEOUT", "50", "FORCE")
		awaitField(t, p.master, "master_failover_state", "no-failover")
		awaitField(t, p.master, "master_link_status", "up")
		require.Equal(t, "master", p.replica.Info("role"))
		p.master.Expect(`"0"`, "GET", "k")
	})
}
