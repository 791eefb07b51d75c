package script

import (
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/resp"
	"github.com/redpoll/redpoll/internal/script/codec"
	"github.com/redpoll/redpoll/internal/script/vm"
)

// loadAPI is all that a library's own body can reach.
func (in *interpreter) loadAPI() *lua.LTable {
	api := in.newAPI(map[string]lua.LGFunction{"register_function": in.registerFunction})
	in.MakeStrict(api)
	return api
}

// register runs the body of a library, which gives it its functions.
func (in *interpreter) register(l *library, body string, timeout time.Duration) error {
	chunk, err := in.Compile("@user_function", body)
	if err != nil {
		return engine.Error("ERR Error compiling function: " + err.Error())
	}
	l.bytes = len(l.source) + chunk.Bytes
	// Callbacks share the body's table of globals, so it is the contents that change.
	globals := *in.Globals
	*in.Globals, in.loading = *in.loadGlobals, &loading{library: l, taken: map[string]bool{}, deadline: time.Now().Add(timeout)}
	_, failure := in.Run(in.Function(chunk, in.Globals))
	*in.Globals, in.loading = globals, nil

	const prefix = "ERR Error registering functions: "
	switch {
	case failure != nil && failure.Kind == vm.Killed:
		return engine.Error(prefix + "ERR FUNCTION LOAD timeout")
	case failure != nil:
		return engine.Error(prefix + errorText(failure))
	case len(l.functions) == 0:
		return engine.Error("ERR No functions registered")
	}
	in.Bind(chunk)
	return nil
}

// loading is a library whose body is running.
type loading struct {
	*library
	taken    map[string]bool // its functions' names
	deadline time.Time
}

func (in *interpreter) registerFunction(L *lua.LState) int {
	l := in.loading
	if l == nil {
		in.raise("redis.register_function can only be called on FUNCTION LOAD command")
	}
	f := &function{library: l.library}
	switch L.GetTop() {
	case 1:
		in.readNamedArguments(f, L.Get(1))
	case 2:
		f.name = in.textArgument(L.Get(1), "first argument to")
		f.entry = in.callbackArgument(L.Get(2), "second argument to")
	default:
		in.raise("wrong number of arguments to redis.register_function")
	}
	if !isName(f.name) {
		vm.Raise(in.errorTable(string(errBadName)))
	}
	if l.taken[f.name] {
		in.raise("Function already exists in the library")
	}
	f.keepsKeys, f.keepsArgs = vm.MayKeep(f.entry, 0), vm.MayKeep(f.entry, 1)
	f.flags, l.taken[f.name], l.functions = f.declared.forEngine(), true, append(l.functions, f)
	// The machine's own count misses what only the library holds.
	l.bytes += len(f.name) + len(f.description) + codec.TableBytes
	in.Charge(len(f.name))
	in.Fit(l.bytes)
	return 0
}

func (in *interpreter) textArgument(value lua.LValue, which string) string {
	text, ok := vm.ToString(value)
	if !ok {
		in.raise(which + " redis.register_function must be a string")
	}
	return text
}

func (in *interpreter) callbackArgument(value lua.LValue, which string) *lua.LFunction {
	callback, ok := value.(*lua.LFunction)
	if !ok {
		in.raise(which + " redis.register_function must be a function")
	}
	return callback
}

func (in *interpreter) readNamedArguments(f *function, argument lua.LValue) {
	t, ok := argument.(*lua.LTable)
	if !ok {
		in.raise("calling redis.register_function with a single argument is only applicable to Lua table (representing named arguments).")
	}
	named := false
	for key, value := range vm.Pairs(t) {
		name, ok := vm.ToString(key)
		if !ok {
			in.raise("named argument key given to redis.register_function is not a string")
		}
		switch resp.Lower(name) {
		case "function_name":
			f.name, named = in.textArgument(value, "function_name argument given to"), true
		case "description":
			f.description, f.described = in.textArgument(value, "description argument given to"), true
		case "callback":
			f.entry = in.callbackArgument(value, "callback argument given to")
		case "flags":
			f.declared = in.flagsArgument(value)
		default:
			in.raise("unknown argument given to redis.register_function")
		}
	}
	if !named {
		in.raise("redis.register_function must get a function name argument")
	}
	if f.entry == nil {
		in.raise("redis.register_function must get a callback argument")
	}
}

func (in *interpreter) flagsArgument(value lua.LValue) (flags declaredFlags) {
	names, ok := value.(*lua.LTable)
	if !ok {
		in.raise("flags argument to redis.register_function must be a table representing function flags")
	}
	for i := 1; vm.GetInt(names, i) != lua.LNil; i++ {
		in.Tick()
		if name, _ := vm.ToString(vm.GetInt(names, i)); !flags.add(resp.Lower(name)) {
			in.raise("unknown flag given")
		}
	}
	return flags
}
