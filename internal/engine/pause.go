package engine

// PauseWrites makes writes wait, or lets them go on.
func (e *Engine) PauseWrites(why Reason, paused bool) {
	a := &e.admission
	if (a.pauses&(1<<why) != 0) == paused {
		return
	}
	if a.pauses &^= 1 << why; paused {
		a.pauses |= 1 << why
	}
	e.updateAdmission()
	if paused {
		return
	}
	// Those that another pause still holds are postponed again.
	for _, c := range a.postponed {
		c.postponed = false
		c.lane.attend(c)
	}
	a.postponed = nil
}

// Paused reports whether the data and the replication stream are meant to stand still.
func (e *Engine) Paused() bool { return e.admission.pauses&^(1<<ReasonLog) != 0 }

// PauseClients is CLIENT PAUSE. A pause that is in force is only ever made longer or wider.
func (e *Engine) PauseClients(until int64, all bool) {
	a := &e.admission
	a.pauseEnd, a.pauseAll = max(a.pauseEnd, until), a.pauseAll || all
	e.PauseWrites(ReasonClientPause, true)
	e.upkeepBy(a.pauseEnd)
}

// UnpauseClients ends that.
func (e *Engine) UnpauseClients() {
	e.admission.pauseEnd, e.admission.pauseAll = 0, false
	e.PauseWrites(ReasonClientPause, false)
}

// postpone reports whether a request must wait for a pause to end.
func (e *Engine) postpone(c *Client, r *request) bool {
	if r.command == nil || c.internal || c.Role != RoleNormal {
		return false
	}
	if !r.command.Accepts(len(r.args)) || c.NeedsAuth() && r.command.Flags&NoAuth == 0 {
		return false // It is refused at once.
	}
	held := Write
	if e.Paused() || r.command.Flags&Scripted != 0 {
		held |= Replicated
	}
	if !e.admission.pauseAll && c.flagsFor(r)&held == 0 {
		return false
	}
	c.postponed = true
	e.admission.postponed = append(e.admission.postponed, c)
	return true
}
