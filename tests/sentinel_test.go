package tests

import (
	"context"
	"errors"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/failover"
	"github.com/redpoll/redpoll/tests/internal/harness"
)

var (
	failoverRounds = flag.Int("failover-rounds", 2, "how many times Sentinel's master is killed")
	failoverRedis  = flag.Bool("failover-redis", false, "fail over servers that are Redis, and report what they lose")
)

func startRig(t *testing.T, options failover.Options) *failover.Rig {
	t.Helper()
	program := harness.Redpoll
	if *failoverRedis {
		program = harness.Redis
	}
	options.Dir, options.Server = t.TempDir(), program.Require(t)
	rig := new(failover.Rig)
	t.Cleanup(func() {
		if rig.Close(); t.Failed() {
			t.Log(rig.Logs())
		}
	})
	require.NoError(t, rig.Start(t.Context(), options))
	return rig
}

func TestSentinelReplacesAKilledMaster(t *testing.T) {
	t.Parallel()
	rig := startRig(t, failover.Options{Sentinel: harness.RequireRedis(t), DownAfter: time.Second})
	random := rand.New(rand.NewPCG(*firstSeed, 0))
	var total failover.Tally
	for round := 1; round <= *failoverRounds; round++ {
		tally, err := rig.MeasureCrash(t.Context(), 500+random.IntN(2000))
		require.NoError(t, err, "seed %d, round %d", *firstSeed, round)
		total.Acknowledged += tally.Acknowledged
		total.Lost += tally.Lost
		t.Logf("after round %d: lost %d of %d acknowledged writes", round, total.Lost, total.Acknowledged)
	}
	if !*failoverRedis {
		require.Zero(t, total.Lost, "seed %d", *firstSeed)
	}
}

// A swap is SET with GET. Its reply names the write before it, so a lost write breaks the
// history. Plain reads are left out: a master that is cut off may answer them from old data.
type swap struct{ key, value string }

// unanswered stands for the reply to a swap that may or may not have happened.
const unanswered = "?"

type swapHistory struct {
	mu         sync.Mutex
	clock      atomic.Int64
	operations []porcupine.Operation
}

var swapKeys = []string{"a", "b", "c", "d"}

func (h *swapHistory) swap(ctx context.Context, client *redis.Client, s swap) error {
	op := porcupine.Operation{Input: s, Call: h.clock.Add(1), Output: unanswered, Return: math.MaxInt64}
	old, err := client.Do(ctx, "SET", s.key, s.value, "GET").Text()
	if err == nil || errors.Is(err, redis.Nil) {
		op.Output, op.Return, err = old, h.clock.Add(1), nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.operations = append(h.operations, op)
	return err
}

func (h *swapHistory) check() porcupine.CheckResult {
	seen, byKey := map[string]bool{}, map[string][]porcupine.Operation{}
	for _, op := range h.operations {
		seen[op.Output.(string)] = true
	}
	for _, op := range h.operations {
		// An unanswered swap that no one saw explains nothing, and each one doubles the search.
		if s := op.Input.(swap); op.Output != unanswered || seen[s.value] {
			byKey[s.key] = append(byKey[s.key], op)
		}
	}
	register := porcupine.Model{
		Init: func() any { return "" },
		Step: func(state, input, output any) (bool, any) {
			return output == unanswered || output == state, input.(swap).value
		},
	}
	for _, operations := range byKey {
		if result := porcupine.CheckOperationsTimeout(register, operations, harness.Patience); result != porcupine.Ok {
			return result
		}
	}
	return porcupine.Ok
}

// partitionMaster cuts the master off with half of the writers, until the other half have a new one.
func partitionMaster(t *testing.T, syncReplicas int) porcupine.CheckResult {
	var proxy *harness.Proxy
	options := failover.Options{Sentinel: harness.RequireRedis(t), DownAfter: time.Second, Front: func(address string) string {
		proxy = harness.NewProxy(t, address)
		return proxy.Addr()
	}}
	if syncReplicas > 0 {
		options.Config = []string{"sync-replicas " + strconv.Itoa(syncReplicas)}
	}
	ctx, rig := t.Context(), startRig(t, options)
	following := rig.NewClient()
	stranded := redis.NewClient(&redis.Options{Addr: rig.Master.Address, MaxRetries: -1, ReadTimeout: harness.Patience})
	defer func() { _, _ = following.Close(), stranded.Close() }()

	var history swapHistory
	load := failover.StartLoad(ctx, func(writer int, id string) error {
		time.Sleep(time.Millisecond) // The check's memory grows with the square of the history.
		return history.swap(ctx, []*redis.Client{following, stranded}[writer%2], swap{swapKeys[writer/2%len(swapKeys)], id})
	})
	defer load.Stop()
	require.NoError(t, load.Await(ctx, 500))
	require.NoError(t, rig.Settle(ctx))
	old := rig.Master
	proxy.Stall()
	require.NoError(t, rig.AwaitPromotion(ctx))
	// By now, only sync-replicas keeps the old master from going on alone.
	harness.WaitFor(t, "the replicas to fall out of step", func() bool {
		return !slices.Contains([]string{"1", "2"}, old.Replication(ctx)["replicas_in_step"])
	})
	if syncReplicas == 0 {
		require.NoError(t, load.Await(ctx, 500))
	}
	proxy.Resume()
	require.NoError(t, rig.Settle(ctx))
	require.NoError(t, load.Await(ctx, 500))
	load.Stop()
	for _, key := range swapKeys {
		require.NoError(t, history.swap(ctx, rig.Master.Client, swap{key, "last"}))
	}
	result := history.check()
	t.Logf("a history of %d swaps: %s", len(history.operations), result)
	return result
}

func TestSyncReplicasKeepsWritesThroughAPartition(t *testing.T) {
	t.Parallel()
	if *failoverRedis {
		t.Skip("Redis has no sync-replicas")
	}
	require.Equal(t, porcupine.Ok, partitionMaster(t, 2))
}

// This also shows that the check can fail.
func TestAPartitionLosesWritesWithoutSyncReplicas(t *testing.T) {
	t.Parallel()
	require.Equal(t, porcupine.Illegal, partitionMaster(t, 0))
}

func TestPlannedSwitchWithFailover(t *testing.T) {
	t.Parallel()
	ctx, rig := t.Context(), startRig(t, failover.Options{})
	var master atomic.Pointer[redis.Client]
	master.Store(rig.Master.Client)
	tally, err := rig.Measure(ctx, master.Load, func(load *failover.Load) error {
		defer load.Stop() // if the test fails
		for turn := range 4 {
			require.NoError(t, load.Await(ctx, 500))
			old, next, other := rig.Master, rig.Replicas()[turn%2], rig.Replicas()[1-turn%2]
			require.NoError(t, old.Do(ctx, "FAILOVER", "TO", "127.0.0.1", failover.Port(next.Address)).Err())
			harness.WaitFor(t, "the failover to end", func() bool { return old.Replication(ctx)["master_failover_state"] == "no-failover" })
			rig.Master = next
			master.Store(next.Client)
			require.NoError(t, other.Do(ctx, "REPLICAOF", "127.0.0.1", failover.Port(next.Address)).Err())
			require.NoError(t, rig.Settle(ctx))
			require.Equal(t, next.Replication(ctx)["master_replid"], old.Replication(ctx)["master_replid"])
		}
		return load.Await(ctx, 500)
	})
	require.NoError(t, err)
	require.Zero(t, tally.Lost, "of %d", tally.Acknowledged)
	var fullSyncs int
	for _, server := range rig.Servers {
		count, err := strconv.Atoi(server.InfoMap(ctx, "stats").Item("Stats", "sync_full"))
		require.NoError(t, err)
		fullSyncs += count
	}
	require.Equal(t, 2, fullSyncs, "only each replica's first sync is full")
}

// SENTINEL FAILOVER alone leaves the old master taking writes until Sentinel gets round to it.
func TestPlannedSwitchWithSentinel(t *testing.T) {
	t.Parallel()
	// A pause holds up Sentinel's PUBLISH and the PINGs behind it, so it must end within DownAfter.
	ctx, rig := t.Context(), startRig(t, failover.Options{Sentinel: harness.RequireRedis(t), DownAfter: harness.Patience})
	client := rig.NewClient()
	defer func() { _ = client.Close() }()
	tally, err := rig.Measure(ctx, func() *redis.Client { return client }, func(load *failover.Load) error {
		defer load.Stop() // if the test fails
		require.NoError(t, load.Await(ctx, 1000))
		old := rig.Master
		require.NoError(t, old.Do(ctx, "CLIENT", "PAUSE", 60000, "WRITE").Err())
		require.NoError(t, rig.AwaitReplicas(ctx))
		require.NoError(t, rig.Sentinels[0].Do(ctx, "SENTINEL", "FAILOVER", failover.Service).Err())
		require.NoError(t, rig.AwaitPromotion(ctx))
		require.NoError(t, old.Do(ctx, "REPLICAOF", "127.0.0.1", failover.Port(rig.Master.Address)).Err())
		require.NoError(t, old.Do(ctx, "CONFIG", "REWRITE").Err())
		require.NoError(t, old.Do(ctx, "CLIENT", "UNPAUSE").Err())
		return load.Await(ctx, 1000)
	})
	require.NoError(t, err)
	require.Zero(t, tally.Lost, "of %d", tally.Acknowledged)
}
