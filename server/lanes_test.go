package server

import (
	"bytes"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/resp"
)

// A waiter's request runs on the lane that wakes it, while its own lane parses without
// the lock. Sockets would hide a fault in that from the race detector.
func TestWaiterIsServedWhileItsLaneParses(t *testing.T) {
	e := assembled(t, Options{}).engine
	e.SetSafe(engine.GateDisk, 0)
	wire := func(command string) []byte { return resp.AppendRequest(nil, bytes.Fields([]byte(command))...) }
	own, waking := e.NewLane(func() {}), e.NewLane(func() {})
	waiter, neighbour := own.Connect(engine.Peer{Local: true}), own.Connect(engine.Peer{Local: true})
	writer := waking.Connect(engine.Peer{Local: true})
	own.Feed(waiter, wire("XREAD BLOCK 0 STREAMS s $"))
	own.Run()

	var parsing sync.WaitGroup
	parsing.Go(func() { own.Feed(neighbour, wire("GET k")) })
	waking.Feed(writer, wire("XADD s 1-1 field value"))
	waking.Run()
	parsing.Wait()
	own.Run()

	e.SetSafe(engine.GateDisk, engine.Ungated)
	own.Run()
	require.Contains(t, string(bytes.Join(waiter.Outbox(nil, 1<<10), nil)), "value")
}
