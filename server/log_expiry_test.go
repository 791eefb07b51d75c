package server

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/redpoll/redpoll/internal/engine"
)

func TestKeysFoundExpiredAreWrappedOnlyIfNamedOrInATransaction(t *testing.T) {
	for requests, wrapped := range map[string]bool{
		"SCAN 0": false, "KEYS *": false, "RANDOMKEY\nRANDOMKEY\nRANDOMKEY": false,
		"MGET a b c": true, "MULTI\nSCAN 0\nEXEC": true, `EVAL "redis.call('SCAN', 0)" 0`: true,
	} {
		t.Run(requests, func(t *testing.T) {
			now := time.Unix(1000, 0)
			e := assembled(t, Options{Now: func() time.Time { return now }}).engine
			e.SetSweeping(false)
			lane := e.NewLane(func() {})
			c := lane.Connect(engine.Peer{Local: true})
			lane.Feed(c, []byte("MSETEX 3 a 1 b 2 c 3 EX 1\n"))
			lane.Run()
			var log []byte
			e.SetLog(func(head, tail []byte) { log = append(append(log, head...), tail...) })
			now = now.Add(time.Minute)
			lane.Feed(c, []byte(requests+"\n"))
			lane.Run()
			logged := readable(t, log)
			assert.Equal(t, 3, strings.Count(logged, "DEL"), logged)
			assert.Equal(t, wrapped, strings.Contains(logged, "MULTI"), logged)
		})
	}
}
