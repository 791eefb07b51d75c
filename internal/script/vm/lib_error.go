package vm

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
)

func (v *VM) baseError(L *lua.LState) int {
	value := L.Get(1)
	if level := OptInt(L, 2, 1); level > 0 {
		value = v.placed(position(v.frameAt(level)), value)
	}
	Raise(value)
	return 0
}

// placed puts a position before an error value that is a string or number.
func (v *VM) placed(position string, value lua.LValue) lua.LValue {
	if !lua.LVCanConvToString(value) {
		return value
	}
	return v.join([]lua.LValue{lua.LString(position), value}, "")
}

// frameAt counts calls outwards, through protected calls but not out of a
// coroutine. A tail call counts as a level that has no frame.
func (v *VM) frameAt(level int) *frame {
	for _, t := range slices.Backward(v.active) {
		for f := visible(stateOf(t.L).currentFrame); f != nil; f = visible(f.Parent) {
			if level == 0 {
				return f
			}
			if level -= 1 + f.TailCall; level < 0 {
				return nil
			}
		}
		if v.running != nil && v.running.thread == t {
			break
		}
	}
	return nil
}

// try calls fn on a thread of its own. It pushes true and the results, or returns what was raised.
func (v *VM) try(L *lua.LState, fn lua.LValue, args []lua.LValue) (results int, raised lua.LValue) {
	t := v.enter()
	failure := v.protect(t, fn, args, lua.MultRet)
	defer v.leave(t)
	if failure != nil {
		v.steps -= 20 * stepsPerTick
		return 0, caught(failure)
	}
	L.Push(lua.LTrue)
	return 1 + pushAll(L, stateOf(t.L).reg.array[:t.L.GetTop()]), nil
}

func (v *VM) basePcall(L *lua.LState) int {
	if L.GetTop() == 0 {
		L.Push(lua.LTrue) // Redis calls its own first result.
	}
	results, raised := v.try(L, L.Get(1), Arguments(L)[1:])
	if raised == nil {
		return results
	}
	if v.UnwrapError != nil {
		raised = v.UnwrapError(raised)
		if t, ok := raised.(*lua.LTable); ok {
			// Redis leaves the field that it looked at among the results.
			return pushAll(L, []lua.LValue{lua.LFalse, t, t.RawGetString("err")})
		}
	}
	return pushAll(L, []lua.LValue{lua.LFalse, raised})
}

// baseXpcall runs the handler after unwinding. With no debug library, a script cannot tell.
func (v *VM) baseXpcall(L *lua.LState) int {
	handler := CheckAny(L, 2)
	results, raised := v.try(L, L.Get(1), nil)
	if raised == nil {
		return results
	}
	for attempts := 0; attempts < maxDepth && handler.Type() == lua.LTFunction; attempts++ {
		L.SetTop(2)
		if _, raised = v.try(L, handler, []lua.LValue{raised}); raised == nil {
			return pushAll(L, []lua.LValue{lua.LFalse, L.Get(4)})
		}
	}
	return pushAll(L, []lua.LValue{lua.LFalse, lua.LString("error in error handling")})
}
