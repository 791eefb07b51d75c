package script

import (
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
	// A function that may keep its table of keys, or of arguments, gets a new one each time.
	keepsKeys, keepsArgs bool
}

// An interpreter is a Lua machine with the API of scripts, or that of functions.
type interpreter struct {
	*vm.VM
	engine        *engine.Engine
	codecs        *codec.Libraries
	recent        recentStrings
	runsFunctions bool

	// Of the run that is under way.
	running    *program
	script     *engine.Script
	request    [][]byte // It lies in the batch's buffer, which lasts until the first poll.
	polled     bool
	resp3      bool
	keys, args vm.ReusedList
	command    commandBuffer

	// For functions only.
	loadGlobals *lua.LTable
	loading     *loading
}

func newInterpreter(e *engine.Engine, runsFunctions bool) (in *interpreter, api *lua.LTable) {
	in = &interpreter{engine: e, runsFunctions: runsFunctions}
	in.keys.Reset()
	in.args.Reset()
	in.VM = vm.New(vm.Options{Poll: in.poll, MaxMemory: in.maxMemory, Transient: !runsFunctions})
	in.UnwrapError = unwrapError
	in.codecs = codec.Open(in.VM)
	api = in.commandAPI()
	in.offer(in.Globals, api)
	return in, api
}

func newScriptInterpreter(e *engine.Engine) *interpreter {
	in, api := newInterpreter(e, false)
	in.addDebuggerAPI(api)
	in.Freeze(in.Globals)
	in.Globals.RawSetString("KEYS", &in.keys.Table)
	in.Globals.RawSetString("ARGV", &in.args.Table)
	return in
}

func newFunctionInterpreter(e *engine.Engine) *interpreter {
	in, _ := newInterpreter(e, true)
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
			return vm.Return(L, api)
		}
		return missing(L)
	}}))
}

func (in *interpreter) poll() (killed bool) {
	if in.loading != nil {
		return time.Now().After(in.loading.deadline)
	}
	if in.runsFunctions && !in.polled {
		in.request, in.polled = cloneArgs(in.request), true // for FUNCTION STATS
	}
	return in.script.Poll()
}

func (in *interpreter) maxMemory() int64 {
	return min(in.engine.Config().ScriptMaxMemory, in.engine.SpareBytes())
}
