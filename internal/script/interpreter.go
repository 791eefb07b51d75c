package script

import (
	"runtime/debug"
	"strconv"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/script/codec"
	"github.com/redpoll/redpoll/internal/script/vm"
)

// A program is a script or a function, ready to run.
type program struct {
	name  string // a script's is its digest
	flags engine.ScriptFlags
	entry *lua.LFunction
}

// An interpreter is a Lua machine with the API of scripts, or that of functions.
type interpreter struct {
	*vm.VM
	engine *engine.Engine
	codecs *codec.Libraries
	recent recentStrings

	// Of the run that is under way.
	running *program
	script  *engine.Script
	resp3   bool
	command commandBuffer

	// For scripts only.
	keys, argv *reusedTable

	// For functions only.
	request      []lua.LValue // for FUNCTION STATS
	loadGlobals  *lua.LTable
	loading      *loading
	loadDeadline time.Time
}

func newInterpreter(e *engine.Engine, transient bool) (in *interpreter, api *lua.LTable) {
	in = &interpreter{engine: e}
	in.VM = vm.New(vm.Options{Poll: in.poll, MaxMemory: in.maxMemory, Transient: transient})
	in.UnwrapError = unwrapError
	in.codecs = codec.Open(in.VM)
	api = in.commandAPI()
	in.offer(in.Globals, api)
	return in, api
}

func newScriptInterpreter(e *engine.Engine) *interpreter {
	in, api := newInterpreter(e, true)
	in.addDebuggerAPI(api)
	in.Freeze(in.Globals)
	in.keys, in.argv = in.newReusedTable("KEYS"), in.newReusedTable("ARGV")
	return in
}

func newFunctionInterpreter(e *engine.Engine) *interpreter {
	in, _ := newInterpreter(e, false)
	in.Freeze(in.Globals)
	in.loadGlobals = in.L.CreateTable(0, 1)
	in.MakeStrict(in.loadGlobals)
	in.offer(in.loadGlobals, in.loadAPI())
	in.Freeze(in.loadGlobals)
	return in
}

// offer makes an API the global "redis". It answers to Valkey's name too, though
// unlisted, or a snapshot of Valkey's might not load.
func (in *interpreter) offer(globals, api *lua.LTable) {
	globals.RawSetString("redis", api)
	missing := vm.Metatable(globals).RawGetString("__index").(*lua.LFunction).GFunction
	in.SetMetatable(globals, in.NewLibrary(map[string]lua.LGFunction{"__index": func(L *lua.LState) int {
		if L.Get(2) == lua.LString("server") {
			return result(L, api)
		}
		return missing(L)
	}}))
}

func (in *interpreter) poll() (killed bool) {
	if in.loading != nil {
		return time.Now().After(in.loadDeadline)
	}
	return in.script.Poll()
}

func (in *interpreter) maxMemory() int64 {
	return min(in.engine.Config().ScriptMaxMemory, in.engine.SpareBytes())
}

// run answers a request whose arguments, from the fourth on, are so many keys and then the rest.
func (in *interpreter) run(c *engine.Call, p *program, keys int) error {
	isFunction := in.keys == nil
	script, err := c.BeginScript(p.flags, isFunction)
	if err != nil {
		return err
	}
	in.running, in.script, in.resp3 = p, script, false
	in.codecs.Reset()
	defer in.endRun()
	for _, arg := range c.Args[3:] {
		in.Expect(len(arg))
	}

	var value lua.LValue
	var failure *vm.Error
	if isFunction {
		for _, arg := range c.Args {
			in.request = append(in.request, in.recent.stringOf(arg))
		}
		value, failure = in.Run(p.entry, in.listOf(in.request[3:3+keys]), in.listOf(in.request[3+keys:]))
	} else {
		in.keys.fill(c.Args[3:3+keys], &in.recent)
		in.argv.fill(c.Args[3+keys:], &in.recent)
		value, failure = in.Run(p.entry)
	}
	if failure != nil {
		// An idle server would keep a runaway's garbage for minutes. Beside such a run, collecting is brief.
		if failure.Kind == vm.OutOfMemory && script.Elapsed() > time.Second {
			debug.FreeOSMemory()
		}
		return p.errorOf(failure)
	}
	return writeResult(c.Reply, value, in.resp3, in.maxMemory())
}

func (in *interpreter) endRun() {
	in.script.End()
	in.command.shrink()
	clear(in.request)
	if in.request = in.request[:0]; cap(in.request) > reusedElements {
		in.request = nil
	}
	if in.running, in.script = nil, nil; in.keys != nil {
		in.keys.empty()
		in.argv.empty()
	}
}

func (in *interpreter) listOf(texts []lua.LValue) *lua.LTable {
	list := in.L.CreateTable(len(texts), 0)
	for _, text := range texts {
		list.Append(text)
	}
	return list
}

// A reusedTable is KEYS or ARGV. No script can keep one past its end, so each gets the same.
type reusedTable struct {
	table *lua.LTable
	blank lua.LTable // with room for the usual few elements
}

func (in *interpreter) newReusedTable(global string) *reusedTable {
	t := &reusedTable{table: in.L.CreateTable(0, 0), blank: *in.L.CreateTable(reusedElements, 0)}
	t.empty()
	in.Globals.RawSetString(global, t.table)
	return t
}

const reusedElements = 16

func (t *reusedTable) fill(args [][]byte, recent *recentStrings) {
	for _, arg := range args {
		t.table.Append(recent.stringOf(arg))
	}
}

func (t *reusedTable) empty() {
	used := min(vm.Len(t.table), reusedElements)
	// The old elements may be huge, and the room would keep them alive.
	for *t.table = t.blank; used > 0; used-- {
		t.table.Append(lua.LFalse)
	}
	*t.table = t.blank
}

// errorText returns the error that a failure stands for.
func errorText(failure *vm.Error) string {
	t, ok := failure.Value.(*lua.LTable)
	if !ok {
		return "ERR " + vm.BeforeNUL(vm.Describe(failure.Value))
	}
	if text, ok := vm.ToString(t.RawGetString("err")); ok {
		return vm.BeforeNUL(text)
	}
	return "ERR unknown error"
}

func (p *program) errorOf(failure *vm.Error) error {
	text := errorText(failure)
	switch failure.Kind {
	case vm.Killed:
		text = "ERR Script killed by user with SCRIPT KILL..."
	case vm.OutOfMemory:
		text += " (see script-max-memory)"
	}
	if failure.Source != "" {
		text += " script: " + p.name + ", on " + vm.BeforeNUL(failure.Source) + ":" + strconv.Itoa(failure.Line) + "."
	}
	return errorFrom(failure.Value, text)
}

// errorFrom keeps a command's error, which a script only passes on, from being counted twice.
func errorFrom(value lua.LValue, text string) error {
	if t, ok := value.(*lua.LTable); ok && lua.LVAsBool(t.RawGetString(countedField)) {
		return engine.CountedError(text)
	}
	return engine.Error(text)
}

// unwrapError has pcall return an error reply as its text.
func unwrapError(value lua.LValue) lua.LValue {
	if t, ok := value.(*lua.LTable); ok {
		if _, ok := vm.ToString(t.RawGetString("err")); ok {
			return t.RawGetString("err")
		}
	}
	return value
}
