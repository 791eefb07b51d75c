package vm

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/redpoll/redpoll/internal/script/vm/compile"
)

// A job queue's script defines dozens of local functions each time it runs, and calls a few.
// Where nothing outlives a run, its first closures are made in storage that the next run uses again.
type closureStore struct {
	functions stock[lua.LFunction]
	upvalues  stock[upvalue]
	links     stock[*lua.Upvalue]
}

func (s *closureStore) reset() {
	s.functions.reset()
	s.upvalues.reset()
	s.links.reset()
}

// A stock hands out zero values, from the heap once its own are gone.
type stock[T any] struct {
	items [128]T
	used  int
}

func (s *stock[T]) take(n int) []T {
	if s.used+n > len(s.items) {
		return make([]T, n)
	}
	s.used += n
	return s.items[s.used-n : s.used : s.used]
}

func (s *stock[T]) reset() {
	clear(s.items[:s.used])
	s.used = 0
}

// A definition is an OP_CLOSURE.
type definition struct {
	register int
	proto    *lua.FunctionProto
	upvalues []compile.Upvalue
}

// define carries out definitions for the caller of the running helper.
func (s *closureStore) define(L *lua.LState, definitions []definition) {
	state := stateOf(L)
	outer := state.currentFrame.Parent
	for _, d := range definitions {
		fn := &s.functions.take(1)[0]
		fn.Proto, fn.Env, fn.Upvalues = d.proto, outer.Fn.Env, s.links.take(len(d.upvalues))
		for i, variable := range d.upvalues {
			if variable.IsRegister {
				fn.Upvalues[i] = s.open(state, outer.LocalBase+variable.Index).original()
			} else {
				fn.Upvalues[i] = outer.Fn.Upvalues[variable.Index]
			}
		}
		state.reg.array[outer.LocalBase+d.register] = fn
	}
}

// open returns a register's upvalue from the state's list, which is in their order.
func (s *closureStore) open(state *stateFields, index int) *upvalue {
	link := &state.uvcache
	for *link != nil && (*link).index < index {
		link = &(*link).next
	}
	if *link == nil || (*link).index != index {
		added := &s.upvalues.take(1)[0]
		added.next, added.reg, added.index = *link, state.reg, index
		*link = added
	}
	return *link
}
