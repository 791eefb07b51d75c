package vm

import (
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/redpoll/redpoll/internal/script/vm/compile"
)

const (
	maxWide     = 1<<18 - 1 // The widest operand.
	maxJump     = maxWide >> 1
	maxNarrow   = 1<<9 - 1
	tableBytes  = 160
	funcBytes   = 80
	frameBytes  = 80
	valueBytes  = 16
	varargSteps = 32
)

// lowering turns one compiled function into gopher-lua's instructions.
//
// Stores, "..", "%" and "^" become calls to helpers: natively they ignore read-only
// tables, allocate without bound, or give other results. A generic for becomes a
// plain call, which takes no Go stack. Loops and functions start by paying their cost.
type lowering struct {
	*code
	proto    *lua.FunctionProto
	pc       int // In the compiled function.
	helpers  map[lua.LValue]int
	jumps    []jump
	isTarget []bool // By compiled instruction.
	// definitions are those of the last instruction, if it was an OP_CLOSURE that the next may join.
	definitions *[]definition
}

type jump struct{ from, to int }

func (u *unit) lower(f *compile.Function) *lua.FunctionProto {
	l := lowering{code: &code{unit: u, function: f}, helpers: map[lua.LValue]int{}, proto: &lua.FunctionProto{
		SourceName: u.shortName, LineDefined: f.Line, Constants: slices.Clone(f.Constants),
		NumUpvalues: uint8(len(f.Upvalues)), NumParameters: uint8(f.Parameters),
		// Only these are cleared on entry, and registers grow as they are written.
		// One is for "arg", and a tail call loses the last.
		NumUsedRegisters: uint8(f.Parameters + 2),
	}}
	if f.Variadic {
		l.proto.IsVarArg = lua.VarArgIsVarArg
	}
	if f.NeedsArg {
		l.proto.IsVarArg |= lua.VarArgNeedsArg
	}
	for _, inner := range f.Functions {
		l.proto.FunctionPrototypes = append(l.proto.FunctionPrototypes, u.lower(inner))
	}
	l.body()
	names := make([]string, len(f.Constants))
	for i, constant := range f.Constants {
		name, _ := constant.(lua.LString)
		names[i] = string(name)
	}
	setStringConstants(l.proto, names)
	if l.proto.Constants = append(l.proto.Constants, l.code); len(l.proto.Constants) > maxWide {
		l.fail("constant table overflow")
	}
	u.bytes += 512 + 24*(len(l.proto.Code)+len(f.Code)) + 96*len(l.proto.Constants) + 48*(len(f.Locals)+len(l.globalReads))
	return l.proto
}

func (l *lowering) fail(message string) {
	l.err = fmt.Errorf("%s:%d: %s", l.shortName, l.function.Code[l.pc].Line, message)
}

func (l *lowering) body() {
	entry, loops := costs(l.function)
	if entry.bytes > 0 {
		l.pay(entry)
	}
	starts := make([]int, len(l.function.Code))
	l.isTarget = make([]bool, len(l.function.Code))
	for _, in := range l.function.Code {
		switch int(in.Op) {
		case lua.OP_JMP, lua.OP_FORPREP, lua.OP_FORLOOP, lua.OP_TFORLOOP:
			l.isTarget[in.B] = true
		}
	}
	for pc, in := range l.function.Code {
		l.pc, starts[pc] = pc, len(l.proto.Code)
		if l.isTarget[pc] || int(in.Op) != lua.OP_CLOSURE {
			l.definitions = nil
		}
		if loop, ok := loops[pc]; ok {
			l.pay(loop)
		}
		l.instruction(int(in.Op), int(in.A), int(in.B), int(in.C))
	}
	for _, j := range l.jumps {
		distance := starts[j.to] - j.from - 1
		if distance < -maxJump || distance > maxJump {
			l.fail("control structure too long")
		}
		l.proto.Code[j.from] |= uint32(distance+maxJump) & maxWide
	}
}

func (l *lowering) instruction(op, a, b, c int) {
	h := &l.vm.helpers
	switch op {
	case lua.OP_LOADK:
		l.emit(op, a, b, 0)
	case lua.OP_GETGLOBAL:
		l.noteGlobalRead(a, b)
		l.emit(op, a, b, 0)
	case lua.OP_GETTABLE:
		if l.isName(c) {
			op = lua.OP_GETTABLEKS
		}
		l.emit(op, a, b, c)
	case lua.OP_SETTABLE:
		l.callHelper(h.set, 0, 0, a, b, c)
	case lua.OP_SETGLOBAL:
		l.callHelper(h.setGlobal, 0, 0, b+compile.Constant, a)
	case lua.OP_MOD:
		l.callHelper(h.modulo, a, 1, b, c)
	case lua.OP_POW:
		l.callHelper(h.power, a, 1, b, c)
	case compile.OpSettle:
		l.callHelper(h.settle, 0, 0, a)
	case lua.OP_CONCAT:
		// The helper takes the first operand's place, and finds that operand last.
		l.emit(lua.OP_MOVE, c+1, b, 0)
		l.emit(lua.OP_LOADK, b, l.constant(h.concat), 0)
		l.emit(lua.OP_CALL, b, c-b+2, 2)
		l.move(a, b)
	case lua.OP_NEWTABLE:
		if b+c == 0 {
			b = 4 // Otherwise Go code that appends would take room for 32.
		}
		l.emit(op, a, min(b, maxNarrow), min(c, maxNarrow))
	case lua.OP_SETLIST:
		if c <= maxNarrow {
			l.emit(op, a, b, c)
		} else {
			l.emit(op, a, b, 0)
			l.word(uint32(c))
		}
	case lua.OP_CLOSURE:
		l.closure(a, b)
	case lua.OP_FORPREP:
		if c == 0 {
			l.callHelper(h.forBounds, a, 3, a, a+1, a+2)
		}
		l.jump(op, a, b)
	case lua.OP_JMP, lua.OP_FORLOOP:
		l.jump(op, a, b)
	case lua.OP_TFORLOOP:
		l.iterate(a, b, c)
	default:
		l.emit(op, a, b, c)
	}
}

func (l *lowering) closure(register, index int) {
	upvalues := l.function.Functions[index].Upvalues
	if l.vm.options.Transient {
		l.define(definition{register, l.proto.FunctionPrototypes[index], upvalues})
		return
	}
	l.emit(lua.OP_CLOSURE, register, index, 0)
	for _, upvalue := range upvalues {
		if upvalue.IsRegister {
			l.emit(lua.OP_MOVE, 0, upvalue.Index, 0)
		} else {
			l.emit(lua.OP_GETUPVAL, 0, upvalue.Index, 0)
		}
	}
}

// define has definitions in a row share one call to a helper.
func (l *lowering) define(d definition) {
	if l.definitions == nil {
		store, definitions := &l.vm.closures, new([]definition)
		l.definitions = definitions
		l.callHelper(newHelper(func(L *lua.LState) int {
			store.define(L, *definitions)
			return 0
		}), 0, 0)
	}
	*l.definitions = append(*l.definitions, d)
}

func (l *lowering) iterate(base, body, results int) {
	l.copyAll(base+3, base, base+1, base+2)
	l.emit(lua.OP_CALL, base+3, 3, results+1)
	l.emit(lua.OP_MOVE, base+2, base+3, 0)
	if index := l.constant(lua.LNil); index < compile.Constant {
		l.emit(lua.OP_EQ, 0, base+3, index+compile.Constant)
	} else {
		l.emit(lua.OP_LOADNIL, base+3+results, base+3+results, 0)
		l.emit(lua.OP_EQ, 0, base+3, base+3+results)
	}
	l.jump(lua.OP_JMP, 0, body)
}

// callHelper calls above every register in use, and moves the results to first and on.
func (l *lowering) callHelper(helper *lua.LFunction, first, results int, operands ...int) {
	base := l.function.Registers
	l.emit(lua.OP_LOADK, base, l.constant(helper), 0)
	l.copyAll(base+1, operands...)
	l.emit(lua.OP_CALL, base, len(operands)+1, results+1)
	for i := range results {
		l.move(first+i, base+i)
	}
}

// copyAll copies operands to first and on. Moves in a row are dispatched once.
func (l *lowering) copyAll(first int, operands ...int) {
	leader := -1
	for i, operand := range operands {
		switch {
		case operand >= compile.Constant:
			l.emit(lua.OP_LOADK, first+i, operand-compile.Constant, 0)
			leader = -1
		case leader < 0:
			leader = len(l.proto.Code)
			l.emit(lua.OP_MOVEN, first+i, operand, 0)
		default:
			l.proto.Code[leader] += 1 << 9
			l.emit(lua.OP_MOVE, first+i, operand, 0)
		}
	}
}

func (l *lowering) move(to, from int) {
	if to != from {
		l.emit(lua.OP_MOVE, to, from, 0)
	}
}

func (l *lowering) isName(operand int) bool {
	return operand >= compile.Constant && l.proto.Constants[operand-compile.Constant].Type() == lua.LTString
}

func (l *lowering) constant(value lua.LValue) int {
	index, ok := l.helpers[value]
	if !ok {
		index = len(l.proto.Constants)
		l.helpers[value] = index
		l.proto.Constants = append(l.proto.Constants, value)
	}
	return index
}

func (l *lowering) jump(op, a, target int) {
	l.jumps = append(l.jumps, jump{len(l.proto.Code), target})
	l.emit(op, a, 0, 0)
}

// encode takes a wide operand as b, with c zero.
func encode(op, a, b, c int) uint32 { return uint32(op<<26 | a<<18 | c<<9 | b&maxWide) }

func (l *lowering) emit(op, a, b, c int) { l.word(encode(op, a, b, c)) }

func (l *lowering) word(word uint32) {
	l.proto.Code = append(l.proto.Code, word)
	l.proto.DbgSourcePositions = append(l.proto.DbgSourcePositions, int(l.function.Code[l.pc].Line))
	l.origins = append(l.origins, int32(l.pc))
}
