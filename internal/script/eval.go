package script

import "github.com/redpoll/redpoll/internal/engine"

const errNoScript engine.Error = "NOSCRIPT No matching script. Please use EVAL."

// runCommand declares a command that runs a script or a function.
func runCommand(name, since, subject, summary string, readOnly bool, run func(*engine.Call) error, flags func([][]byte) engine.ScriptFlags) engine.Command {
	command := engine.Command{
		Name: name, Arity: -3, Run: run, ScriptFlags: flags,
		Flags: engine.NoScript | engine.Stale | engine.SkipMonitor | engine.NoMandatoryKeys | engine.Scripted,
		Keys:  engine.CountedKeys(2, 1, engine.RW|engine.Access|engine.Update),
		Since: since, Syntax: subject + " numkeys:int [key:key ...] [arg ...]", Summary: summary,
	}
	if readOnly {
		command.Flags |= engine.ReadOnly
		command.Keys = engine.CountedKeys(2, 1, engine.RO|engine.Access)
	} else {
		command.Flags |= engine.Replicated
	}
	return command
}

const tipKill = "request_policy:all_shards response_policy:one_succeeded"

func (h *Host) scriptCommands() []engine.Command {
	return []engine.Command{
		runCommand("eval", "2.6.0", "script", "Runs a Lua script as one atomic unit.", false, h.eval, h.flagsOfBody),
		runCommand("eval_ro", "7.0.0", "script", "Runs a Lua script that may not write.", true, h.eval, h.flagsOfBody),
		runCommand("evalsha", "2.6.0", "sha1", "Runs the cached script that has a digest.", false, h.evalSHA, h.flagsOfDigest),
		runCommand("evalsha_ro", "7.0.0", "sha1", "Runs a cached script that may not write.", true, h.evalSHA, h.flagsOfDigest),
		{Name: "script", Arity: -2, Since: "2.6.0", Summary: "Manages the cache of scripts, and the one that runs.", Subcommands: []engine.Command{
			{Name: "load", Arity: 3, Flags: engine.NoScript | engine.Stale, Run: h.scriptLoad, Tips: engine.TipAllNodes,
				Since: "2.6.0", Syntax: "script", Summary: "Compiles and keeps a script, and gives its digest."},
			{Name: "exists", Arity: -3, Flags: engine.NoScript, Run: h.scriptExists, Tips: "request_policy:all_shards response_policy:agg_logical_and",
				Since: "2.6.0", Syntax: "sha1 ...", Summary: "Says which digests name a cached script."},
			{Name: "flush", Arity: -2, Flags: engine.NoScript, Run: h.scriptFlush, Tips: engine.TipAllNodes,
				Since: "2.6.0", Syntax: "[ASYNC | SYNC]", Summary: "Forgets every cached script."},
			{Name: "kill", Arity: 2, Flags: engine.NoScript | engine.AllowBusy, Run: kill(false), Tips: tipKill,
				Since: "2.6.0", Summary: "Stops a script that has overrun, unless it has written."},
			{Name: "debug", Arity: 3, Flags: engine.NoScript, Run: scriptDebug,
				Since: "3.2.0", Syntax: "<YES | SYNC | NO>", Summary: "Accepts only NO, as there is no debugger."},
		}},
	}
}

func (h *Host) flagsOfBody(args [][]byte) engine.ScriptFlags {
	flags, _, _ := parseScriptHeader(args[1]) // The handler reports a bad one.
	return flags
}

func (h *Host) flagsOfDigest(args [][]byte) engine.ScriptFlags {
	if s := h.cache.findDigest(args[1]); s != nil {
		return s.flags
	}
	return 0
}

// keyCount reads how many of a script's arguments are keys.
func keyCount(c *engine.Call, notANumber error) (int, error) {
	switch n, err := c.Int(2); {
	case err != nil:
		return 0, notANumber
	case n > int64(len(c.Args)-3):
		return 0, engine.Error("ERR Number of keys can't be greater than number of args")
	case n < 0:
		return 0, engine.Error("ERR Number of keys can't be negative")
	default:
		return int(n), nil
	}
}

func (h *Host) eval(c *engine.Call) error {
	keys, err := keyCount(c, engine.ErrNotInteger)
	if err != nil {
		return err
	}
	s, err := h.cached(c.Args[1], true)
	if err != nil {
		return err
	}
	h.cache.touch(s)
	return h.forScripts.run(c, &s.program, keys)
}

func (h *Host) evalSHA(c *engine.Call) error {
	if len(c.Args[1]) != digestBytes {
		return errNoScript
	}
	keys, err := keyCount(c, engine.ErrNotInteger)
	if err != nil {
		return err
	}
	s := h.cache.findDigest(c.Args[1])
	if s == nil {
		return errNoScript
	}
	h.cache.touch(s)
	return h.forScripts.run(c, &s.program, keys)
}

// cached returns a script, which it compiles if it is new.
func (h *Host) cached(body []byte, evictable bool) (*cachedScript, error) {
	if s := h.cache.byBody[string(body)]; s != nil {
		return s, nil
	}
	flags, start, err := parseScriptHeader(body)
	if err != nil {
		return nil, err
	}
	if h.forScripts == nil {
		h.forScripts = newScriptInterpreter(h.engine)
	}
	in, s := h.forScripts, &cachedScript{body: string(body)}
	chunk, err := in.Compile("@user_script", s.body[start:])
	if err != nil {
		return nil, engine.Error("ERR Error compiling script (new function): " + err.Error())
	}
	in.Bind(chunk)
	s.program = program{name: digest(body), flags: flags, entry: in.Function(chunk, in.Globals)}
	s.bytes = digestBytes + len(body) + chunk.Bytes
	h.evicted += h.cache.add(s, evictable)
	return s, nil
}

func (h *Host) scriptLoad(c *engine.Call) error {
	s, err := h.cached(c.Args[2], false)
	if err != nil {
		return err
	}
	h.cache.pin(s)
	c.Reply.String(s.name)
	return nil
}

func (h *Host) scriptExists(c *engine.Call) error {
	c.Reply.Array(len(c.Args) - 2)
	for _, name := range c.Args[2:] {
		c.Reply.Flag(h.cache.findDigest(name) != nil)
	}
	return nil
}

// hasFlushMode reports whether a FLUSH subcommand has nothing but its one option.
func hasFlushMode(c *engine.Call) bool {
	return len(c.Args) == 2 || len(c.Args) == 3 && (c.Is(2, "sync") || c.Is(2, "async"))
}

func (h *Host) scriptFlush(c *engine.Call) error {
	if !hasFlushMode(c) {
		return engine.Error("ERR SCRIPT FLUSH only support SYNC|ASYNC option")
	}
	h.cache, h.forScripts = cache{}, nil
	c.Reply.OK()
	return nil
}

func kill(function bool) func(*engine.Call) error {
	return func(c *engine.Call) error {
		c.Reply.OK()
		return c.Engine.KillScript(function)
	}
}

func scriptDebug(c *engine.Call) error {
	switch {
	case c.Is(2, "no"):
		c.Reply.OK()
		return nil
	case c.Is(2, "yes") || c.Is(2, "sync"):
		return engine.Error("ERR this server has no Lua debugger")
	}
	return engine.Error("ERR Use SCRIPT DEBUG YES/SYNC/NO")
}
