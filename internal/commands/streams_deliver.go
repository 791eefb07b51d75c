package commands

import "github.com/redpoll/redpoll/datatypes/stream"

// XREADGROUP gives a consumer new entries, its own pending ones, or those that others left idle.

// deliver gives a consumer at most count entries that are new to its group.
func (r *streamRead) deliver(c *call, g groupView, consumer *stream.Consumer, count int) (n int) {
	var cursor stream.Cursor
	first, before := g.stream.FirstID(), g.LastID
	for g.stream.SeekAfter(&cursor, before); n < count && cursor.Next(); n++ {
		g.stream.Advance(g.Group, cursor.ID, first)
		if r.claims {
			replyClaimed(c, &cursor.Entry, 0, 0)
		} else {
			replyEntry(c, &cursor.Entry, 0)
		}
		if !r.noAck {
			g.Assign(stream.Pending{ID: cursor.ID, Owner: consumer, Time: c.Now(), Deliveries: 1})
		}
	}
	if n == 0 {
		return 0
	}
	if !r.noAck {
		if consumer.Active = c.Now(); c.Logging() {
			g.logDelivered(c, consumer, before, n)
		}
	}
	g.advanced(c)
	return n
}

// logDelivered logs that some entries after an id were delivered for the first time.
func (g groupView) logDelivered(c *call, consumer *stream.Consumer, after stream.ID, count int) {
	var cursor stream.Cursor
	var buffer [idsPerClaim]stream.ID
	for g.stream.SeekAfter(&cursor, after); count > 0; {
		ids := buffer[:0]
		for len(ids) < min(count, idsPerClaim) && cursor.Next() {
			ids = append(ids, cursor.ID)
		}
		g.logClaim(c, stream.Pending{Owner: consumer, Time: c.Now(), Deliveries: 1}, ids...)
		count -= len(ids)
	}
}

// reread gives a consumer the entries after an id that are pending for it.
func (r *streamRead) reread(c *call, g groupView, consumer *stream.Consumer, after stream.ID) (n int) {
	var cursor stream.Cursor
	from, _ := after.Next()
	g.EachPending(from, consumer, func(p stream.Pending) bool {
		if g.stream.Find(&cursor, p.ID) {
			replyEntry(c, &cursor.Entry, 0)
			// As in Redis this is not counted as a change. It is logged, so that copies agree on the count.
			p.Time, p.Deliveries = c.Now(), oneMore(p.Deliveries)
			if g.Assign(p); c.Logging() {
				g.logClaim(c, p, p.ID)
			}
		} else {
			c.Reply.Array(2)
			replyID(c, p.ID)
			c.Reply.NullArray()
		}
		n++
		return n < r.count
	})
	return n
}

// claimIdle gives a consumer the pending entries that have been idle for long enough.
func (r *streamRead) claimIdle(c *call, g groupView, consumer *stream.Consumer) int {
	var buffer [fewIDs]stream.Pending
	idle, now := buffer[:0], c.Now()
	g.EachByAge(func(p stream.Pending) bool {
		if now-p.Time < r.minIdle {
			if due := p.Time + r.minIdle - 1; due > 0 && (r.nextClaim == 0 || due < r.nextClaim) {
				r.nextClaim = due
			}
			return false
		}
		if g.stream.Has(p.ID) {
			idle = append(idle, p)
		}
		return len(idle) < r.count
	})
	var cursor stream.Cursor
	for _, p := range idle {
		g.stream.Find(&cursor, p.ID)
		replyClaimed(c, &cursor.Entry, now-p.Time, p.Deliveries)
		g.redeliver(c, stream.Pending{ID: p.ID, Owner: consumer, Time: now, Deliveries: oneMore(p.Deliveries)})
		consumer.Active = now
	}
	return len(idle)
}

func replyClaimed(c *call, e *stream.Entry, idleMs, deliveries int64) {
	replyEntry(c, e, 2)
	c.Reply.Int(idleMs)
	c.Reply.Int(deliveries)
}
