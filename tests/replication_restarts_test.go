package tests

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

// elsewhere leaves the stream in a database other than 0, which a replica that continues must remember.
func elsewhere(m *member) (write func()) {
	c := m.server.Dial(m.t)
	c.Must("SELECT", "5")
	return func() { c.Must("INCR", "elsewhere") }
}

func TestDroppedLinkContinues(t *testing.T) {
	t.Parallel()
	eachMix(t, func(t *testing.T, from, to harness.Program) {
		master, replica := anyMember(t, from, nil), anyMember(t, to, nil)
		fillSample(master.Client, "a")
		replica.follow(master)
		master.reach(replica)
		write := elsewhere(master)
		write()
		replica.awaitInfo("db5:")
		master.Expect("(integer) 1", "CLIENT", "KILL", "TYPE", "replica")
		write()
		master.requireCopies(replica)
		master.requireSyncs(1, 1)
	})
}

func TestOthersContinueAfterAPromotion(t *testing.T) {
	t.Parallel()
	eachMix(t, func(t *testing.T, from, to harness.Program) {
		// A ping after the promotion would put the old master ahead.
		old, next, other := anyMember(t, from, harness.Settings{"repl-ping-replica-period": "3600"}), anyMember(t, to, nil), embedMember(t, harness.Config{})
		next.follow(old)
		other.follow(old)
		fillSample(old.Client, "a")
		old.reach(next, other)
		next.Must("REPLICAOF", "NO", "ONE")
		fillSample(next.Client, "b")
		other.follow(next)
		old.follow(next)
		next.requireCopies(old, other)
		next.requireSyncs(0, 2)
		require.NoFileExists(t, filepath.Join(old.dir, "discarded.rdb"))
	})
}

func TestRestartedReplicaContinues(t *testing.T) {
	t.Parallel()
	kill, shutdown := (*harness.Process).Kill, func(p *harness.Process) { p.Shutdown() }
	for name, test := range map[string]struct {
		settings harness.Settings
		stop     func(*harness.Process)
	}{
		"clean":                  {withLog, shutdown},
		"killed":                 {withLog, kill},
		"clean, snapshot alone":  {withoutLog.With(harness.Settings{"save": "3600 1"}), shutdown},
		"killed, snapshot alone": {withoutLog, func(p *harness.Process) { p.Dial(t).Do("SAVE"); p.Kill() }},
	} {
		for _, from := range []harness.Program{harness.Redpoll, harness.Redis} {
			t.Run(name+", of "+string(from), func(t *testing.T) {
				t.Parallel()
				const restarts = 3
				master := anyMember(t, from, nil)
				fillSample(master.Client, "a")
				replica := startMember(t, harness.Redpoll, test.settings.With(replicaSetting(master.server.Address)))
				write := elsewhere(master)
				for i := range restarts {
					master.reach(replica)
					if i == 1 {
						replica.Must("BGREWRITEAOF")
					}
					replica.WaitSaved()
					for range 20 {
						write()
					}
					test.stop(replica.process)
					write()
					replica.start(nil)
				}
				master.requireCopies(replica)
				master.requireSyncs(1, restarts)
			})
		}
	}
}

func TestReplicaContinuesWithARestartedMaster(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		settings harness.Settings
		killed   bool
	}{
		"clean":                 {settings: withLog},
		"clean, snapshot alone": {settings: withoutLog.With(harness.Settings{"save": "3600 1"})},
		"killed":                {settings: harness.Settings{"repl-ping-replica-period": "3600"}, killed: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			master, replica := startMember(t, harness.Redpoll, test.settings), embedMember(t, harness.Config{})
			replica.follow(master)
			master.reach(replica)
			for _, prefix := range []string{"a", "b"} {
				fillSample(master.Client, prefix)
				if test.killed {
					master.reach(replica)
					master.process.Kill()
				} else {
					master.process.Shutdown()
				}
				master.start(nil)
				master.requireCopies(replica)
				master.requireSyncs(0, 1)
			}
		})
	}
}

// comeBackEmpty restarts a server as if on a new disk.
func (m *member) comeBackEmpty() {
	m.t.Helper()
	m.process.Kill()
	m.dir = m.t.TempDir()
	m.start(nil)
}

func TestReplicaRefusesAMasterThatLostItsData(t *testing.T) {
	t.Parallel()
	for program, cause := range map[harness.Program]string{harness.Redpoll: "another history", harness.Redis: "come back empty"} {
		t.Run(string(program), func(t *testing.T) {
			t.Parallel()
			master := startMember(t, program, nil)
			following := replicaSetting(master.server.Address)
			replica := startMember(t, harness.Redpoll, following)
			cache := startMember(t, harness.Redpoll, following.With(harness.Settings{"replica-refuse-new-history": "no"}))
			fillSample(master.Client, "a")
			master.reach(replica, cache)
			want := replica.server.Dump(t)

			master.comeBackEmpty()
			replica.awaitInfo(cause)
			master.requireCopies(cache)
			for _, stop := range []func(*harness.Process){(*harness.Process).Kill, func(p *harness.Process) { p.Shutdown() }} {
				stop(replica.process)
				replica.start(nil)
				replica.awaitInfo(cause)
				requireData(t, want, replica.server, "after a restart")
			}
			replica.follow(master)
			master.requireCopies(replica)

			replica.process.Kill()
			replica.start(nil)
			master.requireCopies(replica)
		})
	}
}

func TestFormerMasterSetsItsOwnWritesAside(t *testing.T) {
	t.Parallel()
	for name, restarted := range map[string]bool{"told": false, "restarted as a replica": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			old, next := startMember(t, harness.Redpoll, nil), embedMember(t, harness.Config{})
			next.follow(old)
			fillSample(old.Client, "a")
			old.reach(next)
			next.Must("REPLICAOF", "NO", "ONE")
			fillSample(old.Client, "only on the old")
			own := old.server.Dump(t)
			if restarted {
				old.process.Kill()
				old.start(replicaSetting(next.server.Address))
			} else {
				old.follow(next)
			}
			next.requireCopies(old)

			kept, dir := filepath.Join(old.dir, "discarded.rdb"), t.TempDir()
			require.Contains(t, old.process.Log(), kept)
			require.NoError(t, os.Rename(kept, filepath.Join(dir, dumpName)))
			requireLoads(t, harness.Redpoll, dir, withoutLog, own)
		})
	}
}

func TestChainFollowsAFullSyncFromRedis(t *testing.T) {
	t.Parallel()
	master := startMember(t, harness.Redis, harness.Settings{"repl-backlog-size": "16384"})
	middle, last := embedMember(t, harness.Config{}), embedMember(t, harness.Config{})
	proxy := harness.NewProxy(t, master.server.Address)
	middle.pointAt(proxy.Addr())
	master.reach(middle)
	last.follow(middle)

	proxy.Stall()
	proxy.Cut()
	master.awaitInfo("connected_slaves:0")
	for range 4 {
		fillBulk(master, "bulk", 500)
	}
	proxy.Resume()
	master.requireCopies(middle, last)
	master.requireSyncs(2, 0)
}
