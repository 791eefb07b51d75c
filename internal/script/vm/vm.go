// Package vm makes gopher-lua's machine and values into the Lua 5.1 that Redis
// runs: the same results and error texts, within bounds on time, depth and memory.
//
// Source is compiled by package compile and then lowered to gopher-lua's
// instructions. Those that it gets wrong or cannot bound become calls to Go.
// The standard libraries are our own.
//
// Invariant: an error unwinds a whole lua.LState, because gopher-lua detaches
// every upvalue of a state that fails. Each protected call has a state to itself.
//
// A Go function that scripts call uses the state that it is handed for Get,
// GetTop, Push and CreateTable, and this package for all else. Of lua.LTable's
// methods, RawGetString is always right, and so are RawSetString, Append and
// RawSetInt (in order, from 1) on a table that Go has just made and not yet given to Set.
package vm

import (
	"maps"
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// Options connect a VM to its host. Both functions are required.
type Options struct {
	// Poll is called about once in each millisecond of running. True ends the run.
	Poll func() (killed bool)
	// MaxMemory gives the most bytes that a run may hold at once.
	MaxMemory func() int64
	// Transient promises that no function which a run defines is used after that run.
	Transient bool
}

// VM runs one script at a time. It is not safe for concurrent use.
type VM struct {
	// L is for making values outside a run. Scripts run on other states.
	L *lua.LState
	// Globals holds the standard libraries. Reading a name that it lacks is an
	// error. It is writable until it is given to Freeze.
	Globals *lua.LTable
	// UnwrapError, if set, changes an error value before pcall returns it.
	UnwrapError func(lua.LValue) lua.LValue

	options Options
	budget
	idle, active []*thread
	depth        int // Calls from Go to Lua that are under way.

	strictMeta, stringMeta *lua.LTable
	shim                   lua.LTable
	helpers                helpers
	running                *coroutine
	started                map[*coroutine]struct{}
	random                 rand48
	closures               closureStore
	spareMatching          *matching
}

// New returns a VM with the base, string, table, math, coroutine and os libraries.
func New(options Options) *VM {
	v := &VM{options: options, L: newState(), started: map[*coroutine]struct{}{}}
	v.Globals = v.L.G.Global
	v.strictMeta = v.NewLibrary(map[string]lua.LGFunction{"__index": missingGlobal})
	v.allowance, v.random = math.MaxInt64, firstSeed
	v.openBase()
	v.openOperators(v.openString())
	v.openTable()
	v.openMath()
	v.openOS()
	v.openCoroutine()
	v.SetReadOnly(v.strictMeta, true)
	v.MakeStrict(v.Globals)
	return v
}

// NewLibrary returns a table of functions.
func (v *VM) NewLibrary(functions map[string]lua.LGFunction) *lua.LTable {
	library := v.L.CreateTable(0, len(functions))
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		library.RawSetString(name, v.L.NewFunction(functions[name]))
	}
	return library
}

// Register makes a library a global, and returns it.
func (v *VM) Register(name string, functions map[string]lua.LGFunction) *lua.LTable {
	library := v.NewLibrary(functions)
	v.Globals.RawSetString(name, library)
	return library
}

// MakeStrict makes it an error to read a name that env lacks, as it is for Globals.
func (v *VM) MakeStrict(env *lua.LTable) { v.SetMetatable(env, v.strictMeta) }

func missingGlobal(L *lua.LState) int {
	if L.GetTop() != 2 {
		Errorf(L, "Wrong number of arguments to luaProtectedTableError")
	}
	name, ok := ToString(L.Get(2))
	if !ok {
		Errorf(L, "Second argument to luaProtectedTableError must be a string or number")
	}
	Errorf(L, "Script attempted to access nonexistent global variable '%s'", BeforeNUL(name))
	return 0
}

// Function returns a chunk as a function whose globals are env.
func (v *VM) Function(chunk *Chunk, env *lua.LTable) *lua.LFunction {
	return &lua.LFunction{Proto: chunk.proto, Env: env}
}

// Run calls fn and returns its first result, or lua.LNil. It must not be called
// during another Run. The VM is fit for the next run whatever the outcome.
func (v *VM) Run(fn lua.LValue, args ...lua.LValue) (lua.LValue, *Error) {
	v.startBudget(fn)
	t := v.enter()
	failure := v.protect(t, fn, args, 1)
	result := t.L.Get(1)
	v.leave(t)
	v.stopCoroutines(func(*coroutine) bool { return true })
	v.closures.reset()
	if v.polled { // A shorter run cannot have made much.
		v.sweep()
	}
	return result, failure
}
