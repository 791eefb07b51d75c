package harness

import (
	"sync/atomic"
	"time"
)

// Clock stands still until it is advanced. It is safe for concurrent use.
type Clock struct {
	unixNano atomic.Int64
}

// NewClock starts at the present, so that absolute deadlines mean what they did when recorded.
func NewClock() *Clock {
	c := new(Clock)
	c.unixNano.Store(time.Now().Truncate(time.Second).UnixNano())
	return c
}

// Now returns the clock's time.
func (c *Clock) Now() time.Time { return time.Unix(0, c.unixNano.Load()) }

// Advance moves the clock forward.
func (c *Clock) Advance(d time.Duration) { c.unixNano.Add(int64(d)) }
