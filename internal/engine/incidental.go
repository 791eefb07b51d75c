package engine

// MayCache reports whether a read may also store what it has worked out, which is
// a change like any other. A replica leaves that to its master, and while writes
// are refused or held the read goes ahead without.
func (c *Call) MayCache() bool {
	a := &c.Engine.admission
	return c.Engine.replaying || !a.follower && a.refusal == nil && a.pauses == 0
}
