package tests

import (
	"testing"
	"time"

	"github.com/redis/rueidis"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

func TestRueidisCacheFollowsTheServer(t *testing.T) {
	t.Parallel()
	for mode, tracking := range map[string][]string{"OPTIN": nil, "BCAST": {"PREFIX", "price:", "BCAST"}} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			server := harness.Redpoll.Start(t, dir, nil)
			shop, err := rueidis.NewClient(rueidis.ClientOption{InitAddress: []string{server.Address}, ClientTrackingOptions: tracking})
			require.NoError(t, err)
			defer shop.Close()

			// Entries outlast the test, so only the server's word can bring a new price.
			awaitPrice := func(want string) {
				t.Helper()
				harness.WaitFor(t, "the cache to hold '"+want+"'", func() bool {
					reply := shop.DoCache(t.Context(), shop.B().Get().Key("price:tea").Cache(), time.Hour)
					price, err := reply.ToString()
					return reply.IsCacheHit() && price == want && (err == nil || rueidis.IsRedisNil(err))
				})
			}
			office := server.Dial(t)
			awaitPrice("")
			office.Must("SET", "price:tea", "3")
			awaitPrice("3")
			office.Must("EVAL", "return redis.call('INCR', KEYS[1])", "1", "price:tea")
			awaitPrice("4")
			office.Must("PEXPIRE", "price:tea", "20")
			awaitPrice("")
			require.NoError(t, shop.Do(t.Context(), shop.B().Set().Key("price:tea").Value("5").Build()).Error())
			awaitPrice("5")
			office.Must("FLUSHALL")
			awaitPrice("")
			office.Must("SET", "price:tea", "6")
			awaitPrice("6")

			office = crashAndReturn(t, server, dir).Dial(t)
			office.Expect("(integer) 7", "INCR", "price:tea")
			awaitPrice("7")
			office.Must("RENAME", "price:tea", "price:chai")
			awaitPrice("")
		})
	}
}
