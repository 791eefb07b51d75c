package vm

import (
	"iter"

	lua "github.com/yuin/gopher-lua"
)

const (
	suspended = "suspended"
	running   = "running"
	normal    = "normal"
	dead      = "dead"
)

// A coroutine is a protected call on a Go coroutine. gopher-lua's own lose values
// at a yield and mishandle one in a tail call. None outlives the run that starts it.
type coroutine struct {
	body   *lua.LFunction
	status string
	thread *thread
	depth  int          // The VM's depth while the body itself runs.
	values []lua.LValue // On their way in or out.

	failure *Error
	next    func() (struct{}, bool)
	stop    func()
	yield   func(struct{}) bool
}

func (co *coroutine) String() string    { return Describe(co) }
func (*coroutine) Type() lua.LValueType { return lua.LTThread }

func (v *VM) openCoroutine() {
	v.Register("coroutine", map[string]lua.LGFunction{
		"create": func(L *lua.LState) int { return Return(L, v.newCoroutine(L)) },
		"status": func(L *lua.LState) int { return Return(L, lua.LString(checkCoroutine(L).status)) },
		"resume": v.coroutineResume,
		"wrap":   v.coroutineWrap,
		"yield":  v.coroutineYield,
		"running": func(L *lua.LState) int {
			if v.running == nil {
				return Return(L, lua.LNil)
			}
			return Return(L, v.running)
		},
	})
}

func (v *VM) newCoroutine(L *lua.LState) *coroutine {
	body, ok := L.Get(1).(*lua.LFunction)
	if !ok || body.IsG {
		ArgError(L, 1, "Lua function expected")
	}
	v.Charge(2 * tableBytes)
	return &coroutine{body: body, status: suspended}
}

func checkCoroutine(L *lua.LState) *coroutine {
	co, ok := L.Get(1).(*coroutine)
	if !ok {
		ArgError(L, 1, "coroutine expected")
	}
	return co
}

func (v *VM) coroutineResume(L *lua.LState) int {
	values, raised := v.resume(checkCoroutine(L), Arguments(L)[1:])
	if L.Push(lua.LBool(raised == nil)); raised != nil {
		return 1 + Return(L, raised)
	}
	return 1 + pushAll(L, values)
}

func (v *VM) coroutineWrap(L *lua.LState) int {
	co := v.newCoroutine(L)
	return Return(L, L.NewClosure(func(L *lua.LState) int {
		values, raised := v.resume(co, Arguments(L))
		if raised != nil {
			Raise(v.placed(position(caller(L)), raised))
		}
		return pushAll(L, values)
	}, co))
}

// resume returns values that are valid until co next runs, or else what it raised.
func (v *VM) resume(co *coroutine, args []lua.LValue) (values []lua.LValue, raised lua.LValue) {
	switch {
	case co.status != suspended:
		return nil, lua.LString("cannot resume " + co.status + " coroutine")
	case v.depth+1 >= maxDepth:
		return nil, lua.LString("C stack overflow")
	}
	v.spend(2*stepsPerTick + len(args))
	depth, resumer := v.depth, v.running
	if co.depth = depth + 1; co.thread == nil {
		v.start(co)
	} else {
		v.depth++
	}
	if resumer != nil {
		resumer.status = normal
	}
	co.status, co.values, v.running, v.active = running, args, co, append(v.active, co.thread)
	_, yielded := co.next()
	v.active[len(v.active)-1] = nil
	co.status, v.depth, v.running, v.active = suspended, depth, resumer, v.active[:len(v.active)-1]
	if resumer != nil {
		resumer.status = running
	}
	values, failure := co.values, co.failure
	if co.values = nil; !yielded {
		v.bury(co)
	}
	return values, caught(failure)
}

func (v *VM) start(co *coroutine) {
	v.Charge(threadBytes)
	co.thread, v.started[co] = v.borrow(), struct{}{}
	co.next, co.stop = iter.Pull(func(yield func(struct{}) bool) {
		co.yield = yield
		L := co.thread.L
		co.failure = v.protect(co.thread, co.body, co.values, lua.MultRet)
		co.values = append([]lua.LValue(nil), stateOf(L).reg.array[:L.GetTop()]...)
	})
}

func (v *VM) coroutineYield(L *lua.LState) int {
	co := v.running
	if co == nil || co.depth != v.depth {
		runtimeError(L, "attempt to yield across metamethod/C-call boundary")
	}
	if co.values = Arguments(L); !co.yield(struct{}{}) {
		panic(killed())
	}
	return pushAll(L, co.values)
}

func (v *VM) bury(co *coroutine) {
	v.giveBack(co.thread)
	delete(v.started, co)
	*co = coroutine{body: co.body, status: dead}
}

// stopCoroutines ends the goroutines of suspended coroutines, which Go never collects.
func (v *VM) stopCoroutines(unwanted func(*coroutine) bool) {
	if len(v.started) == 0 {
		return
	}
	depth := v.depth
	for co := range v.started {
		if unwanted(co) {
			co.stop()
			v.bury(co)
		}
	}
	v.depth = depth
}
