package server

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/redpoll/redpoll/internal/engine"
)

func TestInfoCountsKeysWhoseDeletionEndsAWait(t *testing.T) {
	s := assembled(t, Options{})
	lane := s.engine.NewLane(func() {})
	for _, requests := range []string{"BLPOP l 0\n", "XGROUP CREATE s g $ MKSTREAM\nXREADGROUP GROUP g c BLOCK 0 STREAMS s >\n"} {
		lane.Feed(lane.Connect(engine.Peer{Local: true}), []byte(requests))
		lane.Run()
	}
	var r report
	s.infoClients(&r)
	assert.Subset(t, r.fields, []reportField{{name: "total_blocking_keys", value: "2"}, {name: "total_blocking_keys_on_nokey", value: "1"}})
}

func TestRatesComeFromTheLatestSamples(t *testing.T) {
	now := time.Unix(1000, 0)
	m := meters{taken: 2}
	m.samples[0] = sample{now, engine.Stats{Commands: 50, MasterBytes: 100}}
	m.samples[1] = sample{now.Add(2 * time.Second), engine.Stats{MasterBytes: 300, ReplicaBytes: 40}}
	assert.Equal(t, rates{masterBytes: 100, replicaBytes: 20}, m.perSecond())
}
