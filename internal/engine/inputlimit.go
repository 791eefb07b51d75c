package engine

import "slices"

// As in Redis, client-query-buffer-limit bounds one argument, a transaction, and what waits
// behind a blocked command. A request of many arguments may be longer.
const (
	// maxGuestInputBytes is also the least that the limit can be.
	maxGuestInputBytes = 1 << 20
	// maxRequestBytes bounds any request, unless the limit is higher.
	maxRequestBytes = 2 << 30
)

func (c *Client) queuedBytes() int {
	if c.tx == nil {
		return 0
	}
	return c.tx.size
}

// checkArrived precedes a turn's requests, so that the read which passes a limit cannot also run them.
func (c *Client) checkArrived(t *turn, requests []batchedRequest) {
	if c.closing || c.internal || len(requests) == 0 {
		return
	}
	limit := c.engine.Config().ClientQueryBufferLimit
	tooLong := func(arg []byte) bool { return int64(len(arg)+len("\r\n")) > limit }
	hasTooLong := func(r batchedRequest) bool { return slices.ContainsFunc(r.args, tooLong) }
	c.inputBytes = len(t.data)
	if int64(c.queuedBytes()+t.parsed) > limit && (c.queuedBytes() > 0 || slices.ContainsFunc(requests, hasTooLong)) {
		c.dropForInput()
		return
	}
	c.checkOutputLimit()
}

// holdsTooMuch follows a turn that has left more than maxGuestInputBytes.
func (c *Client) holdsTooMuch() bool {
	limit, held := c.engine.Config().ClientQueryBufferLimit, int64(c.inputBytes+c.queuedBytes())
	if c.NeedsAuth() || held > max(limit, maxRequestBytes) {
		return true
	}
	// One that is postponed is throttled instead.
	return !c.postponed && held-int64(c.parser.Checked()) > limit
}

func (c *Client) dropForInput() {
	c.engine.Stats.InputLimitDrops++
	c.engine.Logger.Warn("closing a client that is past the query buffer limit", "id", c.ID, "addr", c.Peer.Addr, "bytes", c.inputBytes+c.queuedBytes())
	c.Kill()
}

// readAheadBytes is how much input is taken from a postponed client. A hang-up lies behind all that it
// sent, and must be seen during a pause, or its writes would run afterwards. A slow disk only holds it back.
func (e *Engine) readAheadBytes() int64 {
	if !e.Paused() {
		return maxTurnBytes
	}
	return max(min(e.Config().ClientQueryBufferLimit, e.clientsLimit())/2, maxTurnBytes)
}
