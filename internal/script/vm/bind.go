package vm

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/redpoll/redpoll/internal/script/vm/compile"
)

// A globalRead is an OP_GETGLOBAL, and perhaps the instruction after it, as in "redis.call".
type globalRead struct {
	at, register int
	name         string
	field        lua.LValue // nil unless the next instruction replaces the global with this field of it
}

// Bind makes constants of the globals that a chunk reads, and of the fields of read-only
// libraries, which spares it two look-ups for each call. Globals must not change afterwards.
func (v *VM) Bind(chunk *Chunk) { v.bind(chunk.proto) }

func (v *VM) bind(proto *lua.FunctionProto) {
	for _, inner := range proto.FunctionPrototypes {
		v.bind(inner)
	}
	code, indexes := codeOf(proto), map[lua.LValue]int{}
	for _, read := range code.globalReads {
		value := v.Globals.RawGetString(read.name)
		if isNil(value) || len(proto.Constants) >= maxWide {
			continue
		}
		if library, ok := value.(*lua.LTable); ok && read.field != nil && traitsOf(library).readOnly {
			if field := Get(library, read.field); !isNil(field) {
				value, proto.Code[read.at+1] = field, encode(lua.OP_NOP, 0, 0, 0)
			}
		}
		index, known := indexes[value]
		if !known {
			index = len(proto.Constants) - 1 // The code stays last.
			indexes[value], proto.Constants = index, slices.Insert(proto.Constants, index, value)
		}
		proto.Code[read.at] = encode(lua.OP_LOADK, read.register, index, 0)
	}
	code.globalReads = nil
}

// noteGlobalRead precedes the lowering of an OP_GETGLOBAL.
func (l *lowering) noteGlobalRead(register, name int) {
	read := globalRead{at: len(l.proto.Code), register: register, name: l.function.Constants[name].String()}
	if next := l.function.Code[l.pc+1]; int(next.Op) == lua.OP_GETTABLE && !l.isTarget[l.pc+1] &&
		int(next.A) == register && int(next.B) == register && l.isName(int(next.C)) {
		read.field = l.function.Constants[next.C-compile.Constant]
	}
	l.globalReads = append(l.globalReads, read)
}
