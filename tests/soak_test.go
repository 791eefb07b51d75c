package tests

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

var soakTime = flag.Duration("soak", 2*time.Second, "how long TestSoak keeps up its load")

// A footprint is what a master, its replica and this test hold between rounds.
type footprint struct {
	goHeapBytes, goObjects, usedBytes, dataBytes, replicaDataBytes, descriptors, goroutines int
}

func footprintOf(t *testing.T, master, replica *member) footprint {
	runtime.GC()
	runtime.GC() // Pools empty at the second.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	descriptors, err := os.Open("/dev/fd")
	require.NoError(t, err)
	names, err := descriptors.Readdirnames(0)
	require.NoError(t, err)
	require.NoError(t, descriptors.Close())
	return footprint{
		goHeapBytes: int(stats.HeapAlloc), goObjects: int(stats.HeapObjects), descriptors: len(names), goroutines: runtime.NumGoroutine(),
		usedBytes: infoNumber(t, master.Client, "used_memory"),
		dataBytes: infoNumber(t, master.Client, "used_memory_dataset"), replicaDataBytes: infoNumber(t, replica.Client, "used_memory_dataset"),
	}
}

func (f footprint) within(base footprint) bool {
	const usedSlackBytes = 64 << 10
	return f.dataBytes == 0 && f.replicaDataBytes == 0 && f.usedBytes <= base.usedBytes+usedSlackBytes &&
		f.descriptors <= base.descriptors && f.goroutines <= base.goroutines
}

// requireFlat compares the low points of the two halves, since a buffer keeps for a while the size of the largest thing in it.
func requireFlat(t *testing.T, what string, series []int, slack int) {
	t.Helper()
	early, late := slices.Min(series[:len(series)/2]), slices.Min(series[len(series)/2:])
	t.Logf("%s: %d early, %d late", what, early, late)
	require.LessOrEqual(t, late, early+slack, what)
}

// TestSoak repeats a mixed load, empties the server in each way in turn, and requires that nothing
// is left over. It is not parallel, as it measures the whole process.
func TestSoak(t *testing.T) {
	settings := harness.Settings{
		"proto-max-bulk-len": "1mb", "maxmemory-policy": "allkeys-lfu", "enable-debug-command": "yes", "repl-backlog-size": "256kb",
		"notify-keyspace-events": "KEA", "tracking-table-max-keys": "100", "slowlog-max-len": "8",
	}
	master := embedMember(t, harness.Config{Settings: settings})
	replica := embedMember(t, harness.Config{Settings: settings, Transport: harness.Goroutines})
	replica.follow(master)

	ways := []func(*member){evictAll, expireAll, deleteAll, func(m *member) { m.Must("FLUSHALL", "ASYNC") }}
	var base, now footprint
	var heapBytes, objects []int
	for start, rounds := time.Now(), 0; rounds < 2*len(ways) || time.Since(start) < *soakTime; rounds++ {
		// A subtest closes its connections when it ends.
		require.True(t, t.Run("round", func(t *testing.T) {
			scoped := *master
			scoped.t = t
			soakRound(t, &scoped, replica, *firstSeed+uint64(rounds))
		}))
		master.awaitInfo("connected_clients:1\r")
		master.WaitSaved()
		ways[rounds%len(ways)](master)
		for _, m := range []*member{master, replica} {
			m.await("the keys to go", func() bool { return !strings.Contains(m.Must("INFO", "keyspace").Text, "keys=") })
			m.Must("SCRIPT", "FLUSH")
			for _, field := range []string{
				"lazyfree_pending_objects", "blocked_clients", "tracking_clients", "tracking_total_prefixes", "pubsub_channels",
				"pubsub_patterns", "pubsubshard_channels", "total_watched_keys", "total_blocking_keys", "aof_rewrite_in_progress",
			} {
				m.awaitInfo("\n" + field + ":0\r")
			}
		}
		if now = footprintOf(t, master, replica); rounds == 0 {
			base = now
		}
		for settled := time.Now().Add(harness.Patience / 6); !now.within(base); now = footprintOf(t, master, replica) {
			require.True(t, time.Now().Before(settled), "round %d left %+v, and the first %+v", rounds, now, base)
		}
		heapBytes, objects = append(heapBytes, now.goHeapBytes), append(objects, now.goObjects)
	}
	t.Logf("after %d rounds: %+v", len(objects), now)
	requireFlat(t, "bytes on the Go heap", heapBytes, 16<<20)
	requireFlat(t, "objects on the Go heap", objects, 1000)

	// An old Valkey is refused while a hash is thought to have deadlines, or a stream to be novel.
	oldValkey := master.server.Dial(t)
	oldValkey.Must("REPLCONF", "version", "8.1.0")
	oldValkey.Must("PSYNC", "?", "-1")
}

func soakRound(t *testing.T, master, replica *member, seed uint64) {
	g := newGenerator(seed, func(name string) bool { return !strings.HasPrefix(name, "FLUSH") })
	// Under eviction nothing ensures that a blocking command is answered.
	g.excluded = func(c command) bool { return c.blocks() || strings.HasSuffix(c.name(), "SUBSCRIBE") }
	unique := "soak:" + strconv.FormatUint(seed, 10)

	// These never read, and hang up in the middle of whatever they are doing.
	for i, commands := range [][]command{
		{{"SUBSCRIBE", "news", unique}, {"PSUBSCRIBE", "__keyevent*", unique}, {"SSUBSCRIBE", "sport", unique}},
		{{"CLIENT", "TRACKING", "ON", "BCAST", "PREFIX", "hash", "PREFIX", unique}},
		{{"CLIENT", "TRACKING", "ON"}, {"MGET", "string:0", "never written", unique}, {"BLPOP", unique, "list:0", "0"}, {"BLPOP", unique, "0"}},
		{{"XGROUP", "CREATE", "stream:0", unique, "$", "MKSTREAM"}, {"XREADGROUP", "GROUP", unique, "c", "BLOCK", "0", "STREAMS", "stream:0", ">"}},
		{{"XREAD", "BLOCK", "100000", "STREAMS", unique, "$"}},
		{{"BZPOPMIN", "zset:0", unique, "0.01"}, {"WAIT", "5", "0"}},
		{{"WATCH", "hash:0", unique}, {"MULTI"}, {"SET", unique, "v"}},
		{{"EVAL", "return '" + unique + "'", "0"}, {"MONITOR"}},
	} {
		c := master.server.Dial(t)
		c.Must("HELLO", strconv.Itoa(2+(i+int(seed))%2))
		c.Write([]byte(encodeAll(commands...) + "*2\r\n$3\r\nGET"))
	}

	for _, chore := range []command{
		{"BGSAVE"}, {"CONFIG", "SET", "maxmemory", strconv.Itoa(infoNumber(t, master.Client, "used_memory") + 300<<10)},
		{"BGREWRITEAOF"}, {"CLIENT", "KILL", "TYPE", "replica"}, {"CONFIG", "SET", "maxmemory", "0"},
	} {
		master.Must(chore...)
		c := master.server.Dial(t)
		c.Must("HELLO", "3")
		c.Must("CLIENT", "TRACKING", "ON")
		sendRandom(c, g, 150)
		c.Close()
		master.WaitSaved()
	}

	master.Must("DEL", "timed", "novel")
	master.Must(largeHash("timed", 600)...)
	master.Must("HEXPIRE", "timed", "100000", "FIELDS", "1", "0")
	master.Must("XADD", "novel", "IDMP", "producer", "token", "*", "f", "v")
	master.requireCopies(replica)
	if seed%3 == 0 {
		want, counts := master.server.Dump(t), keyCounts(master)
		master.Must("DEBUG", "RELOAD")
		requireData(t, want, master.server, "after DEBUG RELOAD")
		require.Equal(t, counts, keyCounts(master))
	}
	require.Equal(t, keyCounts(master), keyCounts(replica))
}

// keyCounts is INFO's count of keys, deadlines and hashes with deadlines.
func keyCounts(m *member) (counts []string) {
	for line := range strings.Lines(m.Must("INFO", "keyspace").Text) {
		if parts := strings.Split(strings.TrimSpace(line), ","); len(parts) == 4 {
			counts = append(counts, fmt.Sprint(parts[0], parts[1], parts[3]))
		}
	}
	return counts
}

func evictAll(m *member) {
	m.Must("CONFIG", "SET", "maxmemory", "1")
	m.await("eviction", func() bool { return len(keyCounts(m)) == 0 })
	m.Must("CONFIG", "SET", "maxmemory", "0")
}

func expireAll(m *member) { onEveryKey(m, "PEXPIRE", "1") }
func deleteAll(m *member) { onEveryKey(m, "UNLINK") }

func onEveryKey(m *member, name string, args ...string) {
	for db := 15; db >= 0; db-- {
		m.Must("SELECT", strconv.Itoa(db))
		for _, key := range m.Must("KEYS", "*").Texts() {
			m.Must(append(command{name, key}, args...)...)
		}
	}
}
