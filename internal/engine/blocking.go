package engine

import (
	"github.com/google/btree"

	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/resp"
)

// A blocked client waits in a queue on each of its keys. When one of them has
// changed, and the writer's whole unit has ended, its command is run again.

const errBlocked Error = "the client now waits"

type blocking struct {
	queues   map[dbKey]*waitQueue
	ready    []*waitQueue
	timeouts *btree.BTreeG[*waiter]
	waiters  int
}

// A waiter is a blocked client's command.
type waiter struct {
	client   *Client
	request  request
	kind     keyspace.Kind
	deadline int64 // 0 for none
	// If early is set, the command is run again at deadline, and the wait ends at end.
	early    bool
	end      int64
	muted    bool // by CLIENT REPLY
	places   []place
	timedOut func(*resp.Writer) // nil if the wait cannot be cut short
}

type waitQueue struct {
	key   dbKey
	ring  place // whose next is the oldest, and whose prev the newest
	ready bool
	keen  int // how many of its waiters are
}

// keen reports whether the command fails once its key is gone, as XREADGROUP does.
func (w *waiter) keen() bool { return w.kind == keyspace.Stream && w.request.command.Flags&Write != 0 }

type place struct {
	prev, next *place
	queue      *waitQueue
	waiter     *waiter
}

func newBlocking() blocking {
	return blocking{queues: map[dbKey]*waitQueue{}, timeouts: btree.NewG(16, func(a, b *waiter) bool {
		return a.deadline < b.deadline || a.deadline == b.deadline && a.client.ID < b.client.ID
	})}
}

// MayBlock reports whether the command may wait, which inside a transaction it may not.
func (c *Call) MayBlock() bool { return c.Engine.depth == 1 && !c.Client.internal }

// Block makes the client wait until one of the keys holds a kind of value, or
// until a deadline unless that is 0. The handler returns what Block returns. If
// the command may not wait, it times out at once.
func (c *Call) Block(kind keyspace.Kind, keys [][]byte, deadline int64) error {
	e, b := c.Engine, &c.Engine.blocking
	if !c.MayBlock() {
		c.Reply.NullArray()
		return nil
	}
	if c.Client.waiter != nil {
		return errBlocked // It was run again in vain, and keeps its place.
	}
	w := &waiter{client: c.Client, kind: kind, deadline: deadline, timedOut: (*resp.Writer).NullArray, places: make([]place, 0, len(keys))}
	w.request = request{command: c.Command, args: (&savedArgs{args: make([][]byte, 0, len(c.Args))}).save(c.Args)}
	for _, name := range keys {
		queue := b.queues[dbKey{c.DB.Index, string(name)}]
		if queue == nil {
			queue = &waitQueue{key: dbKey{c.DB.Index, string(name)}}
			queue.ring.prev, queue.ring.next = &queue.ring, &queue.ring
			b.queues[queue.key] = queue
		}
		if newest := queue.ring.prev; newest.waiter != w {
			w.places = append(w.places, place{newest, &queue.ring, queue, w})
			newest.next = &w.places[len(w.places)-1]
			if queue.ring.prev = newest.next; w.keen() {
				queue.keen++
			}
		}
	}
	e.startWaiting(w)
	return errBlocked
}

// RetryAfter follows Block. It has the command run again once a time has passed,
// whether or not a key changes.
func (c *Call) RetryAfter(ms int64) {
	w := c.Client.waiter
	if w == nil || !c.MayBlock() || w.deadline != 0 && w.deadline <= ms {
		return
	}
	if !w.early {
		w.early, w.end = true, w.deadline
	}
	c.Engine.reschedule(w, ms)
}

func (e *Engine) reschedule(w *waiter, deadline int64) {
	e.blocking.timeouts.Delete(w)
	if w.deadline = deadline; deadline != 0 {
		e.blocking.timeouts.ReplaceOrInsert(w)
		e.upkeepBy(deadline + 1)
	}
}

// Wake has those who wait on a key run again, after a change that WATCH does not see.
func (c *Call) Wake(key []byte) {
	b := &c.Engine.blocking
	b.signal(b.queues[dbKey{c.DB.Index, string(key)}])
}

func (e *Engine) startWaiting(w *waiter) {
	if w.deadline != 0 {
		e.reschedule(w, w.deadline)
	}
	w.client.waiter = w
	e.blocking.waiters++
	e.updateWatched()
}

// waitsOnOthers reports whether the client is blocked or paused for as long as others please.
func (c *Client) waitsOnOthers() bool {
	return c.waiter != nil && c.waiter.timedOut != nil || c.postponed && c.engine.Paused()
}

// stuck reports whether the client can run nothing for now.
func (c *Client) stuck() bool { return c.waiter != nil || c.postponed || c.overran }

// Blocked returns how many clients wait, how many of those have a timeout, and
// on how many keys they wait. As in Redis, those that a pause holds count too.
func (e *Engine) Blocked() (clients, timed, keys int) {
	for _, c := range e.admission.postponed {
		if !c.closing {
			clients++
		}
	}
	return clients + e.blocking.waiters, e.blocking.timeouts.Len(), len(e.blocking.queues)
}

// KeenKeys counts the keys whose deletion would end a client's wait.
func (e *Engine) KeenKeys() (keys int) {
	for _, queue := range e.blocking.queues {
		keys += min(queue.keen, 1)
	}
	return keys
}
