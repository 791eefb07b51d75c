package engine

import (
	"math"
	"slices"
)

// No one is shown what a crash could take back. A position counts the changes
// made so far, and output is held until the position that it depends on is safe.

// Ungated is the safe position of a gate that holds nothing back.
const Ungated = math.MaxInt64

// A Gate is something that must have a change before it is safe.
type Gate int

// The gates.
const (
	GateDisk Gate = iota
	GateReplicas
	gateCount
)

type safety struct {
	gates [gateCount]int64
	safe  int64 // the least of them
	held  []*Client
	// lenient is set while a gate cannot move, so that reads go on from memory.
	lenient bool
}

// Position returns the position of the last change.
func (e *Engine) Position() int64 { return e.Keyspace.Changes }

// SetSafe moves a gate to a position, and lets go the output that waited for that.
func (e *Engine) SetSafe(gate Gate, position int64) {
	s := &e.safety
	s.gates[gate] = position
	s.safe = slices.Min(s.gates[:])
	e.Keyspace.TrackChanges(s.safe != Ungated)
	s.held = slices.DeleteFunc(s.held, func(c *Client) bool {
		released := c.outboxNeeds <= s.safe || c.killed
		if c.listed = !released; released {
			c.lane.attend(c)
		}
		return released
	})
}

// Abandon closes the connections whose output waits for a gate that will never move again.
func (e *Engine) Abandon(gate Gate) {
	safe := e.safety.gates[gate]
	for _, c := range e.clients {
		if c.Role == RoleNormal && (c.held && c.outboxNeeds > safe || c.needs > safe || c.pushed && e.Position() > safe) {
			c.overflowed, c.condemned = true, true
			c.Kill()
		}
	}
	e.SetSafe(gate, Ungated)
}

// SetLenient lets output that reports no write of its own go without waiting.
func (e *Engine) SetLenient(lenient bool) { e.safety.lenient = lenient }

// require notes what the reply to a command that changed nothing depends on.
// Commands that touch no data, such as PING, wait for nothing.
func (e *Engine) require(c *Client, r *request) {
	switch flags, hints := r.command.Flags, c.lane.hintsOf(r); {
	case flags&(Write|ReadOnly) == 0 || e.safety.lenient:
	case len(hints) == 0 || len(r.args) > maxHintedArgs || flags&MovableKeys != 0:
		c.needs = e.Position()
	default:
		for i := range hints {
			c.needs = max(c.needs, e.Keyspace.LastChange(hints[i].Key))
		}
	}
}

// hold decides whether a client's outbox must wait. The lock is held.
func (c *Client) hold() {
	s := &c.engine.safety
	if c.held = len(c.outbox) > 0 && (c.outboxNeeds > s.safe || c.condemned); c.held && !c.listed && !c.killed {
		c.listed = true
		s.held = append(s.held, c)
	}
}
