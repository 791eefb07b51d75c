package persistence

import (
	"math"
	"slices"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/numeric"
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
	m.engine.Commands.Register(engine.GroupGeneric, []engine.Command{
		{Name: "waitaof", Arity: 4, Flags: engine.Blocking, Run: m.waitaof, Categories: engine.CatConnection,
			Tips:  "request_policy:all_shards response_policy:agg_min",
			Since: "7.2.0", Syntax: "numlocal:int numreplicas:int timeout:int", Summary: "Waits until the connection's writes are synced to the AOF."},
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

// A syncWaiter is a WAITAOF that waits for a position.
type syncWaiter struct {
	engine.Suspension
	position int64
}

func (m *Manager) isSynced(position int64) bool { return m.logging() && m.log.synced >= position }

func (m *Manager) syncedReply(position int64) func(*resp.Writer) {
	return func(w *resp.Writer) {
		w.Array(2)
		w.Flag(m.isSynced(position))
		w.Int(0)
	}
}

func (m *Manager) waitaof(c *engine.Call) error {
	local, err := c.Int(1)
	replicas, isCount := numeric.ParseInt(c.Args[2])
	timeout, isTimeout := numeric.ParseInt(c.Args[3])
	switch {
	case err != nil:
		return err
	case local < 0 || local > 1:
		return engine.Error("ERR value is out of range, value must between 0 and 1")
	case !isCount || replicas < 0:
		return engine.Error("ERR value is out of range, must be positive")
	case !isTimeout:
		return engine.Error("ERR timeout is not an integer or out of range")
	case timeout < 0:
		return engine.Error("ERR timeout is negative")
	case timeout > math.MaxInt64-c.Now():
		return engine.Error("ERR timeout is out of range")
	case local == 1 && !c.Engine.Config().AppendOnly:
		return errNotLogging
	}
	position := c.Client.LastWrite
	reply := m.syncedReply(position)
	if !c.MayBlock() || replicas == 0 && (local == 0 || m.isSynced(position)) {
		reply(c.Reply)
		return nil
	}
	if timeout > 0 {
		timeout += c.Now()
	}
	// There are no replicas, so one that asks for any waits for its timeout.
	if waiter := c.Suspend(timeout, reply); replicas == 0 {
		if m.syncWaiters = append(m.syncWaiters, syncWaiter{waiter, position}); m.log != nil {
			m.log.prod()
		}
	}
	return nil
}

const errNotLogging engine.Error = "ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled."

func (m *Manager) resumeSyncWaiters() {
	m.syncWaiters = slices.DeleteFunc(m.syncWaiters, func(w syncWaiter) bool {
		if !m.engine.Config().AppendOnly {
			w.Resume(errNotLogging, nil)
		} else if m.isSynced(w.position) {
			w.Resume(nil, m.syncedReply(w.position))
		}
		return !w.Waiting()
	})
}
