package tests

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

// eachWayIn runs test on each transport and over TLS, with a clock that stands still.
func eachWayIn(t *testing.T, settings harness.Settings, test func(*testing.T, harness.Server, *harness.Clock)) {
	t.Parallel()
	harness.EachTransport(t, func(t *testing.T, transport harness.Transport) {
		t.Parallel()
		clock := harness.NewClock()
		test(t, harness.StartRedpoll(t, harness.Config{Transport: transport, Settings: settings, Clock: clock}), clock)
	})
	t.Run("TLS", func(t *testing.T) {
		t.Parallel()
		authority, clock := harness.NewAuthority(t), harness.NewClock()
		settings := authority.TLSSettings(t).With(settings)
		harness.StartRedpoll(t, harness.Config{Settings: settings, Clock: clock})
		test(t, settings.OverTLS(authority.Issue(t, "client")), clock)
	})
}

func TestLimitOnClients(t *testing.T) {
	eachWayIn(t, harness.Settings{"maxclients": "2"}, func(t *testing.T, s harness.Server, _ *harness.Clock) {
		first, second := s.Dial(t), s.Dial(t)
		require.True(t, first.Served() && second.Served())
		assert.False(t, s.Dial(t).Served())
		assert.Equal(t, "1", first.Info("rejected_connections"))
		second.Close()
		harness.WaitFor(t, "a client to go", func() bool { return first.Info("connected_clients") == "1" })
		assert.True(t, s.Dial(t).Served())
	})
}

func TestLimitOnSilence(t *testing.T) {
	eachWayIn(t, harness.Settings{"timeout": "10"}, func(t *testing.T, s harness.Server, clock *harness.Clock) {
		above, subscriber := s.Dial(t), s.Dial(t)
		above.Must("PING")
		subscriber.Must("SUBSCRIBE", "news")
		clock.Advance(time.Millisecond)
		below := s.Dial(t)
		below.Must("PING")
		clock.Advance(10 * time.Second)
		above.ExpectClosed()
		assert.True(t, below.Served())
		subscriber.Must("PING")
	})
}

func TestLimitOnInput(t *testing.T) {
	const limit = 1 << 20
	eachWayIn(t, harness.Settings{"client-query-buffer-limit": "1mb"}, func(t *testing.T, s harness.Server, _ *harness.Clock) {
		request := harness.Encode(nil, "SET", "k", strings.Repeat("v", 2*limit))
		admin, c := s.Dial(t), s.Dial(t)
		c.Write(request[:limit])
		harness.WaitFor(t, "the input to be held", func() bool {
			return strings.Contains(admin.Must("CLIENT", "LIST").Text, fmt.Sprintf(" qbuf=%d ", limit))
		})
		c.Write(request[limit : limit+len(harness.Encode(nil, "SET", "k"))+1])
		c.ExpectClosed()
		assert.Equal(t, "1", admin.Info("client_query_buffer_limit_disconnections"))
	})
}

func TestHardLimitOnOutput(t *testing.T) {
	const limit, framing = 100_000, len("$99999\r\n\r\n")
	eachWayIn(t, harness.Settings{"client-output-buffer-limit": "normal 100000 0 0"}, func(t *testing.T, s harness.Server, _ *harness.Clock) {
		below, above := s.Dial(t), s.Dial(t)
		assert.Len(t, below.Must("ECHO", strings.Repeat("v", limit-framing-1)).Text, limit-framing-1)
		above.Send("ECHO", strings.Repeat("v", limit-framing))
		above.ExpectClosed()
	})
}

func TestSoftLimitOnOutput(t *testing.T) {
	eachWayIn(t, harness.Settings{"client-output-buffer-limit": "pubsub 0 1mb 10"}, func(t *testing.T, s harness.Server, clock *harness.Clock) {
		stalled, publisher := s.Dial(t), s.Dial(t)
		stalled.Must("SUBSCRIBE", "feed")
		publisher.Must("PUBLISH", "feed", strings.Repeat("m", 16<<20)) // more than the kernel takes
		for _, step := range []struct {
			time  time.Duration
			drops string
		}{{10 * time.Second, "0"}, {time.Millisecond, "1"}} {
			clock.Advance(step.time)
			publisher.Must("PUBLISH", "feed", "m")
			assert.Equal(t, step.drops, publisher.Info("client_output_buffer_limit_disconnections"))
		}
	})
}

func TestLimitsBeforeAuth(t *testing.T) {
	eachWayIn(t, harness.Settings{"requirepass": "secret"}, func(t *testing.T, s harness.Server, _ *harness.Clock) {
		for above, below := range map[string][]string{
			"*11\r\n":          slices.Repeat([]string{"DEL"}, 10),
			"*1\r\n$16385\r\n": {"GET", strings.Repeat("k", 16384)},
		} {
			c := s.Dial(t)
			c.Expect("(error) NOAUTH Authentication required.", below...)
			c.Write([]byte(above))
			assert.Contains(t, c.Read().Text, "Protocol error: unauthenticated")
			c.ExpectClosed()
		}
	})
}

func TestHTTPRunsNothingBeforeAuth(t *testing.T) {
	eachWayIn(t, harness.Settings{"requirepass": "secret"}, func(t *testing.T, s harness.Server, _ *harness.Clock) {
		for _, head := range []string{"POST / HTTP/1.1\r\n", "GET / HTTP/1.1\r\nHost: localhost\r\n"} {
			c := s.Dial(t)
			c.Write([]byte(head + "\r\nAUTH secret\r\nSET planted 1\r\n"))
			c.Discard()
		}
		c := s.Dial(t)
		c.Must("AUTH", "secret")
		c.Expect("(integer) 0", "DBSIZE")
	})
}
