package engine

import (
	"github.com/redpoll/redpoll/internal/keyspace"
)

const (
	// MaxFeedBytes is the most that a transport should feed at a time. A turn
	// covers more, so that a client's backlog shrinks however fast it sends.
	MaxFeedBytes = 64 << 10
	maxTurnBytes = 2 * MaxFeedBytes

	maxGuestInputBytes = 1 << 20
	maxHintsPerRequest = 128
	// prefetchWindow is about as many keys as the first-level cache keeps until they are used.
	prefetchWindow = 32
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
	start    int // in its turn's data
	hintsEnd int // in Lane.hints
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
	l.turns = append(l.turns, turn{client: c, data: data, fed: len(data)})
	t := &l.turns[len(l.turns)-1]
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
	c := t.client
	c.parser.MaxBulk, c.parser.Guest = l.engine.MaxValueBytes(), c.NeedsAuth()
	for t.parsed < len(t.data) && !t.more {
		first, start, size := len(l.args), t.parsed, 0
		if l.args, size, t.err = c.parser.Parse(t.data[start:], l.args); size == 0 {
			return
		}
		t.parsed += size
		if t.more = t.parsed >= maxTurnBytes; len(l.args) == first {
			continue
		}
		l.requests = append(l.requests, batchedRequest{start: start})
		r := &l.requests[len(l.requests)-1]
		r.args = l.args[first:]
		if c.parser.Verbatim {
			r.wire = t.data[start:t.parsed]
		}
		if r.command = l.engine.Commands.Resolve(r.args); r.command != nil {
			l.addHints(c, &r.request)
			// A backlog of commands that each block must not be parsed anew for each.
			t.more = t.more || t.buffered && r.command.Flags&Blocking != 0
		}
		r.hintsEnd = len(l.hints)
		// The request may be AUTH, which lifts the limits on the next.
		t.more = t.more || c.parser.Guest
	}
}

// addHints hashes a request's keys, so that they can be prefetched.
func (l *Lane) addHints(c *Client, r *request) {
	store, limit := l.engine.Keyspace.Store, len(l.hints)+maxHintsPerRequest
	for s := range r.command.Keys {
		spec := &r.command.Keys[s]
		first, last, _ := spec.span(r.args)
		for i := first; i <= last && len(l.hints) < limit; i += spec.Step {
			hint := keyspace.Hint{DB: int32(c.db.Index), Key: store.Hash(r.args[i])}
			if member := r.command.Member; r.hashedArg == 0 {
				if r.hashedArg, r.hash = i, hint.Key; member < 0 {
					member += len(r.args)
				}
				if hint.HasMember = member > 0 && member < len(r.args); hint.HasMember {
					hint.Member = store.Hash(r.args[member])
				}
			}
			l.hints = append(l.hints, hint)
		}
	}
}

func (l *Lane) runBatch() {
	e := l.engine
	// A waiter that has hung up must be gone before anything is pushed for it.
	for i := range l.turns {
		if c := l.turns[i].client; c.ended && c.waiter != nil {
			c.Quit()
		}
	}
	next, prefetched := 0, 0
	for i := range l.turns {
		t := &l.turns[i]
		c := t.client
		t.consumed = t.parsed
		for ; next < t.requestsEnd; next++ {
			r := &l.requests[next]
			if c.closing || c.waiter != nil {
				t.consumed, next = r.start, t.requestsEnd
				break
			}
			if r.hintsEnd > prefetched {
				end := max(r.hintsEnd, min(prefetched+prefetchWindow, len(l.hints)))
				e.Keyspace.Prefetch(l.hints[prefetched:end])
				prefetched = end
			}
			e.dispatch(c, &r.request)
			c.checkOutputLimit()
		}
		l.endTurn(t)
	}
}

// endTurn is the part of a turn's end that needs the lock.
func (l *Lane) endTurn(t *turn) {
	e, c := l.engine, t.client
	l.attend(c)
	if t.fed > 0 {
		c.lastActive = e.Keyspace.Now
		c.Stats.Reads++
		c.Stats.InputBytes += int64(t.fed)
		e.Stats.InputBytes += int64(t.fed)
	}
	c.inputBytes = len(t.data) - t.consumed
	held := c.inputBytes
	if c.tx != nil {
		held += c.tx.size
	}
	// What was parsed beyond a request that blocked is parsed again later.
	interrupted := t.consumed < t.parsed || t.err != nil && c.waiter != nil
	if interrupted {
		c.parser.Reset()
	}
	t.more = t.more || interrupted || c.stalled
	switch {
	case c.closing:
	case t.err != nil && !interrupted:
		e.replyError(c, t.err)
		c.Quit()
	case int64(held) > e.Config().ClientQueryBufferLimit || held > maxGuestInputBytes && c.NeedsAuth():
		e.Stats.InputLimitDrops++
		e.Logger.Warn("closing a client that is past the query buffer limit", "id", c.ID, "addr", c.Peer.Addr, "bytes", held)
		c.Kill()
	case c.ended && (!t.more || c.waiter != nil):
		c.Quit()
	}
}

// endBatch keeps the input that was not consumed, and lets go of the rest.
func (l *Lane) endBatch() {
	const maxKeptArgs = 64 << 10
	pool := &l.engine.buffers
	for i := range l.turns {
		t := &l.turns[i]
		c := t.client
		c.inBatch = false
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
	clear(l.requests)
	clear(l.args)
	l.turns, l.requests, l.args, l.hints = l.turns[:0], l.requests[:0], l.args[:0], l.hints[:0]
	if cap(l.args) > maxKeptArgs {
		l.args = nil
	}
}
