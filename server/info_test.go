package server

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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

func TestFragmentationLeavesOutTheProgram(t *testing.T) {
	const mib = 1 << 20
	for name, test := range map[string]struct {
		resident, used, bytes int64
		ratio                 float64
	}{
		"empty":              {resident: 16 * mib, used: 600, ratio: 1},
		"with holes":         {resident: 150 * mib, used: 84 * mib, ratio: 1.5, bytes: 50 * mib},
		"program paged out":  {resident: 90 * mib, used: 84 * mib, ratio: 1},
		"data swapped out":   {resident: 42 * mib, used: 84 * mib, ratio: 0.5, bytes: -42 * mib},
		"no figure is given": {used: 84 * mib, ratio: 1},
	} {
		got := memoryState{resident: test.resident, program: 16 * mib}.residentOver(test.used)
		assert.InDelta(t, test.ratio, got.ratio(), 0.001, name)
		assert.Equal(t, test.bytes, got.bytes(), name)
	}
}

func TestSmallServerReportsNoFragmentation(t *testing.T) {
	s := assembled(t, Options{})
	lane := s.engine.NewLane(func() {})
	client := lane.Connect(engine.Peer{Local: true})
	for _, request := range []string{"PING\n", "SET k v\n"} {
		lane.Feed(client, []byte(request))
		lane.Run()
		var r report
		s.infoMemory(&r)
		assert.Contains(t, r.fields, reportField{name: "allocator_frag_ratio", value: "1.00"})
		for _, f := range r.fields {
			if strings.HasSuffix(f.name, "_ratio") {
				ratio, err := strconv.ParseFloat(f.value, 64)
				require.NoError(t, err)
				assert.InDelta(t, 1.5, ratio, 0.5, f.name)
			}
		}
	}
}
