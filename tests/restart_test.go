package tests

import (
	"math/rand/v2"
	"testing"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

// maybeSave now and then starts a snapshot or a rewrite in Redpoll, which the commands that follow run beside.
func (d *duel) maybeSave(random *rand.Rand) {
	if random.IntN(60) == 0 {
		d.admin.Do([]string{"BGSAVE", "BGREWRITEAOF"}[random.IntN(2)]) // It is refused if one is running.
	}
}

// compareRestarts requires that Redpoll's AOF and its snapshot each give its data back, in itself
// and in the readers, and that Redis's give Redpoll what they give Redis.
func (d *duel) compareRestarts(readers []harness.Program) {
	d.admin.WaitSaved()
	d.admin.Must("SAVE")
	want := d.redpoll.server.Dump(d.t)
	for _, program := range append([]harness.Program{harness.Redpoll}, readers...) {
		d.t.Run(string(program), func(t *testing.T) {
			requireLoads(t, program, copyOf(t, d.dir, logDirName), withLog, want)
			requireLoads(t, program, copyOf(t, d.dir, dumpName), withoutLog, want)
		})
	}

	d.redis.server.Dial(d.t).Must("SAVE")
	want = d.redis.server.Dump(d.t)
	d.t.Run("from Redis", func(t *testing.T) {
		// Its log leaves out some changes to streams.
		replayed := harness.Redis.Start(t, copyOf(t, d.redisDir, logDirName), withLog).Dump(t)
		requireLoads(t, harness.Redpoll, copyOf(t, d.redisDir, logDirName), withLog, replayed)
		requireLoads(t, harness.Redpoll, copyOf(t, d.redisDir, dumpName), withoutLog, want)
	})
}

func TestSnapshotIgnoresRandomWrites(t *testing.T) {
	t.Parallel()
	m := embedMember(t, harness.Config{Settings: smallBlocks.With(withoutLog).With(harness.Settings{"proto-max-bulk-len": "1mb"})})
	g, c := newGenerator(*firstSeed, func(string) bool { return true }), m.server.Dial(t)
	g.excluded = unfitFor(harness.Redpoll, harness.Redpoll)
	sendRandom(c, g, 1000)
	for range max(*seedCount/2, 1) {
		want := m.server.Dump(t)
		// Commands of one batch run before the snapshot has read anything.
		sendRandom(c, g, 500, command{"BGSAVE"})
		m.WaitSaved()
		restarted := harness.StartRedpoll(t, harness.Config{Dir: copyOf(t, m.dir, dumpName), Settings: withoutLog})
		requireData(t, want, restarted, "the snapshot")
	}
}
