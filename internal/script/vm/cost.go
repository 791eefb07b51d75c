package vm

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/redpoll/redpoll/internal/script/vm/compile"
)

// A cost is what a stretch of code is charged before it runs.
type cost struct{ steps, bytes int }

// costs returns the most that one pass can take through the function, and through
// each loop by its first instruction. A short function that can neither call nor
// allocate costs nothing.
func costs(f *compile.Function) (entry cost, loops map[int]cost) {
	before := make([]cost, len(f.Code))
	loops = map[int]cost{}
	calls := false
	for pc, in := range f.Code {
		before[pc] = entry
		entry.steps++
		switch int(in.Op) {
		case lua.OP_NEWTABLE:
			entry.bytes += tableBytes + int(in.B)*slotBytes
		case lua.OP_CLOSURE:
			entry.bytes += funcBytes * (1 + len(f.Functions[in.B].Upvalues))
		case lua.OP_VARARG:
			entry.steps += varargSteps
		case lua.OP_CALL, lua.OP_TAILCALL:
			calls = true
		case lua.OP_JMP, lua.OP_FORLOOP, lua.OP_TFORLOOP:
			if start := int(in.B); start <= pc {
				loops[start] = cost{entry.steps - before[start].steps + 4, entry.bytes - before[start].bytes}
			}
			calls = calls || int(in.Op) == lua.OP_TFORLOOP
		}
	}
	if calls || f.NeedsArg || entry.steps > 64 {
		entry.bytes += frameBytes + f.Registers*valueBytes
	}
	return entry, loops
}

func (l *lowering) pay(c cost) {
	v, keepsArguments := l.vm, l.function.Variadic && len(l.proto.Code) == 0
	l.callHelper(newHelper(func(L *lua.LState) int {
		extra := 0
		if keepsArguments {
			extra = stateOf(L).currentFrame.Parent.NArgs
		}
		v.reserve(c.bytes + extra*slotBytes)
		v.spend(c.steps + extra)
		return 0
	}), 0, 0)
}
