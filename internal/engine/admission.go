package engine

import "github.com/redpoll/redpoll/internal/keyspace"

// A Reason is why writes are refused or paused. Each is turned on and off by itself.
type Reason int

// The reasons.
const (
	ReasonLog Reason = iota
	ReasonSnapshot
	ReasonShutdown
	reasonCount
)

type admission struct {
	loading   bool
	refusals  [reasonCount]error
	refusal   error // the first of them
	pauses    uint8
	postponed []*Client
}

// SetLoading makes most commands answer LOADING, and lifts the limits that a log
// may have been written without.
func (e *Engine) SetLoading(loading bool) {
	e.admission.loading = loading
	e.Keyspace.SetLoading(loading)
	e.updateMaxValue()
}

// Loading reports whether data is being loaded.
func (e *Engine) Loading() bool { return e.admission.loading }

func (e *Engine) updateMaxValue() {
	limit := min(e.Config().ProtoMaxBulkLen, keyspace.MaxValueBytes)
	if e.admission.loading {
		limit = keyspace.MaxValueBytes
	}
	e.maxValue.Store(limit)
}

// RefuseWrites answers writes with an error, or stops doing so if that is nil.
// PING gets it too, as in Redis, which is how a monitor learns of the fault.
func (e *Engine) RefuseWrites(why Reason, err error) {
	a := &e.admission
	a.refusals[why], a.refusal = err, nil
	for _, refusal := range a.refusals {
		if a.refusal == nil {
			a.refusal = refusal
		}
	}
}

// PauseWrites makes writes wait, or lets them go on.
func (e *Engine) PauseWrites(why Reason, paused bool) {
	a := &e.admission
	if a.pauses &^= 1 << why; paused {
		a.pauses |= 1 << why
	}
	if a.pauses != 0 {
		return
	}
	for _, c := range a.postponed {
		c.postponed = false
		c.lane.attend(c)
	}
	a.postponed = nil
}

// writes reports whether running a command for a client may change data.
func (c *Client) writes(command *Command) bool {
	return command.Flags&Write != 0 || c.tx != nil && c.tx.writes && command.Name == "exec"
}

// postpone reports whether a request must wait for a pause to end.
func (e *Engine) postpone(c *Client, command *Command) bool {
	if command == nil || c.internal || !c.writes(command) {
		return false
	}
	c.postponed = true
	e.admission.postponed = append(e.admission.postponed, c)
	return true
}

// admit returns why a client may not run a request, if it may not.
func (e *Engine) admit(c *Client, r *request) error {
	switch command, a := r.command, &e.admission; {
	case command == nil:
		return e.unknownCommand(r.args)
	case !command.Accepts(len(r.args)):
		return arityError(command)
	case c.internal:
	case c.NeedsAuth() && command.Flags&NoAuth == 0:
		return Error("NOAUTH Authentication required.")
	case c.tx != nil && command.Flags&NoMulti != 0:
		return Error("ERR Command not allowed inside a transaction")
	case a.refusal != nil && (c.writes(command) || command.Name == "ping"):
		return a.refusal
	case c.Subscribed() && !c.Reply.RESP3 && command.Flags&WhileSubscribed == 0:
		return Error("ERR Can't execute '" + command.Name +
			"': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context")
	case a.loading && command.Flags&Loading == 0:
		return Error("LOADING Redis is loading the dataset in memory")
	}
	return nil
}
