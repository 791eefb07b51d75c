package server

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/resp"
)

func TestCommonStreamCommandsDoNotAllocate(t *testing.T) {
	s := assembled(t, Options{})
	s.engine.SetLog(func(_, _ []byte) {})
	lane := s.engine.NewLane(func() {})
	client := lane.Connect(engine.Peer{Local: true})
	var pieces [][]byte
	sender := func(times int, commands ...string) func() {
		var wire []byte
		for _, command := range commands {
			wire = resp.AppendRequest(wire, bytes.Fields([]byte(command))...)
		}
		wire = bytes.Repeat(wire, times)
		return func() {
			for lane.Feed(client, wire); lane.Pending(); {
				lane.Run()
				pieces = client.Outbox(pieces[:0], 1<<10)
				for _, piece := range pieces {
					client.Sent(len(piece))
				}
			}
		}
	}
	sender(1, "XGROUP CREATE s g 0 MKSTREAM")()
	const rounds = 200
	send := sender(rounds, "XADD s MAXLEN ~ 100 * event text count 7", "XRANGE s - + COUNT 5", "XREAD COUNT 5 STREAMS s 0",
		"XREADGROUP GROUP g a-consumer-with-a-name-of-some-considerable-length COUNT 5 STREAMS s >", "XACK s g 1-1")
	// A batch may take a buffer, and a pending list a leaf.
	require.Less(t, testing.AllocsPerRun(5, send), float64(rounds/2))
	require.Zero(t, s.engine.Stats.ErrorReplies)
}
