package engine

import (
	"sync/atomic"

	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/resp"
)

// A Lane is a transport's way into the engine. It gathers the requests of its
// clients into a batch, outside the lock, and runs the batch under it.
//
// The methods of a Lane, and Outbox, Sent, Finished, Abandoned and WantsInput on its clients,
// are called without the lock and by one goroutine at a time.
type Lane struct {
	engine  *Engine
	wake    func()
	replays bool // it waits for a script to end, where others are answered BUSY

	// The batch.
	turns      []turn
	requests   []batchedRequest
	args       [][]byte
	prefetcher keyspace.Prefetcher

	revisits []*Client // with work left over for the next batch
	served   []*Client
	wrote    bool

	attention []*Client // with output or a change of state; guarded by the lock
}

// connection is the part of a Client that its lane owns. Others may only read
// the fields that change under the lock.
type connection struct {
	lane   *Lane
	parser resp.Parser
	input  inputBuffer
	ended  bool // no more input will come

	outbox      [][]byte
	firstChunks [2][]byte // backs a short outbox
	outboxSent  int       // of its first chunk
	outboxBytes atomic.Int64

	inBatch, inRevisits bool

	// These change under the lock.
	inAttention          bool
	behind               bool // it has more output than its outbox
	outboxNeeds          int64
	held, listed         bool // its outbox is not safe yet, and it is in safety.held
	throttled            bool
	overflowed           bool
	stalled              bool // it is blocked, so its input only accumulates
	finishing, abandoned bool // the lane's copies of closing and killed
	inputBytes           int
}

// NewLane returns a lane. The engine calls wake, with the lock held, when the
// lane should Run although it was fed nothing. It needs no lock.
func (e *Engine) NewLane(wake func()) *Lane { return &Lane{engine: e, wake: wake} }

func (l *Lane) lock() {
	if l.replays {
		l.engine.lockIdle()
	} else {
		l.engine.mu.Lock()
	}
	l.engine.lane = l
	l.engine.readClock()
}

func (l *Lane) unlock() {
	l.engine.lane = nil
	l.engine.mu.Unlock()
}

// Connect adds a client. If it is refused, the next Run says so.
func (l *Lane) Connect(peer Peer) *Client {
	e, c := l.engine, l.newClient(peer)
	l.lock()
	defer l.unlock()
	if e.register(c); c.closing {
		l.revisit(c)
	}
	return c
}

func (l *Lane) newClient(peer Peer) *Client {
	buffers := &l.engine.buffers
	c := &Client{Peer: peer, Reply: newWriter(buffers), deferredPushes: resp.NewBuffer(buffers), engine: l.engine}
	c.lane = l
	return c
}

// Disconnect removes a client whose connection is closed.
func (l *Lane) Disconnect(c *Client) {
	l.lock()
	defer l.unlock()
	if c.Kill(); !c.overran {
		c.release()
	}
	c.finishing, c.abandoned = true, true
	l.revisit(c) // Kill asked for attention, and only a Run lets go of the client
}

func (c *Client) release() {
	// Otherwise its buffers would keep writes refused, or cost keys, until the next count.
	if m := &c.engine.memory; c.Role == RoleNormal && c.pendingBytes()+c.inputBytes > 0 {
		m.clients = max(m.clients-c.memoryBytes(), 0)
		c.engine.updateRoom()
	}
	c.Reset()
	c.Reply.Clear()
}

// attend has the next Run, or the present one, look at a client. The lock is held.
func (l *Lane) attend(c *Client) {
	if c.inAttention {
		return
	}
	c.inAttention = true
	l.attention = append(l.attention, c)
	if len(l.attention) == 1 && l.engine.lane != l {
		l.wake()
	}
}

func (l *Lane) revisit(c *Client) {
	if !c.inRevisits {
		c.inRevisits = true
		l.revisits = append(l.revisits, c)
	}
}

// Pending reports whether Run has work even if nothing more is fed.
func (l *Lane) Pending() bool { return len(l.revisits) > 0 || len(l.turns) > 0 }

// Full reports whether the batch should run before more is fed. A larger one
// would save little, and keep its first clients waiting.
func (l *Lane) Full() bool { return len(l.requests) >= 256 }

// Run runs the batch. It returns the clients that have output or are Finished,
// in a slice that is valid until the next Run.
func (l *Lane) Run() []*Client {
	for _, c := range l.revisits {
		if c.inRevisits = false; !c.inBatch {
			l.addTurn(c, nil)
		}
	}
	clear(l.revisits)
	l.revisits = l.revisits[:0]

	l.lock()
	before := l.engine.Position()
	l.runBatch()
	l.wrote = l.engine.Position() != before
	l.engine.upkeepIfDue()
	l.engine.sendBroadcasts()
	clear(l.served)
	l.served, l.attention = l.attention, l.served[:0]
	for _, c := range l.served {
		c.inAttention = false
		c.collect()
		wasStalled := c.stalled
		if c.stalled = c.stuck(); wasStalled && !c.stalled && (c.input.len() > 0 || c.ended) {
			l.revisit(c)
		}
	}
	// Collecting one client's output may have called for another look at one.
	for _, c := range l.attention {
		l.revisit(c)
	}
	l.unlock()

	l.endBatch()
	return l.served
}

// Wrote reports whether the last batch changed the data.
func (l *Lane) Wrote() bool { return l.wrote }
