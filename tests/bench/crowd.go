//go:build linux

package main

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"syscall"
	"time"
)

// A crowd is a row's connections to one server, polled from a single thread.
type crowd struct {
	server    *server
	row       row
	template  *template
	rng       *rand.PCG
	clients   []*client // the senders, then the audience
	epoll     int
	events    []syscall.EpollEvent
	out       []byte
	now       time.Time // of the last poll
	lastHeard time.Time
	result    result
}

type result struct {
	commands int
	tally
	start            time.Time
	elapsed, slowest time.Duration
	idle             time.Duration   // for which the load had nothing to do
	waits            []time.Duration // of each batch, if they were paced
}

func (r result) rate() float64 { return float64(r.commands) / r.elapsed.Seconds() }

// gather connects, and waits for each connection's first reply so that accepting is not timed.
func gather(s *server, r row) (*crowd, error) {
	epoll, err := syscall.EpollCreate1(syscall.EPOLL_CLOEXEC)
	if err != nil {
		return nil, err
	}
	c := &crowd{server: s, row: r, template: newTemplate(r.commands, r.data), rng: rand.NewPCG(5, 6),
		epoll: epoll, events: make([]syscall.EpollEvent, r.conns+r.audience)}
	c.template.zipf = r.zipf
	buffer, greeting := make([]byte, bufferBytes), newTemplate(cmp.Or(r.greeting, "PING"), r.data)
	for i := range r.conns + r.audience {
		if i == r.conns {
			greeting = newTemplate(cmp.Or(r.listen, "PING"), r.data)
		}
		if err := c.join(buffer, greeting); err != nil {
			c.close()
			return nil, err
		}
	}
	for _, cl := range c.clients {
		if err := cl.await(0); err != nil {
			c.close()
			return nil, err
		}
	}
	return c, nil
}

func (c *crowd) join(buffer []byte, greeting *template) error {
	cl, err := dial(c.server, buffer)
	if err != nil {
		return err
	}
	cl.number = len(c.clients)
	c.clients = append(c.clients, cl)
	if err := cl.send(greeting.render(nil, c.rng, place{conn: cl.number}), greeting.commands); err != nil {
		return err
	}
	// Waiting now and then keeps the listener's backlog from overflowing.
	if len(c.clients)%100 == 0 {
		if err := cl.await(0); err != nil {
			return err
		}
	}
	return syscall.EpollCtl(c.epoll, syscall.EPOLL_CTL_ADD, cl.fd, &syscall.EpollEvent{Events: syscall.EPOLLIN, Fd: int32(cl.number)})
}

func (c *crowd) close() {
	for _, cl := range c.clients {
		cl.close()
	}
	_ = syscall.Close(c.epoll)
}

func (c *crowd) senders() []*client  { return c.clients[:c.row.conns] }
func (c *crowd) audience() []*client { return c.clients[c.row.conns:] }

// copies is how many of the row's template make a batch.
func (c *crowd) copies() int { return max(1, c.row.depth/c.template.commands) }

// render returns copies of a template, which last until its next call.
func (c *crowd) render(cl *client, t *template, copies int) (wire []byte, commands int) {
	c.out = c.out[:0]
	for range copies {
		c.out = t.render(c.out, c.rng, place{index: c.server.sequence, conn: cl.number})
		c.server.sequence++
	}
	return c.out, copies * t.commands
}

func (c *crowd) sendBatch(cl *client, due time.Time) error {
	wire, commands := c.render(cl, c.template, c.copies())
	cl.due = due
	c.result.commands += commands
	return cl.send(wire, commands)
}

func (c *crowd) begin() {
	for _, cl := range c.clients {
		cl.tally = tally{}
	}
	c.now = time.Now()
	c.lastHeard, c.result = c.now, result{start: c.now}
}

func (c *crowd) end() result {
	c.result.elapsed = time.Since(c.result.start)
	for _, cl := range c.clients {
		c.result.replyBytes += cl.replyBytes
		c.result.nulls += cl.nulls
		c.result.strings += cl.strings
	}
	return c.result
}

// poll reads what has arrived, without waiting, and calls answered for each client that now has all its replies.
func (c *crowd) poll(answered func(*client) error) error {
	before := time.Now()
	ready, err := syscall.EpollWait(c.epoll, c.events, 0)
	if c.now = time.Now(); ready <= 0 {
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return err
		}
		if c.result.idle += c.now.Sub(before); c.now.Sub(c.lastHeard) > patience {
			return fmt.Errorf("no reply for %v", patience)
		}
		return nil
	}
	c.lastHeard = c.now
	for _, event := range c.events[:ready] {
		cl := c.clients[event.Fd]
		awaited := cl.pending > 0
		if err := cl.receiveReady(); err != nil {
			return err
		}
		if awaited && cl.pending == 0 {
			if err := answered(cl); err != nil {
				return err
			}
		}
	}
	return nil
}
