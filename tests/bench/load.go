//go:build linux

package main

import (
	"bytes"
	"slices"
	"strings"
	"time"
)

func until(deadline time.Time) func() bool {
	return func() bool { return time.Now().Before(deadline) }
}

// keepBusy calls send for every sender, and again whenever one is answered, for as long as more says so.
func (c *crowd) keepBusy(more func() bool, send func(*client) error) error {
	for _, cl := range c.senders() {
		if err := send(cl); err != nil {
			return err
		}
	}
	busy := c.row.conns
	answered := func(cl *client) error {
		if cl.number >= c.row.conns {
			return nil
		}
		if c.result.slowest = max(c.result.slowest, c.now.Sub(cl.due)); more() {
			return send(cl)
		}
		busy--
		return nil
	}
	for busy > 0 {
		if err := c.poll(answered); err != nil {
			return err
		}
	}
	return nil
}

// flatOut keeps a batch in flight on each connection. It ends once everyone in the
// audience has had a message for each command.
func (c *crowd) flatOut(more func() bool) (result, error) {
	c.begin()
	if err := c.keepBusy(more, func(cl *client) error { return c.sendBatch(cl, c.now) }); err != nil {
		return result{}, err
	}
	for _, cl := range c.audience() {
		cl.pending += c.result.commands
		if err := cl.await(0); err != nil {
			return result{}, err
		}
	}
	return c.end(), nil
}

// paced sends batches on a fixed timetable. A wait runs from when its batch was
// due, so a server that stalls is charged for those that could not be sent meanwhile.
func (c *crowd) paced(commandsPerSecond float64, commands int) (result, error) {
	perBatch := c.copies() * c.template.commands
	batches, interval := max(1, commands/perBatch), float64(perBatch)/commandsPerSecond*float64(time.Second)
	free, waits := slices.Clone(c.senders()), make([]time.Duration, 0, batches)
	answered := func(cl *client) error {
		free, waits = append(free, cl), append(waits, time.Since(cl.due))
		return nil
	}
	c.begin()
	for sent := 0; len(waits) < batches; {
		for ; sent < batches && len(free) > 0; sent++ {
			due := c.result.start.Add(time.Duration(float64(sent) * interval))
			if due.After(c.now) {
				break
			}
			if err := c.sendBatch(free[len(free)-1], due); err != nil {
				return result{}, err
			}
			free = free[:len(free)-1]
		}
		if err := c.poll(answered); err != nil {
			return result{}, err
		}
	}
	c.result.waits = waits
	return c.end(), nil
}

// feedWorkers counts jobs. The row's first command pushes one, and the audience waits for
// them with the second. No more are out than there are workers, so most find one blocked.
func (c *crowd) feedWorkers(more func() bool) (result, error) {
	pushText, popText, _ := strings.Cut(c.row.commands, "; ")
	push, pop := newTemplate(pushText, c.row.data), newTemplate(popText, c.row.data)
	for _, worker := range c.audience() {
		if worker.pending > 0 { // still blocked since the last round
			continue
		}
		if err := worker.send(c.render(worker, pop, 1)); err != nil {
			return result{}, err
		}
	}
	producer, out := c.clients[0], 0
	answered := func(cl *client) error {
		if cl == producer {
			return nil
		}
		out--
		c.result.commands++
		return cl.send(c.render(cl, pop, 1))
	}
	c.begin()
	for c.result.commands == 0 || more() || out > 0 || producer.pending > 0 {
		if jobs := min(c.row.depth, c.row.audience-out); jobs > 0 && producer.pending == 0 && (c.result.commands == 0 || more()) {
			out += jobs
			if err := producer.send(c.render(producer, push, jobs)); err != nil {
				return result{}, err
			}
		}
		if err := c.poll(answered); err != nil {
			return result{}, err
		}
	}
	return c.end(), nil
}

// followCursors has each connection scan on from its last reply. It counts the items
// that come back, since servers differ in how many a call returns.
func (c *crowd) followCursors(more func() bool) (result, error) {
	head, tail, _ := strings.Cut(c.row.commands, " 0 ")
	calls := 0
	c.begin()
	err := c.keepBusy(more, func(cl *client) error {
		cursor := []byte("0")
		if cl.recording {
			cursor = bytes.SplitN(cl.record, []byte("\r\n"), 4)[2]
		}
		wire := []byte(head + " " + string(cursor) + " " + tail + "\r\n")
		cl.recording, cl.record = true, cl.record[:0]
		calls++
		return cl.send(wire, 1)
	})
	res := c.end()
	res.commands = res.strings - calls
	return res, err
}
