package engine

import "time"

// ScriptFlags are what a script declares of itself.
type ScriptFlags uint8

// The script flags.
const (
	ScriptNoWrites ScriptFlags = 1 << iota
	ScriptAllowOOM
	ScriptAllowStale
	// ScriptDeclared is set if the script states flags at all. One that does not is
	// judged command by command.
	ScriptDeclared
)

// Apply returns the flags that a command has while it runs such a script.
func (f ScriptFlags) Apply(command Flags) Flags {
	if f&ScriptDeclared == 0 {
		return command
	}
	command &^= Write | DenyOOM | Stale | Replicated
	if f&ScriptNoWrites == 0 {
		command |= Write
	}
	if f&(ScriptNoWrites|ScriptAllowOOM) == 0 {
		command |= DenyOOM
	}
	if f&ScriptAllowStale != 0 {
		command |= Stale
	}
	return command
}

// A Script is the running script's way to the commands. They go through dispatch as
// those of a client of their own, and their effects join the caller's unit of the log.
type Script struct {
	// Function tells FCALL from EVAL, since each has its own command to kill it.
	Function bool

	engine   *Engine
	client   *Client
	caller   *Client // nil between scripts
	flags    ScriptFlags
	readOnly bool
	started  time.Time
	wrote    bool
	killed   bool
	reply    []byte
}

// BeginScript starts a script, in a command flagged Scripted, or says why it may not run.
// The handler must End it.
func (c *Call) BeginScript(flags ScriptFlags, function bool) (*Script, error) {
	e, s := c.Engine, &c.Engine.script
	readOnly, effective := c.Command.Flags&ReadOnly != 0, flags.Apply(0)
	if !c.Client.internal && e.admission.unusual {
		if err := e.refuse(effective); err != nil {
			return nil, err
		}
	}
	if readOnly && effective&Write != 0 {
		return nil, Error("ERR Can not execute a script with write flag using *_ro command.")
	}
	if s.client == nil {
		s.engine, s.client = e, e.NewLane(func() {}).newClient(Peer{Addr: "lua", FD: -1})
	}
	c.logged, s.client.User, s.client.NoTouch = true, c.Client.User, c.Client.NoTouch
	s.Function, s.caller, s.flags, s.readOnly = function, c.Client, flags, readOnly || flags&ScriptNoWrites != 0
	s.started, s.wrote, s.killed = e.now, false, false
	s.client.db, s.client.Reply.RESP3, s.client.needs, s.client.LastWrite = c.DB, false, 0, 0
	return s, nil
}

// End ends the script.
func (s *Script) End() {
	const maxKeptBytes = 64 << 10
	s.caller.needs = max(s.caller.needs, s.client.needs)
	s.SetTargets(true, true)
	if s.caller = nil; cap(s.reply) > maxKeptBytes {
		s.reply = nil
	}
}

// SetRESP3 chooses the protocol of the replies that Call returns.
func (s *Script) SetRESP3(on bool) { s.client.Reply.RESP3 = on }

// SetTargets chooses where the effects of the script's later commands go.
func (s *Script) SetTargets(disk, replicas bool) {
	s.engine.log.disk.muted, s.engine.log.replicas.muted = !disk, !replicas
}

// Call runs a command and returns its reply as a client would get it, valid until the
// next Call. A reply of more than about limit bytes is dropped, and fits is false.
func (s *Script) Call(args [][]byte, limit int) (reply []byte, fits bool) {
	e, c := s.engine, s.client
	r := request{command: e.Commands.Resolve(args), args: args}
	c.Reply.Clear()
	c.Reply.Limit = max(limit, 1)
	if err := s.admit(&r); err != nil {
		e.refused(c, &r, err)
	} else {
		s.wrote = s.wrote || r.command.Flags&Write != 0
		e.call(c, &r)
		s.caller.Stats.Commands++
	}
	if c.Reply.Overflowed() {
		return nil, false
	}
	return c.Reply.Joined(&s.reply), true
}

func (s *Script) admit(r *request) error {
	e := s.engine
	switch command := r.command; {
	case command == nil:
		return Error("ERR Unknown Redis command called from script")
	case !command.Accepts(len(r.args)):
		return Error("ERR Wrong number of args calling Redis command from script")
	case command.Flags&NoScript != 0:
		return Error("ERR This Redis command is not allowed from script")
	}
	if err := s.caller.permit(InScript, r); err != nil {
		return errInScript(err)
	}
	switch command := r.command; {
	case e.admission.stale && command.Flags&Stale == 0:
		return Error("ERR Can not execute the command on a stale replica")
	case s.readOnly && command.Flags&(Write|Replicated) != 0:
		return Error("ERR Write commands are not allowed from read-only scripts.")
	// Once a script has written, stopping it would leave half of its work.
	case s.wrote || s.caller.internal || !e.admission.unusual:
		return nil
	case s.flags&ScriptAllowOOM != 0:
		return e.refuse(command.Flags &^ DenyOOM)
	}
	return e.refuse(r.command.Flags)
}

// Elapsed returns how long the script has run.
func (s *Script) Elapsed() time.Duration { return s.engine.clock().Sub(s.started) }

// RunningScript returns the script that is running, or nil.
func (e *Engine) RunningScript() *Script {
	if e.script.caller == nil {
		return nil
	}
	return &e.script
}

// KillScript is SCRIPT KILL, or FUNCTION KILL.
func (e *Engine) KillScript(function bool) error {
	switch s := e.RunningScript(); {
	case s == nil:
		return Error("NOTBUSY No scripts in execution right now.")
	case s.wrote:
		return Error("UNKILLABLE Sorry the script already executed write commands against the dataset. You can either " +
			"wait the script termination or kill the server in a hard way using the SHUTDOWN NOSAVE command.")
	case s.Function != function:
		return e.Busy()
	default:
		s.killed = true
		return nil
	}
}

// InScript reports whether a script made the call.
func (c *Call) InScript() bool {
	e := c.Engine
	return e.depth > 1 && e.calls[e.depth-2].Command.Flags&Scripted != 0
}
