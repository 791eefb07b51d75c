package script

import (
	"errors"
	"time"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/glob"
	"github.com/redpoll/redpoll/internal/rdb"
	"github.com/redpoll/redpoll/internal/resp"
)

const engineName = "LUA"

func (h *Host) functionCommands() []engine.Command {
	const (
		since   = "7.0.0"
		removes = engine.Write | engine.NoScript
		adds    = removes | engine.DenyOOM
	)
	return []engine.Command{
		runCommand("fcall", since, "function", "Runs a library's function as one atomic unit.", false, h.fcall, h.flagsOfFunction),
		runCommand("fcall_ro", since, "function", "Runs a function that is flagged no-writes.", true, h.fcall, h.flagsOfFunction),
		{Name: "function", Arity: -2, Since: since, Summary: "Manages the libraries of functions.", Subcommands: []engine.Command{
			{Name: "load", Arity: -3, Flags: adds, Run: h.functionLoad, Tips: engine.TipAllShards,
				Since: since, Syntax: "[REPLACE] function-code", Summary: "Adds a library, and gives its name."},
			{Name: "delete", Arity: 3, Flags: removes, Run: h.functionDelete, Tips: engine.TipAllShards,
				Since: since, Syntax: "library-name", Summary: "Removes a library."},
			{Name: "flush", Arity: -2, Flags: removes, Run: h.functionFlush, Tips: engine.TipAllShards,
				Since: since, Syntax: "[ASYNC | SYNC]", Summary: "Removes every library."},
			{Name: "list", Arity: -2, Flags: engine.NoScript, Run: h.functionList, Tips: engine.TipUnordered,
				Since: since, Syntax: "[LIBRARYNAME library-name-pattern] [WITHCODE]", Summary: "Describes the libraries and their functions."},
			{Name: "dump", Arity: 2, Flags: engine.NoScript, Run: h.functionDump,
				Since: since, Summary: "Gives all the libraries in the form that FUNCTION RESTORE takes."},
			{Name: "restore", Arity: -3, Flags: adds, Run: h.functionRestore, Tips: engine.TipAllShards,
				Since: since, Syntax: "serialized-value [FLUSH | APPEND | REPLACE]", Summary: "Adds all the libraries of a dump, or none."},
			{Name: "stats", Arity: 2, Flags: engine.NoScript | engine.AllowBusy, Run: h.functionStats,
				Tips:  engine.TipVaries + " request_policy:all_shards response_policy:special",
				Since: since, Summary: "Counts the libraries and functions, and shows the one that has overrun."},
			{Name: "kill", Arity: 2, Flags: engine.NoScript | engine.AllowBusy, Run: kill(true), Tips: tipKill,
				Since: since, Summary: "Stops a function that has overrun, unless it has written."},
		}},
	}
}

func (h *Host) flagsOfFunction(args [][]byte) engine.ScriptFlags {
	if f := h.libraries.findFunction(args[1]); f != nil {
		return f.flags
	}
	return 0
}

func (h *Host) fcall(c *engine.Call) error {
	f := h.libraries.findFunction(c.Args[1])
	if f == nil {
		return engine.Error("ERR Function not found")
	}
	keys, err := keyCount(c, engine.Error("ERR Bad number of keys provided"))
	if err != nil {
		return err
	}
	return h.forFunctions.run(c, &f.program, keys)
}

// timeoutFor is patient with the log and the master, whose libraries were accepted once.
func timeoutFor(c *engine.Call) time.Duration {
	if c.Engine.Loading() || c.Engine.Follower() {
		return reloadTimeout
	}
	return loadTimeout
}

func (h *Host) functionLoad(c *engine.Call) error {
	last := len(c.Args) - 1
	for i := 2; i < last; i++ {
		if !c.Is(i, "replace") {
			return engine.Error("ERR Unknown option given: " + engine.Quote(c.Args[i], len(c.Args[i])))
		}
	}
	l, err := h.load(&h.libraries, string(c.Args[last]), last > 2, timeoutFor(c))
	if err != nil {
		return err
	}
	c.Engine.Keyspace.LibrariesChanged()
	c.Reply.String(l.name)
	return nil
}

func acknowledgeChange(c *engine.Call) error {
	c.Engine.Keyspace.LibrariesChanged()
	c.Reply.OK()
	return nil
}

func (h *Host) functionDelete(c *engine.Call) error {
	if !h.libraries.remove(string(c.Args[2])) {
		return engine.Error("ERR Library not found")
	}
	return acknowledgeChange(c)
}

func (h *Host) functionFlush(c *engine.Call) error {
	if len(c.Args) > 3 {
		return c.SubcommandError()
	}
	if !hasFlushMode(c) {
		return engine.Error("ERR FUNCTION FLUSH only supports SYNC|ASYNC option")
	}
	savedLibraries{h}.Clear()
	return acknowledgeChange(c)
}

func (h *Host) functionList(c *engine.Call) error {
	pattern, filtered, withCode := []byte("*"), false, false
	for i := 2; i < len(c.Args); i++ {
		switch {
		case c.Is(i, "withcode") && !withCode:
			withCode = true
		case !c.Is(i, "libraryname") || filtered:
			return engine.Error("ERR Unknown argument " + engine.Quote(c.Args[i], len(c.Args[i])))
		case i == len(c.Args)-1:
			return engine.Error("ERR library name argument was not given")
		default:
			i++
			pattern, filtered = c.Args[i], true
		}
	}
	start, matches := c.Reply.Later(), 0
	for _, l := range h.libraries.sorted() {
		if glob.MatchFold(pattern, []byte(l.name)) {
			l.describe(c.Reply, withCode)
			matches++
		}
	}
	c.Reply.FillArray(start, matches)
	return nil
}

func (l *library) describe(w *resp.Writer, withCode bool) {
	if withCode {
		w.Map(4)
	} else {
		w.Map(3)
	}
	w.Strings("library_name", l.name, "engine", engineName, "functions")
	w.Array(len(l.functions))
	for _, f := range l.functions {
		w.Map(3)
		w.Strings("name", f.name, "description")
		w.BulkOrNull([]byte(f.description), f.described)
		w.String("flags")
		flags := f.declared.names()
		w.Set(len(flags))
		for _, flag := range flags {
			w.Status(flag)
		}
	}
	if withCode {
		w.Strings("library_code", l.source)
	}
}

func (h *Host) functionDump(c *engine.Call) error {
	c.Reply.Bulk(rdb.DumpLibraries(h.libraries.sources()))
	return nil
}

func (h *Host) functionRestore(c *engine.Call) error {
	if len(c.Args) > 4 {
		return c.SubcommandError()
	}
	kept, replace := &h.libraries, false
	switch {
	case len(c.Args) == 3 || c.Is(3, "append"):
	case c.Is(3, "replace"):
		replace = true
	case c.Is(3, "flush"):
		kept = new(catalogue)
	default:
		return engine.Error("ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.")
	}
	sources, err := rdb.RestoreLibraries(c.Args[2])
	if err != nil {
		return payloadError(err)
	}
	var restored catalogue
	for _, source := range sources {
		if _, err := h.load(&restored, source, false, timeoutFor(c)); err != nil {
			return err
		}
	}
	if restored, err = kept.joined(&restored, replace); err != nil {
		return err
	}
	h.libraries = restored
	return acknowledgeChange(c)
}

func payloadError(err error) engine.Error {
	switch {
	case errors.Is(err, rdb.ErrFooter):
		return "ERR DUMP payload version or checksum are wrong"
	case errors.Is(err, rdb.ErrEarlyLibrary):
		return "ERR Pre-GA function format not supported"
	case errors.Is(err, rdb.ErrNotLibrary):
		return "ERR given type is not a function"
	}
	return "ERR Failed loading library payload"
}

func (h *Host) functionStats(c *engine.Call) error {
	w, running := c.Reply, c.Engine.RunningScript()
	if running != nil && !running.Function {
		return c.Engine.Busy()
	}
	w.Map(2)
	if w.String("running_script"); running == nil {
		w.Null()
	} else {
		w.Map(3)
		w.Strings("name", h.forFunctions.running.name, "command")
		w.Array(len(h.forFunctions.request))
		for _, arg := range h.forFunctions.request {
			w.Bulk(arg)
		}
		w.String("duration_ms")
		w.Int(running.Elapsed().Milliseconds())
	}
	w.String("engines")
	w.Map(1)
	w.String(engineName)
	w.Map(2)
	w.String("libraries_count")
	w.Count(len(h.libraries.byName))
	w.String("functions_count")
	w.Count(len(h.libraries.functions))
	return nil
}
