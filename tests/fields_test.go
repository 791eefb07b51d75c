package tests

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

// A fieldScript makes commands on hashes. Its deadlines are long past or far ahead, so replies do not depend on the time.
type fieldScript struct{ *rand.Rand }

func (s fieldScript) pick(choices ...string) []string {
	return strings.Fields(choices[s.IntN(len(choices))])
}

func (s fieldScript) key() []string {
	return s.pick("h:1", "h:2", "h:3", "h:1", "h:2", "h:large", "h:large", "h:text")
}

func (s fieldScript) time(unit int64) []string {
	if s.IntN(8) == 0 {
		return s.pick("0", "1")
	}
	return []string{strconv.FormatInt((5_000_000_000_000+500*s.Int64N(8))/unit, 10)}
}

func (s fieldScript) lifetime(otherwise string) []string {
	return [][]string{nil, {otherwise}, append(s.pick("EXAT"), s.time(1000)...), append(s.pick("PXAT"), s.time(1)...)}[s.IntN(4)]
}

func (s fieldScript) field() []string {
	return s.pick("0", "1", "2", "300", "a", "b", "c", "name", "FIELDS")
}
func (s fieldScript) value() []string {
	return s.pick("1", "-70000", "2.5", "text", strings.Repeat("v", 60))
}

func (s fieldScript) fields(valued bool) []string {
	count := 1 + s.IntN(4)
	args := []string{"FIELDS", strconv.Itoa(count)}
	for range count {
		if args = append(args, s.field()...); valued {
			args = append(args, s.value()...)
		}
	}
	return args
}

func (s fieldScript) next() command {
	condition := s.pick("", "", "NX", "XX", "GT", "LT")
	key := s.key()
	choices := [][][]string{
		{{"HPEXPIREAT"}, key, s.time(1), condition, s.fields(false)},
		{{"HEXPIREAT"}, key, s.time(1000), s.fields(false), condition},
		{{"HSETEX"}, key, s.pick("", "", "FNX", "FXX"), s.lifetime("KEEPTTL"), s.fields(true)},
		{{"HSETEX"}, key, s.fields(true), s.lifetime("KEEPTTL")},
		{{"HGETEX"}, key, s.lifetime("PERSIST"), s.fields(false)},
		{s.pick("HPERSIST", "HGETDEL", "HEXPIRETIME", "HPEXPIRETIME"), key, s.fields(false)},
		{s.pick("HSET", "HSETNX"), key, s.field(), s.value()},
		{s.pick("HINCRBY", "HINCRBYFLOAT"), key, s.field(), {"2"}},
		{s.pick("HDEL", "HGET", "HEXISTS", "HSTRLEN"), key, s.field()},
		{s.pick("HGETALL", "HKEYS", "HLEN", "OBJECT ENCODING"), s.pick("h:1", "h:2", "h:3")},
		{s.pick("COPY h:1 h:2 REPLACE", "RENAME h:2 h:3", "COPY h:large h:copy REPLACE", "MOVE h:3 1", "DEL h:1")},
	}
	return slices.Concat(choices[s.IntN(len(choices))]...)
}

func largeHash(key string, fields int) command {
	cmd := command{"HSET", key}
	for i := range fields {
		cmd = append(cmd, strconv.Itoa(i), "v")
	}
	return cmd
}

func (s fieldScript) batch(steps int) []command {
	batch := []command{{"SET", "h:text", "v"}, largeHash("h:large", 600)}
	for range steps {
		batch = append(batch, s.next())
	}
	return batch
}

func (s fieldScript) run(c *harness.Client, steps int) {
	batch := s.batch(steps)
	c.Write([]byte(encodeAll(batch...)))
	for range batch {
		c.Read()
	}
}

func requireCopy(t *testing.T, original, copied harness.Server) {
	t.Helper()
	requireData(t, original.Dump(t), copied, "the copy")
}

func TestFieldDeadlinesMatchRedis(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+max(*seedCount/4, 1); seed++ {
		d, script := newDuel(t, seed), fieldScript{rand.New(rand.NewPCG(seed, 0))}
		d.pipeline(command{"CONFIG", "SET", "notify-keyspace-events", "KAmnocS"})
		for _, s := range []side{d.redis, d.redpoll} {
			s.events.Must("PSUBSCRIBE", "__subkey*")
		}
		for range 10 {
			d.maybeSave(script.Rand)
			d.pipeline(script.batch(300)...)
			requireCopy(t, d.redis.server, d.redpoll.server)
		}
	}
}

func TestFieldDeadlinesMoveInFiles(t *testing.T) {
	t.Parallel()
	for _, mix := range []struct{ from, to harness.Program }{
		{harness.Redpoll, harness.Redpoll}, {harness.Redpoll, harness.Redis}, {harness.Redpoll, harness.Valkey},
		{harness.Redis, harness.Redpoll}, {harness.Valkey, harness.Redpoll},
	} {
		t.Run(fmt.Sprintf("%s to %s", mix.from, mix.to), func(t *testing.T) {
			t.Parallel()
			from, script := anyMember(t, mix.from, withLog), fieldScript{rand.New(rand.NewPCG(1, 0))}
			from.WaitSaved()
			script.run(from.Client, 500)
			// Valkey reads no snapshot in Redis's form, but it does read the commands.
			if mix.to != harness.Valkey {
				from.Must("BGREWRITEAOF")
			}
			script.run(from.Client, 500)
			from.Must("RESTORE", "h:restored", "0", from.Must("DUMP", "h:large").Text)
			from.WaitSaved()
			from.Must("SAVE")
			requireCopy(t, from.server, mix.to.Start(t, copyOf(t, from.dir, logDirName), withLog).Server)
			if mix.to != harness.Valkey {
				requireCopy(t, from.server, mix.to.Start(t, copyOf(t, from.dir, dumpName), withoutLog).Server)
			}
		})
	}
}

func TestFieldDeadlinesMoveInPayloads(t *testing.T) {
	t.Parallel()
	redis, redpoll := harness.StartRedis(t, nil), harness.StartRedpoll(t, harness.Config{})
	theirs, ours := redis.Dial(t), redpoll.Dial(t)
	fieldScript{rand.New(rand.NewPCG(2, 0))}.run(theirs, 500)
	theirs.Must("HSETEX", "h:order", "EXAT", "5000000000", "FIELDS", "3", "a", "1", "b", "2", "c", "3")
	theirs.Must("SELECT", "1")
	theirs.Must("FLUSHDB")
	theirs.Must("SELECT", "0")
	for _, way := range [][2]*harness.Client{{theirs, ours}, {ours, theirs}} {
		for _, key := range way[0].Must("KEYS", "*").Texts() {
			way[1].Must("RESTORE", key, "0", way[0].Must("DUMP", key).Text, "REPLACE")
		}
		requireCopy(t, redis, redpoll)
		ours.Expect(`["c", "b", "a"]`, "HKEYS", "h:order")
	}
}

func TestMigrateKeepsAHashThatValkeyCannotTake(t *testing.T) {
	t.Parallel()
	valkey, c := startMember(t, harness.Valkey, nil), harness.StartRedpoll(t, harness.Config{}).Dial(t)
	c.Must("HSETEX", "h", "EX", "1000", "FIELDS", "1", "f", "v")
	require.Contains(t, c.Do("MIGRATE", "127.0.0.1", valkey.settings["port"], "h", "0", "5000").Text, "field deadlines")
	c.Expect(`"v"`, "HGET", "h", "f")
}

func TestFieldDeadlinesReplicate(t *testing.T) {
	t.Parallel()
	eachMix(t, func(t *testing.T, masterProgram, replicaProgram harness.Program) {
		if masterProgram == harness.OldRedis || replicaProgram == harness.OldRedis {
			return
		}
		master, replica := anyMember(t, masterProgram, nil), anyMember(t, replicaProgram, nil)
		script := fieldScript{rand.New(rand.NewPCG(3, 0))}
		script.run(master.Client, 500)
		replica.follow(master)
		script.run(master.Client, 500)
		master.Must("RESTORE", "h:restored", "0", master.Must("DUMP", "h:large").Text)
		master.Must("HSETEX", "h:brief", "PX", "1", "FIELDS", "2", "a", "1", "b", "2")
		master.Must("HPEXPIRE", "h:large", "1", "FIELDS", "2", "500", "501")
		master.await("the fields to go", func() bool {
			return master.Must("EXISTS", "h:brief").Text == "0" &&
				master.Must("HLEN", "h:large").Text == strconv.Itoa(len(master.Must("HKEYS", "h:large").Elems))
		})
		master.requireCopies(replica)
		require.Equal(t, master.Must("HLEN", "h:large"), replica.Must("HLEN", "h:large"))
		master.requireSyncs(1, 0)
	})
}

func TestOldReplicaStopsAtFieldDeadlines(t *testing.T) {
	t.Parallel()
	master, replica := startMember(t, harness.Redpoll, nil), startMember(t, harness.OldRedis, nil)
	replica.follow(master)
	master.Must("HSETEX", "h", "KEEPTTL", "FIELDS", "1", "f", "1")
	master.Must("HINCRBYFLOAT", "h", "f", "0.5")
	master.requireCopies(replica)
	master.Must("HEXPIRE", "h", "1000", "FIELDS", "1", "f")
	harness.WaitFor(t, "the replica to refuse", func() bool { return strings.Contains(replica.process.Log(), "RDB format version 12") })
	require.Contains(t, master.process.Log(), "hash fields with deadlines")

	oldValkey := master.server.Dial(t)
	oldValkey.Must("REPLCONF", "version", "8.1.0")
	oldValkey.Expect("(error) ERR the data holds hash fields with deadlines, for which Valkey 8 has no format", "PSYNC", "?", "-1")
}

func TestOnlyRedisFollowsNovelStreams(t *testing.T) {
	t.Parallel()
	master := embedMember(t, harness.Config{})
	valkey, redis := startMember(t, harness.Valkey, nil), startMember(t, harness.Redis, nil)
	valkey.follow(master)
	redis.follow(master)
	master.Must("XADD", "events", "IDMP", "producer", "token", "*", "f", "v")
	harness.WaitFor(t, "Valkey to be refused", func() bool { return strings.Contains(valkey.process.Log(), "streams with features of Redis 8") })
	master.requireCopies(redis)
	master.requireSyncs(2, 0)
}

func TestReplicaHidesFieldsUntilItsMasterRemovesThem(t *testing.T) {
	t.Parallel()
	masterClock, replicaClock := harness.NewClock(), harness.NewClock()
	master, replica := embedMember(t, harness.Config{Clock: masterClock}), embedMember(t, harness.Config{Clock: replicaClock})
	replica.follow(master)
	master.Must("HSET", "h:small", "0", "1", "1", "1")
	master.Must("HSET", "h:whole", "0", "1")
	master.Must(largeHash("h:large", 600)...)
	keys := []string{"h:small", "h:whole", "h:large"}
	for _, key := range keys {
		master.Must("HSETEX", key, "EX", "5", "FIELDS", "1", "0", "1")
	}
	master.reach(replica)
	replicaClock.Advance(10 * time.Second)
	for i, key := range keys {
		replica.Expect("(nil)", "HGET", key, "0")
		for _, all := range []command{{"HKEYS", key}, {"HRANDFIELD", key, "1000"}} {
			require.Len(t, replica.Must(all...).Elems, []int{1, 0, 599}[i])
		}
		require.NotContains(t, replica.Must("HRANDFIELD", key, "-2000").Texts(), "0")
		// The master's commands still find it there.
		master.Must("HINCRBY", key, "0", "1")
		master.Must("HPERSIST", key, "FIELDS", "1", "0")
	}
	master.requireCopies(replica)
	replica.Expect(`"2"`, "HGET", "h:whole", "0")
}

// A write to an expired field must not meet that field again when the log is replayed.
func TestLogRepeatsWritesToExpiredFields(t *testing.T) {
	t.Parallel()
	clock := harness.NewClock()
	m := embedMember(t, harness.Config{Clock: clock})
	for _, size := range []int{4, 20_000} {
		key, pairs := "h:"+strconv.Itoa(size), largeHash("", size)[2:]
		m.Must(append(command{"HSETEX", key, "EX", "5", "FIELDS", strconv.Itoa(size)}, pairs...)...)
		m.Must("HSET", key, "kept", "v")
		clock.Advance(time.Minute)
		reply, err := tryBatch(m.Client, command{"MULTI"}, command{"HINCRBY", key, "0", "7"}, command{"HSETNX", key, "1", "new"},
			command{"HSETEX", key, "KEEPTTL", "FIELDS", "1", "2", "new"}, command{"HPERSIST", key, "FIELDS", "1", "3"}, command{"EXEC"})
		require.NoError(t, err)
		require.Equal(t, "[(integer) 7, (integer) 1, (integer) 1, [(integer) -2]]", reply.String())
		m.await("the sweeper", func() bool { return m.Must("HLEN", key).Text == "4" })
	}
	m.Must("SAVE")
	requireCopy(t, m.server, harness.Redpoll.Start(t, copyOf(t, m.dir, logDirName), withLog).Server)
}
