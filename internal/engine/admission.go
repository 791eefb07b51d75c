package engine

import (
	"cmp"
	"strings"
)

// A Reason is why writes are refused or paused. Each is turned on and off by itself.
type Reason int

// The reasons.
const (
	ReasonLog Reason = iota
	ReasonSnapshot
	ReasonShutdown
	ReasonReplicas
	ReasonRole
	ReasonClientPause
	reasonCount
)

const errLoading Error = "LOADING Redis is loading the dataset in memory"

type admission struct {
	unusual   bool // the server's state has some commands refused
	loading   bool
	full      bool // past the memory limit, with nothing to evict
	refusals  [reasonCount]error
	refusal   error // the first of them
	pauses    uint8
	postponed []*Client

	follower, stale bool
	pauseAll        bool // CLIENT PAUSE holds reads too
	pauseEnd        int64
}

// SetLoading makes most commands answer LOADING.
func (e *Engine) SetLoading(loading bool) {
	e.admission.loading = loading
	e.Keyspace.SetLoading(loading)
	e.updateAdmission()
}

// Loading reports whether data is being loaded.
func (e *Engine) Loading() bool { return e.admission.loading }

// setReplaying has commands meet the keys and the limits that they first met.
func (e *Engine) setReplaying(replaying bool) {
	e.replaying = replaying
	e.Keyspace.SetReplaying(replaying)
}

// RefuseWrites answers writes with an error, or stops doing so if that is nil.
func (e *Engine) RefuseWrites(why Reason, err error) {
	a := &e.admission
	a.refusals[why], a.refusal = err, nil
	for _, refusal := range a.refusals {
		if a.refusal == nil {
			a.refusal = refusal
		}
	}
	e.updateAdmission()
}

// SetFollower says whether the server is a replica, and whether it must then refuse stale data.
func (e *Engine) SetFollower(follower, stale bool) {
	e.admission.follower, e.admission.stale = follower, stale
	e.updateAdmission()
}

// Follower reports whether the server is a replica.
func (e *Engine) Follower() bool { return e.admission.follower }

func (e *Engine) updateAdmission() {
	a := &e.admission
	a.unusual = a.refusal != nil || a.stale || a.loading || a.full || e.overrun.busy
	e.updateRoom()
	e.Keyspace.SetPassive(a.follower || e.Paused() || e.overrun.busy)
}

// admit returns why a client may not run a request, if it may not.
func (e *Engine) admit(c *Client, r *request) error {
	switch command := r.command; {
	case command == nil:
		return e.unknownCommand(r.args)
	case !command.Accepts(len(r.args)):
		return arityError(command)
	case c.internal:
		return nil
	case command.Flags&Protected != 0 && e.Config().EnableDebug != "yes" && (e.Config().EnableDebug != "local" || !c.Peer.Local):
		return Error("ERR DEBUG command not allowed. If the enable-debug-command option is set to \"local\", you can run it from a local " +
			"connection, otherwise you need to set this option in the configuration file, and then restart the server.")
	case c.NeedsAuth() && command.Flags&NoAuth == 0:
		return Error("NOAUTH Authentication required.")
	case c.tx != nil && command.Flags&NoMulti != 0:
		return Error("ERR Command not allowed inside a transaction")
	}
	if c.bound() {
		if err := c.permit(c.context(), r); err != nil {
			return err
		}
	}
	switch command := r.command; {
	case c.Subscribed() && !c.Reply.RESP3 && command.Flags&WhileSubscribed == 0:
		return Error("ERR Can't execute '" + command.Name +
			"': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context")
	case (c.Role == RoleReplica || c.Monitoring) && command.Flags&(Write|ReadOnly|Replicated) != 0:
		return Error("ERR Replica can't interact with the keyspace")
	case e.admission.unusual:
		return e.admitUnusual(c, r)
	}
	return nil
}

func (e *Engine) admitUnusual(c *Client, r *request) error {
	a, flags := &e.admission, r.flags()
	flags |= c.flagsOf(r.command) & (Write | DenyOOM)
	// PING gets an error of the disk too, as in Redis, which is how a monitor learns of it.
	if r.command.Name == "ping" && a.refusal != nil && strings.HasPrefix(a.refusal.Error(), "MISCONF") {
		return a.refusal
	}
	switch err := e.refuse(flags); {
	case err != nil:
		return err
	case a.loading && flags&Loading == 0:
		return errLoading
	case flags&AllowBusy == 0:
		return e.Busy()
	}
	return nil
}

// Unready returns why a new client could not use the data now, if it could not.
func (e *Engine) Unready() error {
	switch {
	case e.admission.loading:
		return errLoading
	case e.admission.refusals[ReasonLog] != nil:
		return e.admission.refusals[ReasonLog]
	}
	return cmp.Or(e.refuse(0), e.Busy())
}

// refuse returns why the data is closed to a command or script with some flags, if it is.
func (e *Engine) refuse(flags Flags) error {
	switch a := &e.admission; {
	case a.full && flags&DenyOOM != 0:
		return errFull
	case a.refusal != nil && flags&Write != 0:
		return a.refusal
	case a.stale && flags&Stale == 0:
		return Error("MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.")
	}
	return nil
}
