package engine

import (
	"cmp"
	"slices"
)

const (
	// MaxFeedBytes is the most that a transport should feed at a time. A turn
	// covers more, so that a client's backlog shrinks however fast it sends.
	MaxFeedBytes = 64 << 10
	maxTurnBytes = 2 * MaxFeedBytes
)

// A turn is one client's share of a batch.
type turn struct {
	client      *Client
	data        []byte // its input, from the first request on
	buffered    bool   // data lies in the client's input buffer
	fed         int    // how much of data is new
	requestsEnd int    // in Lane.requests
	err         error  // what follows the last request
	more        bool   // data may hold more requests than were parsed
	parsed      int    // bytes
	consumed    int    // bytes, by the requests that ran
}

type batchedRequest struct {
	request
	start int // in its turn's data
}

// Feed adds a client's new input to the batch, once between two Runs. The bytes
// must not change until Run returns.
func (l *Lane) Feed(c *Client, data []byte) { l.addTurn(c, data) }

// EndInput says that a client will send no more. Its requests so far are still
// answered, unless one would have to wait.
func (l *Lane) EndInput(c *Client) {
	c.ended = true
	l.revisit(c)
}

func (l *Lane) addTurn(c *Client, data []byte) {
	c.inBatch = true
	t := extend(&l.turns)
	t.client, t.data, t.fed = c, data, len(data)
	if c.finishing {
		t.data = nil
	} else if t.buffered = c.input.len() > 0 || c.stalled; t.buffered {
		t.data = c.input.append(&l.engine.buffers, data, c.parser.Needed())
	}
	if !c.stalled {
		l.parse(t)
	}
	t.requestsEnd = len(l.requests)
}

func (l *Lane) parse(t *turn) {
	c, data := t.client, t.data
	c.parser.MaxBulk, c.parser.Guest = l.engine.maxBulk(), c.NeedsAuth()
	limit := min(len(data), maxTurnBytes)
	if c.parser.Guest {
		limit = min(limit, 1) // The request may be AUTH, which lifts the limits on the next.
	}
	for t.parsed < limit {
		rest, first := data[t.parsed:], len(l.args)
		args, size, err := c.parser.Parse(rest, l.args)
		if l.args = args; size == 0 {
			t.err = err
			return
		}
		if t.parsed += size; len(args) == first {
			continue
		}
		r := extend(&l.requests)
		if r.start, r.args, r.wire = t.parsed-size, args[first:], rest[:size]; !c.parser.Verbatim {
			r.wire = nil
		}
		r.command = l.engine.Commands.Resolve(r.args)
		l.addHints(c.db, &r.request)
		// A backlog of commands that each block must not be parsed anew for each.
		if t.buffered && r.command != nil && r.command.Flags&Blocking != 0 {
			break
		}
	}
	t.more = t.parsed < len(data)
}

// extend appends an element for the caller to fill in. It is blank, or as the
// caller last left it. Appending a literal would build it in pieces on the stack
// and then copy it whole, which stalls the processor.
func extend[T request | batchedRequest | turn](list *[]T) *T {
	n := len(*list)
	if n == cap(*list) {
		*list = slices.Grow(*list, 1)
	}
	*list = (*list)[:n+1]
	return &(*list)[n]
}

func (l *Lane) runBatch() {
	e := l.engine
	// A waiter that has hung up must be gone before anything is pushed for it.
	for i := range l.turns {
		if c := l.turns[i].client; c.ended && c.waitsOnOthers() {
			c.Quit()
		}
	}
	next, spare := 0, e.SpareBytes()
	for i := range l.turns {
		t := &l.turns[i]
		c := t.client
		t.consumed, c.Reply.Limit = t.parsed, int(cmp.Or(c.outputLimit().HardBytes, spare))
		e.Keyspace.SetNoTouch(c.NoTouch)
		if c.internal {
			e.setReplaying(true)
		}
		requests := l.requests[next:t.requestsEnd]
		if t.buffered || c.tx != nil {
			c.checkArrived(t, requests)
		}
		l.runRequests(t, requests)
		next = t.requestsEnd
		if c.internal {
			if e.setReplaying(false); c.onTurn != nil && !c.closing {
				c.onTurn()
			}
		}
		l.endTurn(t)
	}
}

// runRequests stops early if the client has to wait, or is going.
func (l *Lane) runRequests(t *turn, requests []batchedRequest) {
	e, c := l.engine, t.client
	for i := range requests {
		r := &requests[i]
		if c.closing || c.stuck() || e.admission.pauses != 0 && e.postpone(c, &r.request) {
			t.consumed = r.start
			return
		}
		l.prefetcher.Prepare(e.Keyspace, int(r.hints.end))
		if r.command != nil && c.flagsOf(r.command)&Scripted != 0 && !e.overrun.busy {
			e.dispatchScripted(c, &r.request)
		} else {
			e.dispatch(c, &r.request)
		}
	}
}

// endTurn is the part of a turn's end that needs the lock.
func (l *Lane) endTurn(t *turn) {
	e, c := l.engine, t.client
	l.attend(c)
	if t.buffered {
		// These may still refer to the buffer, which can be huge.
		e.spareTx, e.calls = nil, [maxCallDepth]Call{}
		e.Keyspace.ForgetNames()
	}
	if t.fed > 0 {
		c.lastActive = e.Keyspace.Now()
		c.Stats.Reads++
		e.Stats.Reads++
		c.Stats.InputBytes += int64(t.fed)
		if c.Role == RoleMaster {
			e.Stats.MasterBytes += int64(t.fed)
		} else if !c.internal {
			e.Stats.InputBytes += int64(t.fed)
		}
	}
	c.inputBytes = len(t.data) - t.consumed
	if c.tx != nil {
		c.tx.outliveBatch()
	}
	c.checkOutputLimit()
	c.Reply.Limit = 0 // Push checks for itself.
	// What was parsed beyond a request that blocked is parsed again later.
	interrupted := t.consumed < t.parsed || t.err != nil && c.stuck()
	if interrupted {
		c.parser.Reset()
	}
	t.more = t.more || interrupted || c.stalled
	switch {
	case c.closing || c.internal:
	case t.err != nil && !interrupted:
		e.replyError(c, t.err)
		c.Quit()
	case c.inputBytes+c.queuedBytes() > maxGuestInputBytes && c.holdsTooMuch():
		c.dropForInput()
	case c.ended && (!t.more && !c.stuck() || c.waitsOnOthers()):
		c.Quit()
	}
}

// endBatch keeps the input that was not consumed, and lets go of the rest.
func (l *Lane) endBatch() {
	const maxKeptArgs = 64 << 10
	pool, pooled := &l.engine.buffers, false
	for i := range l.turns {
		t := &l.turns[i]
		c := t.client
		c.inBatch, pooled = false, pooled || t.buffered
		switch {
		case c.finishing:
			c.input.drop(pool, c.input.len())
		case t.buffered:
			c.input.drop(pool, t.consumed)
		case t.consumed < len(t.data):
			c.input.append(pool, t.data[t.consumed:], c.parser.Needed())
		}
		if t.more && !c.stalled && !c.finishing && (c.input.len() > 0 || c.ended) {
			l.revisit(c)
		}
	}
	clear(l.turns)
	// Requests that lie in the transport's own buffer keep nothing alive.
	if pooled {
		clear(l.requests)
		clear(l.args)
	}
	l.turns, l.requests, l.args = l.turns[:0], l.requests[:0], l.args[:0]
	l.prefetcher.Reset()
	if cap(l.args) > maxKeptArgs {
		l.args = nil
	}
}
