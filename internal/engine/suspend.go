package engine

import "github.com/redpoll/redpoll/internal/resp"

// A Suspension is a command that waits for something other than a key.
type Suspension struct{ waiter *waiter }

// Suspend makes the client wait once the handler has returned, which must have
// checked MayBlock. If there is a deadline, timedOut writes the reply for it.
// With no timedOut, nothing but Resume ends the wait.
func (c *Call) Suspend(deadline int64, timedOut func(*resp.Writer)) Suspension {
	w := &waiter{client: c.Client, deadline: deadline, timedOut: timedOut}
	c.Engine.startWaiting(w)
	return Suspension{w}
}

// Waiting reports whether the client is still there, and still waits.
func (s Suspension) Waiting() bool { return s.waiter.client.waiter == s.waiter }

// Resume ends the wait with an error, or if that is nil with what reply writes.
func (s Suspension) Resume(err error, reply func(*resp.Writer)) {
	if !s.Waiting() {
		return
	}
	c := s.waiter.client
	start := c.Reply.Len()
	if err != nil {
		c.engine.replyError(c, err)
	} else {
		reply(&c.Reply)
	}
	c.engine.wake(c, start)
}
