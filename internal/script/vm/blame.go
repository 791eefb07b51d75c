package vm

import (
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/redpoll/redpoll/internal/script/vm/compile"
)

// A site is the compiled instruction that a Lua frame is running.
type site struct {
	compile.Instruction
	function *compile.Function
	pc       int
}

func siteOf(f *frame) (site, bool) {
	if f == nil || f.Fn.IsG {
		return site{}, false
	}
	code := codeOf(f.Fn.Proto)
	pc := int(code.origins[max(f.Pc-1, 0)])
	return site{code.function.Code[pc], code.function, pc}, true
}

// calledAs returns the name by which a function was called.
func calledAs(f *frame) (kind, name string) {
	if s, ok := siteOf(f.Parent); ok {
		if op := int(s.Op); op == lua.OP_CALL || op == lua.OP_TAILCALL || op == lua.OP_TFORLOOP {
			kind, name = s.function.Describe(s.pc, int(s.A))
		}
	}
	if kind == "" {
		name = "?"
	}
	return kind, name
}

// unnamed stands for a value that is in no register.
const unnamed = compile.Constant

// operandError throws "attempt to <verb> <the value>". Operand 0 is the running
// instruction's first, 1 its second, and so on.
func operandError(L *lua.LState, verb string, value lua.LValue, operand int) {
	if s, ok := siteOf(visible(stateOf(L).currentFrame)); ok && operand != unnamed {
		if register := s.register(operand); register < compile.Constant {
			if kind, name := s.function.Describe(s.pc, register); kind != "" {
				runtimeError(L, fmt.Sprintf("attempt to %s %s '%s' (a %s value)", verb, kind, BeforeNUL(name), value.Type()))
			}
		}
	}
	runtimeError(L, fmt.Sprintf("attempt to %s a %s value", verb, value.Type()))
}

func (s site) register(operand int) int {
	switch int(s.Op) {
	case lua.OP_TFORLOOP, lua.OP_GETGLOBAL, lua.OP_SETGLOBAL:
		return unnamed
	case lua.OP_CALL, lua.OP_TAILCALL, lua.OP_SETTABLE:
		return int(s.A)
	case lua.OP_CONCAT:
		return int(s.B) + operand
	}
	if operand == 0 {
		return int(s.B)
	}
	return int(s.C)
}

func arithmeticError(L *lua.LState, a, b lua.LValue) {
	if _, ok := ToNumber(a); ok {
		operandError(L, "perform arithmetic on", b, 1)
	}
	operandError(L, "perform arithmetic on", a, 0)
}

func orderError(L *lua.LState, a, b lua.LValue) {
	// Lua tells types apart by their third letters, which two of them share.
	if x, y := a.Type().String(), b.Type().String(); x[2] != y[2] {
		runtimeError(L, "attempt to compare "+x+" with "+y)
	}
	runtimeError(L, "attempt to compare two "+a.Type().String()+" values")
}

// raiseNative receives the errors that gopher-lua raises, and words them as Lua does.
func raiseNative(L *lua.LState) {
	state, raised := stateOf(L), L.Get(-1)
	if strings.HasSuffix(raised.String(), " registry overflow") {
		runtimeError(L, "stack overflow")
	}
	f := state.currentFrame
	s, ok := siteOf(f)
	if !ok {
		Raise(raised)
	}
	value := func(operand int32) lua.LValue {
		if operand >= compile.Constant {
			return s.function.Constants[operand-compile.Constant]
		}
		return state.reg.array[f.LocalBase+int(operand)]
	}
	switch int(s.Op) {
	case lua.OP_GETTABLE, lua.OP_SELF:
		operandError(L, "index", value(s.B), 0)
	case lua.OP_CALL, lua.OP_TAILCALL, lua.OP_TFORLOOP:
		operandError(L, "call", value(int32(s.A)), 0)
	case lua.OP_LEN:
		operandError(L, "get length of", value(s.B), 0)
	case lua.OP_UNM:
		arithmeticError(L, value(s.B), value(s.B))
	case lua.OP_ADD, lua.OP_SUB, lua.OP_MUL, lua.OP_DIV:
		arithmeticError(L, value(s.B), value(s.C))
	case lua.OP_LT, lua.OP_LE:
		orderError(L, value(s.B), value(s.C))
	}
	Raise(raised)
}
