package tests

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

func infoNumber(t *testing.T, c *harness.Client, field string) int {
	t.Helper()
	n, err := strconv.Atoi(c.Info(field))
	require.NoError(t, err, field)
	return n
}

// onKeys pipelines a command, in which "%d" is each number in [from, to), and returns the replies.
func onKeys(c *harness.Client, from, to int, command ...string) (replies []harness.Reply) {
	var requests []byte
	for i := from; i < to; i++ {
		args := make([]string, len(command))
		for j, word := range command {
			args[j] = strings.ReplaceAll(word, "%d", strconv.Itoa(i))
		}
		requests = harness.Encode(requests, args...)
	}
	c.Write(requests)
	for range to - from {
		replies = append(replies, c.Read())
	}
	return replies
}

func countExisting(c *harness.Client, prefix string, n int) (found int) {
	for _, reply := range onKeys(c, 0, n, "EXISTS", prefix+"%d") {
		found += map[string]int{"1": 1}[reply.Text]
	}
	return found
}

func TestEachPolicyKeepsWhatItShould(t *testing.T) {
	const n = 2000
	value := strings.Repeat("v", 200)
	for _, policy := range []string{"lru", "lfu", "lrm", "random", "ttl"} {
		for _, scope := range []string{"allkeys", "volatile"} {
			if policy == "ttl" && scope == "allkeys" {
				continue
			}
			t.Run(scope+"-"+policy, func(t *testing.T) {
				clock := harness.NewClock()
				c := harness.StartRedpoll(t, harness.Config{Clock: clock, Settings: harness.Settings{"maxmemory-policy": scope + "-" + policy}}).Dial(t)
				onKeys(c, 0, n, "SET", "lasting%d", value)
				onKeys(c, 0, n, "SET", "warm%d", value, "EX", "90000")
				onKeys(c, 0, n, "SET", "cold%d", value, "EX", "10000")
				clock.Advance(10 * time.Second)
				if policy == "lrm" {
					onKeys(c, 0, n, "SETRANGE", "warm%d", "0", "w")
					onKeys(c, 0, n, "GET", "cold%d")
				} else {
					onKeys(c, 0, n, "GET", "warm%d")
				}
				limit := infoNumber(t, c, "used_memory") * 9 / 10
				c.Must("CONFIG", "SET", "maxmemory", strconv.Itoa(limit))
				harness.WaitFor(t, "eviction", func() bool { return infoNumber(t, c, "used_memory") <= limit })
				c.Must("CONFIG", "SET", "maxmemory", "0")

				lasting, warm, cold := countExisting(c, "lasting", n), countExisting(c, "warm", n), countExisting(c, "cold", n)
				assert.Equal(t, 3*n-lasting-warm-cold, infoNumber(t, c, "evicted_keys"))
				assert.InDelta(t, 3*n*9/10, lasting+warm+cold, n/10, "no more goes than must")
				assert.Equal(t, scope == "volatile", lasting == n)
				assert.Equal(t, policy != "random", warm == n)
				assert.Less(t, cold, n)
			})
		}
	}
}

func TestTheLimitIsMetFromBothSides(t *testing.T) {
	c := harness.StartRedpoll(t, harness.Config{}).Dial(t)
	c.Must("SETRANGE", "big", "1000000", "x")
	used := infoNumber(t, c, "used_memory")
	c.Must("CONFIG", "SET", "maxmemory", strconv.Itoa(used+1000))
	c.Expect("OK", "SET", "a", "1")
	c.Must("CONFIG", "SET", "maxmemory", strconv.Itoa(used-1000))
	assert.Contains(t, c.Do("SET", "b", "1").Text, "OOM")
	c.Must("DEL", "big")
	c.Expect("OK", "SET", "b", "1")
}

func TestEvictionKeepsPaceWithLargeValues(t *testing.T) {
	const limit = 8 << 20
	c := harness.StartRedpoll(t, harness.Config{Settings: harness.Settings{"maxmemory": strconv.Itoa(limit), "maxmemory-policy": "allkeys-lru"}}).Dial(t)
	onKeys(c, 0, 100_000, "SET", "small%d", strings.Repeat("v", 80))
	onKeys(c, 0, 60, "SETRANGE", "large%d", "500000", "x")
	assert.LessOrEqual(t, infoNumber(t, c, "used_memory"), limit+limit/50)
}

func TestAFewVolatileKeysAreFoundAmongMany(t *testing.T) {
	c := harness.StartRedpoll(t, harness.Config{Settings: harness.Settings{"maxmemory-policy": "volatile-lru"}}).Dial(t)
	onKeys(c, 0, 20_000, "SET", "k%d", "v", "EX", "1000")
	onKeys(c, 3, 20_000, "PERSIST", "k%d")
	c.Must("CONFIG", "SET", "maxmemory", "1")
	assert.Contains(t, c.Do("SET", "more", "v").Text, "OOM")
	c.Expect("(integer) 19997", "DBSIZE")
}

func TestEvictionsReachTheLogAndReplicas(t *testing.T) {
	dir := t.TempDir()
	var kept string
	t.Run("first", func(t *testing.T) {
		settings := harness.Settings{"maxmemory": "1mb", "maxmemory-policy": "allkeys-random"}
		master := harness.StartRedpoll(t, harness.Config{Dir: dir, Settings: settings})
		c := master.Dial(t)
		// A replica holds what its master does, whatever its own limit.
		replica := harness.StartRedpoll(t, harness.Config{Settings: harness.Settings{
			"replicaof": strings.Replace(master.Address, ":", " ", 1), "maxmemory": "1", "maxmemory-policy": "allkeys-random",
		}}).Dial(t)
		c.Must("CONFIG", "SET", "repl-backlog-size", "64kb")
		harness.WaitFor(t, "the link", func() bool { return replica.Info("master_link_status") == "up" })
		onKeys(c, 0, 5000, "SET", "k%d", strings.Repeat("v", 500))
		c.Must("CONFIG", "SET", "maxmemory", "0")
		require.Positive(t, infoNumber(t, c, "evicted_keys"))
		kept = c.Must("KEYS", "*").Sorted(1).String()
		harness.WaitFor(t, "the same keys", func() bool { return replica.Must("KEYS", "*").Sorted(1).String() == kept })
	})
	assert.Equal(t, kept, harness.StartRedpoll(t, harness.Config{Dir: dir}).Dial(t).Must("KEYS", "*").Sorted(1).String())
}

func TestMemoryOfClientsIsBounded(t *testing.T) {
	s := harness.StartRedpoll(t, harness.Config{Settings: harness.Settings{"maxmemory-clients": "1mb"}})
	queue := func(c *harness.Client, bytes int) {
		c.Must("MULTI")
		_ = c.TryWrite(harness.Encode(nil, "SET", "k", strings.Repeat("v", bytes))) // It may be closed part-way.
	}
	admin, below, above := s.Dial(t), s.Dial(t), s.Dial(t)
	queue(below, 1000<<10)
	below.ExpectNext("QUEUED")
	below.Must("DISCARD")
	queue(above, 1030<<10)
	above.Discard()

	// Together they are too many, and the largest that may go does.
	exempt, larger, smaller := s.Dial(t), s.Dial(t), s.Dial(t)
	exempt.Must("CLIENT", "NO-EVICT", "ON")
	for i, c := range []*harness.Client{exempt, smaller} {
		queue(c, (600-500*i)<<10)
		c.ExpectNext("QUEUED")
	}
	queue(larger, 400<<10)
	larger.Discard()
	exempt.Expect("[OK]", "EXEC")
	smaller.Expect("[OK]", "EXEC")
	assert.Equal(t, "2", admin.Info("evicted_clients"))
}

func TestTheDerivedLimitIsShownButNotASetting(t *testing.T) {
	c := harness.StartRedpoll(t, harness.Config{}).Dial(t)
	c.Expect(fmt.Sprintf("[%q, %q]", "maxmemory", "0"), "CONFIG", "GET", "maxmemory")
	assert.LessOrEqual(t, infoNumber(t, c, "maxmemory_effective"), infoNumber(t, c, "total_system_memory")*3/4)
	c.Must("CONFIG", "SET", "maxmemory", "100mb")
	assert.Equal(t, 100<<20, infoNumber(t, c, "maxmemory_effective"))
}
