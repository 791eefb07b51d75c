package persistence

import (
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/resp"
)

func (m *Manager) registerCommands() {
	const admin = engine.Admin | engine.NoScript | engine.NoAsyncLoading
	m.engine.Commands.Register(engine.GroupServer, []engine.Command{
		{Name: "save", Arity: 1, Flags: admin | engine.NoMulti, Run: m.saveCommand,
			Since: "1.0.0", Summary: "Takes a snapshot and answers once it is on disk. Other clients go on meanwhile."},
		{Name: "bgsave", Arity: -1, Flags: admin, Run: m.bgsave,
			Since: "1.0.0", Syntax: "[SCHEDULE]", Summary: "Starts a snapshot."},
		{Name: "bgrewriteaof", Arity: 1, Flags: admin, Run: m.bgrewriteaof,
			Since: "1.0.0", Summary: "Starts replacing the AOF with a snapshot."},
		{Name: "lastsave", Arity: 1, Flags: engine.Loading | engine.Stale | engine.Fast, Run: m.lastsave,
			Categories: engine.CatAdmin | engine.CatDangerous, Tips: engine.TipVaries,
			Since: "1.0.0", Summary: "Gives the Unix time of the last snapshot that succeeded."},
	})
}

const errSaving engine.Error = "ERR Background save already in progress"

func (m *Manager) isRunning(kind jobKind) bool { return m.job != nil && m.job.kind == kind }

// request starts a job if it can, and otherwise leaves it to the schedule. A
// snapshot must not start inside a transaction.
func (m *Manager) request(c *engine.Call, kind jobKind) (started bool) {
	if started = m.idle() && c.MayBlock(); started {
		m.startJob(kind)
	} else {
		m.attemptsOf(kind).wanted = true
	}
	return started
}

func (m *Manager) saveCommand(c *engine.Call) error {
	switch {
	case m.Disk == nil:
		return errNoDirectory
	case m.isRunning(jobSave):
		return errSaving
	}
	m.saveWaiters = append(m.saveWaiters, c.Suspend(0, nil))
	m.request(c, jobSave)
	return nil
}

// resumeSaveWaiters follows a save, which none of them came after.
func (m *Manager) resumeSaveWaiters(err error) {
	if err != nil {
		err = engine.Error("ERR " + causeOf(err))
	}
	for _, waiter := range m.saveWaiters {
		waiter.Resume(err, (*resp.Writer).OK)
	}
	m.saveWaiters = nil
}

func (m *Manager) bgsave(c *engine.Call) error {
	switch schedule := len(c.Args) == 2 && c.Is(1, "schedule"); {
	case len(c.Args) > 1 && !schedule:
		return engine.ErrSyntax
	case m.Disk == nil:
		return errNoDirectory
	case m.isRunning(jobSave):
		return errSaving
	case m.job != nil && !schedule && c.MayBlock():
		return engine.Error("ERR Another child process is active (AOF?): can't BGSAVE right now. " +
			"Use BGSAVE SCHEDULE in order to schedule a BGSAVE whenever possible.")
	case m.request(c, jobSave):
		c.Reply.Status("Background saving started")
	default:
		c.Reply.Status("Background saving scheduled")
	}
	return nil
}

func (m *Manager) bgrewriteaof(c *engine.Call) error {
	switch {
	case m.Disk == nil:
		return errNoDirectory
	case m.isRunning(jobRewrite):
		return engine.Error("ERR Background append only file rewriting already in progress")
	case m.request(c, jobRewrite):
		c.Reply.Status("Background append only file rewriting started")
	default:
		c.Reply.Status("Background append only file rewriting scheduled")
	}
	return nil
}

func (m *Manager) lastsave(c *engine.Call) error {
	c.Reply.Int(m.lastSave.Unix())
	return nil
}
