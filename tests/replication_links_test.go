package tests

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

// keepWriting runs two ledgers' writers until the result is called.
func keepWriting(m *member) (stop func()) {
	var writers sync.WaitGroup
	var clients []*harness.Client
	for i := range 2 {
		c, l := m.server.Dial(m.t), &ledger{key: fmt.Sprint("ledger:", i), counted: i == 0}
		clients = append(clients, c)
		writers.Go(func() { l.write(m.t, c) })
	}
	hangUp := func() {
		for _, c := range clients {
			c.Close()
		}
		writers.Wait()
	}
	m.t.Cleanup(hangUp)
	return func() {
		hangUp()
		// A writer's last command may still be on its way.
		m.await("the writers to leave", func() bool { return strings.Count(m.Must("CLIENT", "LIST", "TYPE", "normal").Text, "\n") == 1 })
	}
}

const fieldsPerBulkKey = 100

// fillBulk writes hashes, whose fields have 100 bytes each that do not compress.
func fillBulk(m *member, prefix string, fields int) {
	random, value := rand.NewChaCha8([32]byte{}), make([]byte, 100)
	for key := 0; fields > 0; key, fields = key+1, fields-fieldsPerBulkKey {
		cmd := command{"HSET", prefix + strconv.Itoa(key)}
		for i := range min(fields, fieldsPerBulkKey) {
			_, _ = random.Read(value) // It never fails.
			cmd = append(cmd, strconv.Itoa(i), string(value))
		}
		m.Must(cmd...)
	}
}

func TestLinkSurvivesCutsAndStalls(t *testing.T) {
	t.Parallel()
	for seed, mix := range [][2]harness.Program{
		{harness.Redpoll, harness.Redpoll}, {harness.Redpoll, harness.Redpoll}, {harness.Redis, harness.Redpoll},
	} {
		t.Run(fmt.Sprintf("%s to %s, seed=%d", mix[0], mix[1], seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(*firstSeed, uint64(seed)))
			// The master does not wait for a replica of priority 0, so writes pile up during a stall.
			master, replica := anyMember(t, mix[0], nil), anyMember(t, mix[1], harness.Settings{"replica-priority": "0"})
			fillBulk(master, "bulk", 500)
			replica.Must("SET", "own", "v")
			proxy := harness.NewProxy(t, master.server.Address)
			stop := keepWriting(master)
			strike := func(after int, cut bool, then func()) {
				proxy.StallAfter(after)
				then()
				replica.await("the stall", func() bool { return !proxy.Pending() })
				fillBulk(master, "stalled", 1+random.IntN(50))
				if cut {
					proxy.Cut()
				}
			}
			const handshakeBytes, snapshotBytes = 120, 50_000
			proxy.Stall()
			replica.pointAt(proxy.Addr())
			for _, limit := range []int{handshakeBytes, handshakeBytes, snapshotBytes, snapshotBytes} {
				strike(random.IntN(limit), true, proxy.Resume)
			}
			replica.Expect(`["own"]`, "KEYS", "*")
			strike(random.IntN(handshakeBytes), false, proxy.Resume)
			strike(random.IntN(snapshotBytes/2), false, proxy.Resume)
			proxy.Resume()
			master.reach(replica)
			full := master.Info("sync_full")
			for range 12 {
				strike(2*handshakeBytes+random.IntN(3000), random.IntN(3) > 0, proxy.Resume)
				replica.Must("MULTI")
				replica.Must("LLEN", "ledger:0")
				replica.Must("GET", "ledger:0:count")
				both := replica.Must("EXEC").Texts()
				require.Equal(t, both[0], both[1], "a transaction was split")
			}
			proxy.Resume()
			stop()
			master.requireCopies(replica)
			require.Equal(t, full, master.Info("sync_full"), "a cut in the stream cost a full sync")
		})
	}
}

func TestSilentLinkIsGivenUp(t *testing.T) {
	t.Parallel()
	settings := harness.Settings{"repl-timeout": "2", "repl-ping-replica-period": "1", "replica-serve-stale-data": "no"}
	master, replica := anyMember(t, harness.Redpoll, settings), anyMember(t, harness.Redpoll, settings)
	proxy := harness.NewProxy(t, master.server.Address)
	replica.pointAt(proxy.Addr())
	master.reach(replica)
	proxy.Stall()
	replica.awaitInfo("master_link_status:down")
	require.Contains(t, replica.Do("GET", "k").Text, "MASTERDOWN")
	master.awaitInfo("connected_slaves:0")
	proxy.Resume()
	master.requireCopies(replica)
	require.Equal(t, "1", master.Info("sync_full"))
}

func TestPromotionDuringATransferKeepsTheOldData(t *testing.T) {
	t.Parallel()
	master, replica := embedMember(t, harness.Config{}), startMember(t, harness.Redpoll, nil)
	fillBulk(master, "bulk", 500)
	fillSample(replica.Client, "own")
	proxy := harness.NewProxy(t, master.server.Address)
	proxy.StallAfter(20_000)
	replica.pointAt(proxy.Addr())
	replica.awaitInfo("master_sync_in_progress:1")
	replica.Must("REPLICAOF", "NO", "ONE")
	proxy.Resume()
	master.awaitInfo("connected_slaves:0")
	replica.Expect("(integer) 2", "INCR", "count")
	replica.Expect("(integer) 0", "EXISTS", "bulk0")
	want := replica.server.Dump(t)
	replica.process.Kill()
	requireLoads(t, harness.Redpoll, replica.dir, withLog, want)
}

// TestRolesChangeAtAnyMoment does not wait for a sync, a load or a save to end before the next change.
func TestRolesChangeAtAnyMoment(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			const keys = 50
			random := rand.New(rand.NewPCG(*firstSeed, seed))
			masters := []*member{embedMember(t, harness.Config{}), embedMember(t, harness.Config{})}
			replica := embedMember(t, harness.Config{})
			last := embedMember(t, harness.Config{Settings: harness.Settings{"replica-refuse-new-history": "no"}})
			fillBulk(masters[0], "a", keys*fieldsPerBulkKey)
			fillBulk(masters[1], "b", keys*fieldsPerBulkKey)
			replica.follow(masters[0])
			last.follow(replica)
			// Like Redis, a server that is loading turns away REPLICAOF.
			insist := func(words ...string) {
				replica.await(words[0], func() bool { return replica.Do(words...).Kind != harness.Error })
			}
			for round := range 40 {
				master := masters[random.IntN(2)]
				master.Must("INCR", "count")
				master.Do([]string{"BGSAVE", "BGREWRITEAOF", "PING"}[random.IntN(3)])
				replica.Do([]string{"BGSAVE", "BGREWRITEAOF", "PING"}[random.IntN(3)])
				insist(append([]string{"REPLICAOF"}, strings.Split(master.server.Address, ":")...)...)
				for range random.IntN(1 << random.IntN(9)) {
					replica.Do("PING")
				}
				if random.IntN(2) == 0 {
					insist("REPLICAOF", "NO", "ONE")
					replica.Must("SET", "own", strconv.Itoa(round))
					size, err := strconv.Atoi(replica.Must("DBSIZE").Text)
					require.NoError(t, err)
					require.Contains(t, []int{keys + 1, keys + 2}, size, "promoted with part of a data set")
				}
			}
			insist(append([]string{"REPLICAOF"}, strings.Split(masters[0].server.Address, ":")...)...)
			masters[0].requireCopies(replica, last)
			replica.WaitSaved()
		})
	}
}

func TestSlowReplicaIsDroppedAtItsLimit(t *testing.T) {
	t.Parallel()
	master := embedMember(t, harness.Config{Settings: withoutLog.With(harness.Settings{
		"client-output-buffer-limit": "replica 1mb 0 0", "repl-backlog-size": "64kb",
	})})
	replica := embedMember(t, harness.Config{Settings: withoutLog})
	proxy := harness.NewProxy(t, master.server.Address)
	replica.pointAt(proxy.Addr())
	master.reach(replica)

	// One command may be larger than the limit.
	master.Must("SET", "large", strings.Repeat("x", 16<<20))
	master.reach(replica)
	master.Must("DEL", "large")
	master.requireSyncs(1, 0)

	proxy.Stall()
	value := strings.Repeat("x", 256<<10)
	for written := 0; master.Info("connected_slaves") == "1"; written += len(value) {
		require.Less(t, written, 64<<20, "more than the limit and any socket buffers hold")
		master.Must("SET", "k", value)
	}
	require.Equal(t, "1", master.Info("client_output_buffer_limit_disconnections"))
	proxy.Resume()
	master.requireCopies(replica)
}

func TestFullSyncOutlastsTheBufferLimit(t *testing.T) {
	t.Parallel()
	master := embedMember(t, harness.Config{Settings: withoutLog.With(harness.Settings{
		"client-output-buffer-limit": "replica 1mb 0 0", "repl-backlog-size": "64kb",
	})})
	replica := embedMember(t, harness.Config{Settings: withoutLog})
	fillBulk(master, "bulk", 500)
	proxy := harness.NewProxy(t, master.server.Address)
	proxy.StallAfter(20_000)
	replica.pointAt(proxy.Addr())
	replica.awaitInfo("master_sync_in_progress:1")
	value := strings.Repeat("x", 64<<10)
	for i := range 250 {
		master.Must("SET", "k"+strconv.Itoa(i%4), value)
		master.Must("INCR", "count")
	}
	proxy.Resume()
	master.requireCopies(replica)
	master.requireSyncs(1, 0)
}

func TestReplicaThatCannotCatchUpAfterASyncIsDropped(t *testing.T) {
	t.Parallel()
	master := embedMember(t, harness.Config{Settings: withoutLog.With(harness.Settings{
		"client-output-buffer-limit": "replica 1mb 0 0", "repl-backlog-size": "64kb",
	})})
	// This replica reads nothing, so what is written before it acknowledges waits on disk.
	replica, value := master.server.Dial(t), strings.Repeat("x", 256<<10)
	replica.Send("PSYNC", "?", "-1")
	master.awaitInfo("state=online")
	for range 64 {
		master.Must("SET", "k", value)
	}
	require.Equal(t, "1", master.Info("connected_slaves"))
	replica.Send("REPLCONF", "ACK", "0")
	for written := 0; master.Info("connected_slaves") == "1"; written += len(value) {
		require.Less(t, written, 64<<20, "more than the limit and any socket buffers hold")
		master.Must("SET", "k", value)
	}
	require.Equal(t, "1", master.Info("client_output_buffer_limit_disconnections"))
}
