package engine

import (
	"github.com/redpoll/redpoll/internal/keyspace"
)

// signal notes that a queue's key has changed. The queue may be nil.
func (b *blocking) signal(queue *waitQueue) {
	if queue != nil && !queue.ready {
		queue.ready = true
		b.ready = append(b.ready, queue)
	}
}

// retryWaiters follows a unit, and serves the clients whose keys it changed.
func (e *Engine) retryWaiters() {
	if len(e.blocking.ready) > 0 {
		e.serveWaiters()
	}
}

func (e *Engine) serveWaiters() {
	b := &e.blocking
	e.retrying = true
	// What a slow unit pushed may have expired since. Its caller still has to learn that it was slow.
	if e.clockStale {
		e.readClock()
		e.clockStale = true
	}
	// Serving one key can make another ready, as BLMOVE does.
	for i := 0; i < len(b.ready); i++ { //nolint:intrange // The slice grows.
		queue := b.ready[i]
		queue.ready = false
		for p := queue.ring.next; p != &queue.ring; p = p.next {
			kind := e.kindOf(queue.key.db, queue.key.name)
			if kind == keyspace.None && queue.keen == 0 {
				break
			}
			// A waiter can be dropped by the events that an earlier one causes.
			if w := p.waiter; (w.kind == kind || w.keen()) && w.client.waiter == w {
				e.retry(w)
			}
		}
	}
	clear(b.ready)
	b.ready, e.retrying = b.ready[:0], false
	e.log.endUnit() // for a key that was found expired
}

func (e *Engine) retry(w *waiter) {
	c := w.client
	start := c.Reply.Len()
	e.running = c
	// The user's rules may have changed during the wait.
	if err := c.permit(AtTopLevel, &w.request); err != nil {
		e.refused(c, &w.request, err)
	} else {
		e.call(c, &w.request)
	}
	if c.Reply.Len() != start && c.waiter == w {
		e.wake(c, start)
	}
	e.endUnit(c)
}

// Unblock ends a client's wait with an error, or if that is nil as a timeout
// would. It reports whether the client was waiting.
func (e *Engine) Unblock(c *Client, err error) bool {
	if c.waiter == nil || !c.waitsOnOthers() {
		return false
	}
	if r := &c.waiter.request; r.command != nil {
		stats := &e.commandStats[r.command.ID]
		if e.countCall(c, stats); err != nil {
			stats.Failed++
		}
		if stats.record(0, 1); e.slowFrom <= 0 {
			e.OnSlow(c, r.command, r.args, 0)
		}
	}
	Suspension{c.waiter}.Resume(err, c.waiter.timedOut)
	return true
}

// DisconnectBlocked ends every wait on a key or for replicas with an error, and closes those connections.
func (e *Engine) DisconnectBlocked(err error) {
	for _, c := range e.clients {
		if e.Unblock(c, err) {
			c.Quit()
		}
	}
}

// wake lets a client go on, whose reply starts at a mark.
func (e *Engine) wake(c *Client, replyStart int) {
	if c.waiter.muted {
		c.Reply.Truncate(replyStart)
	}
	e.stopWaiting(c)
	c.lastActive = e.Keyspace.Now()
	c.lane.attend(c)
}

func (e *Engine) stopWaiting(c *Client) {
	w, b := c.waiter, &e.blocking
	if w == nil {
		return
	}
	for i := range w.places {
		// p.next stays, for serveWaiters to go on from.
		p := &w.places[i]
		if p.prev.next, p.next.prev = p.next, p.prev; w.keen() {
			p.queue.keen--
		}
		if p.queue.ring.next == &p.queue.ring {
			delete(b.queues, p.queue.key)
		}
	}
	if w.deadline != 0 {
		b.timeouts.Delete(w)
	}
	c.waiter = nil
	b.waiters--
	e.updateWatched()
}

// timeOutWaiters wakes the clients whose time is up. It returns the next
// deadline, or 0.
func (e *Engine) timeOutWaiters() int64 {
	e.retryWaiters() // those whose key has expired
	for now := e.Keyspace.Now(); ; {
		switch w, found := e.blocking.timeouts.Min(); {
		case !found:
			return 0
		case w.deadline >= now:
			return w.deadline
		case !w.early || w.end != 0 && w.end < now:
			e.Unblock(w.client, nil)
		case e.admission.pauseEnd != 0:
			e.reschedule(w, now+upkeepTick.Milliseconds()) // It would write.
		default:
			w.early = false
			e.reschedule(w, w.end)
			e.retry(w)
		}
	}
}
