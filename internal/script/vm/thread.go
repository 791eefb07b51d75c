package vm

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"
)

const (
	maxFrames    = 16384   // Lua calls under way in one state.
	maxDepth     = 200     // Calls from Go to Lua under way, each of which takes Go stack.
	maxRegisters = 1 << 20 // In one state.
	maxValues    = 8000    // Arguments and results of one Go function.

	firstRegisters   = 128
	maxIdleThreads   = 8
	maxIdleRegisters = 1 << 14
)

// A thread is a state on loan to one protected call or coroutine.
type thread struct {
	L        *lua.LState
	frames   frameStack
	buffered int // Bytes in the buffers of its Go functions.
}

func newState() *lua.LState {
	return lua.NewState(lua.Options{
		SkipOpenLibs: true, CallStackSize: maxFrames, MinimizeStackMemory: true,
		RegistrySize: firstRegisters, RegistryGrowStep: 1024, RegistryMaxSize: maxRegisters,
	})
}

func (v *VM) borrow() *thread {
	if last := len(v.idle) - 1; last >= 0 {
		t := v.idle[last]
		v.idle[last], v.idle = nil, v.idle[:last]
		return t
	}
	L := newState()
	L.G, L.Env, L.Panic = v.L.G, v.Globals, raiseNative
	return &thread{L: L, frames: framesOf(L)}
}

func (v *VM) giveBack(t *thread) {
	t.L.SetTop(0)
	if len(v.idle) < maxIdleThreads && len(stateOf(t.L).reg.array) <= maxIdleRegisters {
		v.idle = append(v.idle, t)
	}
}

// sweep clears what gopher-lua leaves above the top, which would keep a script's data alive.
func (v *VM) sweep() {
	for _, t := range v.idle {
		clear(stateOf(t.L).reg.array)
	}
}

func (v *VM) enter() *thread {
	t := v.borrow()
	v.active = append(v.active, t)
	return t
}

func (v *VM) leave(t *thread) {
	last := len(v.active) - 1
	v.active[last], v.active = nil, v.active[:last]
	v.giveBack(t)
}

// protect calls fn on an empty thread, and leaves the results there.
func (v *VM) protect(t *thread, fn lua.LValue, args []lua.LValue, results int) (failure *Error) {
	depth := v.depth
	defer func() {
		if cause := recover(); cause != nil {
			failure = describe(t.L, cause)
			t.unwind()
			v.depth = depth
		}
	}()
	t.L.Push(fn)
	v.Call(t.L, pushAll(t.L, args), results)
	return nil
}

// caught returns the value of an error that a script may catch, and throws any other on.
func caught(failure *Error) lua.LValue {
	if failure == nil {
		return nil
	}
	if failure.Kind != Raised {
		panic(failure)
	}
	return failure.Value
}

func describe(L *lua.LState, cause any) *Error {
	if _, fatal := cause.(hostFault); fatal {
		panic(cause)
	}
	failure, ok := cause.(*Error)
	switch {
	case ok:
	case cause == "lua callstack overflow":
		failure = &Error{Value: lua.LString(position(stateOf(L).currentFrame) + "stack overflow")}
	default:
		// A fault in the library must cost one script and not the server.
		failure = &Error{Value: lua.LString(fmt.Sprint("internal error in the Lua machine: ", cause))}
	}
	f := stateOf(L).currentFrame
	for f != nil && f.Fn.IsG {
		f = f.Parent
	}
	if f != nil {
		failure.Source, failure.Line = codeOf(f.Fn.Proto).chunkName, lineOf(f)
	}
	return failure
}

// unwind closes the upvalues of a state that has failed, and empties it.
func (t *thread) unwind() {
	s := stateOf(t.L)
	s.reg.top = min(s.reg.top, maxRegisters-1)
	t.L.Panic = func(*lua.LState) {}
	t.L.Error(lua.LNil, 0)
	t.L.Panic = raiseNative
	t.frames.SetSp(0)
	s.currentFrame, t.buffered = nil, 0
	t.L.SetTop(0)
}

// Call is L.Call with a bound on depth. Go functions call Lua only through it.
func (v *VM) Call(L *lua.LState, args, results int) {
	if v.depth++; v.depth >= maxDepth {
		runtimeError(L, "C stack overflow")
	}
	if callee := L.Get(L.GetTop() - args); callee.Type() != lua.LTFunction && v.metamethod(callee, "__call").Type() != lua.LTFunction {
		operandError(L, "call", callee, unnamed)
	}
	v.Tick()
	L.Call(args, results)
	v.depth--
}

// apply calls fn and returns its first result.
func (v *VM) apply(L *lua.LState, fn lua.LValue, args ...lua.LValue) lua.LValue {
	L.Push(fn)
	for _, arg := range args {
		L.Push(arg)
	}
	v.Call(L, len(args), 1)
	result := L.Get(-1)
	L.Pop(1)
	return result
}
