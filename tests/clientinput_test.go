package tests

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

// sendOrBeClosed sends a request that may cost its connection before all of it has gone.
func sendOrBeClosed(c *harness.Client, request []byte) {
	_ = c.TryWrite(request)
	c.Discard()
}

func TestLimitOnInputBoundsEachArgument(t *testing.T) {
	const longest = 1<<20 - len("\r\n")
	eachWayIn(t, harness.Settings{"client-query-buffer-limit": "1mb"}, func(t *testing.T, s harness.Server, _ *harness.Clock) {
		c := s.Dial(t)
		c.Must("SET", "below", strings.Repeat("v", longest-16))
		c.Expect("(integer) 30", append([]string{"RPUSH", "many"}, slices.Repeat([]string{strings.Repeat("v", 100_000)}, 30)...)...)
		sendOrBeClosed(s.Dial(t), harness.Encode(nil, "SET", "above", strings.Repeat("v", longest+1)))

		queuer := s.Dial(t)
		queuer.Must("MULTI")
		queuer.Must("SET", "above", strings.Repeat("v", longest-1000))
		sendOrBeClosed(queuer, harness.Encode(harness.Encode(nil, "SET", "above", strings.Repeat("v", 2000)), "EXEC"))
		c.Expect("(integer) 0", "EXISTS", "above")
		assert.Equal(t, "2", c.Info("client_query_buffer_limit_disconnections"))
	})
}

func TestRequestPastMaxmemoryClientsDoesNotRun(t *testing.T) {
	eachWayIn(t, harness.Settings{"maxmemory-clients": "1mb"}, func(t *testing.T, s harness.Server, _ *harness.Clock) {
		c := s.Dial(t)
		c.Must("SET", "below", strings.Repeat("v", 1000<<10))
		sendOrBeClosed(s.Dial(t), harness.Encode(nil, "SET", "above", strings.Repeat("v", 1<<20)))
		c.Expect("(integer) 0", "EXISTS", "above")
		assert.Equal(t, "1", c.Info("evicted_clients"))
	})
}

func TestHangingUpBehindMuchInputCancelsPausedWrites(t *testing.T) {
	eachWayIn(t, nil, func(t *testing.T, s harness.Server, _ *harness.Clock) {
		admin := s.Dial(t)
		admin.Must("CLIENT", "PAUSE", "60000", "WRITE")
		for _, input := range [][]byte{
			harness.Encode(nil, "SET", "k", strings.Repeat("v", 1<<20)),
			bytes.Repeat(harness.Encode(nil, "INCR", "k"), 50_000),
		} {
			leaver := s.Dial(t)
			leaver.Write(input)
			admin.WaitBlocked(1)
			leaver.Close()
			admin.WaitBlocked(0)
		}
		admin.Must("CLIENT", "UNPAUSE")
		admin.Expect("(integer) 0", "EXISTS", "k")
	})
}

func TestTrackingCountsAsMemory(t *testing.T) {
	const keys, nameBytes = 300, 1000
	s := harness.StartRedpoll(t, harness.Config{Settings: harness.Settings{"maxmemory-clients": "200kb", "maxmemory-policy": "allkeys-lru"}})
	admin, reader, listener := s.Dial(t), s.Dial(t), s.Dial(t)
	request := []string{"CLIENT", "TRACKING", "ON", "BCAST"}
	for i := range keys {
		request = append(request, "PREFIX", fmt.Sprintf("%0*d", nameBytes/2+100, i))
	}
	sendOrBeClosed(listener, harness.Encode(nil, request...))
	assert.Equal(t, "1", admin.Info("evicted_clients"))

	name := func(i int) string { return fmt.Sprintf("%0*d", nameBytes, i) }
	reader.Must("CLIENT", "TRACKING", "ON")
	for i := range keys {
		admin.Must("SET", name(i), "v")
	}
	before := infoNumber(t, admin, "used_memory")
	for i := range keys {
		reader.Must("GET", name(i))
	}
	used := infoNumber(t, admin, "used_memory")
	assert.Greater(t, used-before, keys*nameBytes)

	// Each key takes its name out of the table too, so about half of them are enough.
	admin.Must("CONFIG", "SET", "maxmemory", strconv.Itoa(used-250*nameBytes))
	harness.WaitFor(t, "eviction to end", func() bool { return infoNumber(t, admin, "used_memory") <= used-250*nameBytes })
	assert.Less(t, infoNumber(t, admin, "evicted_keys"), 200)
}

func TestWaiterIsNotServedWhatExpiredDuringASlowTransaction(t *testing.T) {
	sameOnRedis(t, harness.Settings{"enable-debug-command": "yes"}, func(s harness.Server) []string {
		c, waiter := s.Dial(t), s.Dial(t)
		waiter.Send("BLPOP", "k", "0")
		c.WaitBlocked(1)
		c.Must("MULTI")
		c.Must("RPUSH", "k", "stale")
		c.Must("PEXPIRE", "k", "5")
		c.Must("DEBUG", "SLEEP", "0.02")
		c.Must("EXEC")
		c.Must("RPUSH", "k", "fresh")
		return waiter.Read().Texts()
	})
}
