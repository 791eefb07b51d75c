package tests

import (
	"flag"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/failover"
	"github.com/redpoll/redpoll/tests/internal/harness"
)

var (
	failoverRounds = flag.Int("failover-rounds", 2, "how many times Sentinel's master is killed")
	failoverRedis  = flag.Bool("failover-redis", false, "kill and switch masters that are Redis, and report what they lose")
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
