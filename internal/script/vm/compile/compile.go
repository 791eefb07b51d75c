// Package compile turns Lua 5.1 source into register instructions in one pass.
//
// It stands in for gopher-lua's own parser and compiler, which accept another
// grammar, word their errors differently, recurse without bound, and miscompile
// multiple assignment, logic, generic for, constructors and upvalues after break.
// Limits, line numbers and the order of evaluation are those of Lua 5.1.
package compile

import (
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// Ops are gopher-lua's, and one more. A jump's B is the index of its target, and
// OP_TFORLOOP jumps there by itself. OP_FORPREP has C set if its three operands are
// sure to be numbers.
const (
	// OpSettle follows a constructor of the table in A that may have left holes or clashes.
	OpSettle = lua.OP_NOP + 1
	// Constant marks an operand as an index into Constants and not a register.
	Constant = 1 << 8
)

const (
	maxLevels    = 200
	maxLocals    = 200
	maxUpvalues  = 60
	maxRegisters = 250
	maxConstants = 1<<18 - 1
)

// Instruction is one step of a Function.
type Instruction struct {
	Op, A uint8
	C, B  int32
	Line  int32
}

// Local is a variable and the instructions that see it.
type Local struct {
	Name       string
	Start, End int
	// Of its mentions in the source, peeks are those that only subscript it or take its length.
	mentions, peeks int
}

// Escapes reports whether the variable's value may be put anywhere else.
func (l Local) Escapes() bool { return l.mentions > l.peeks }

// Upvalue is a variable of an enclosing function.
type Upvalue struct {
	Name       string
	IsRegister bool // Otherwise Index is one of that function's own upvalues.
	Index      int
}

// Function is one compiled function, with those inside it.
type Function struct {
	Code      []Instruction
	Constants []lua.LValue
	Functions []*Function
	Locals    []Local
	Upvalues  []Upvalue

	Line, Parameters, Registers int
	Variadic, NeedsArg          bool // NeedsArg: extra arguments go to the table "arg".
}

// Host is what the compiler shares with the machine.
type Host struct {
	ParseNumber func(string) (float64, bool)
	Arithmetic  func(op int, a, b float64) float64
	Tick        func() // Called for each token.
}

type syntaxError string

func (e syntaxError) Error() string { return string(e) }

// Chunk compiles source, or returns Lua's text for its first fault.
func Chunk(name, source string, host Host) (main *Function, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case syntaxError:
			err = cause
		default:
			panic(cause)
		}
	}()
	p := &parser{lexer: lexer{name: ShortName(name, 80), source: source, line: 1, host: host}}
	p.openFunction(0).Variadic = true
	p.advance()
	p.statements()
	p.require(tokenEnd)
	return p.closeFunction(), nil
}

// ShortName is a chunk's name as an error shows it, within a C buffer of this size.
func ShortName(name string, size int) string {
	name, _, _ = strings.Cut(name, "\x00")
	if literal, ok := strings.CutPrefix(name, "="); ok {
		return literal[:min(len(literal), size-1)]
	}
	if file, ok := strings.CutPrefix(name, "@"); ok {
		if room := size - 8; len(file) > room {
			return "..." + file[len(file)-room:]
		}
		return file
	}
	shown := name[:min(len(name), size-17)]
	if end := strings.IndexAny(shown, "\r\n"); end >= 0 {
		shown = shown[:end]
	}
	if shown != name {
		shown += "..."
	}
	return fmt.Sprintf(`[string "%s"]`, shown)
}

// Describe says what a register holds at an instruction, as errors name it:
// a "local", "global", "field", "upvalue" or "method". The kind is "" if unknown.
func (f *Function) Describe(pc, register int) (kind, name string) {
	seen := 0
	for _, local := range f.Locals {
		if local.Start <= pc && pc < local.End {
			if seen == register {
				return "local", local.Name
			}
			seen++
		}
	}
	switch writer := f.lastWriter(pc, register); int(writer.Op) {
	case lua.OP_GETGLOBAL:
		return "global", f.Constants[writer.B].String()
	case lua.OP_GETUPVAL:
		return "upvalue", f.Upvalues[writer.B].Name
	case lua.OP_GETTABLE:
		return "field", f.keyName(writer.C)
	case lua.OP_SELF:
		return "method", f.keyName(writer.C)
	case lua.OP_MOVE:
		if int(writer.B) < int(writer.A) {
			return f.Describe(pc, int(writer.B))
		}
	}
	return "", ""
}

func (f *Function) keyName(operand int32) string {
	if operand&Constant != 0 {
		if name, ok := f.Constants[operand-Constant].(lua.LString); ok {
			return string(name)
		}
	}
	return "?"
}

// lastWriter reads up to end, taking every forward jump that stays short of it.
func (f *Function) lastWriter(end, register int) Instruction {
	writer := Instruction{Op: uint8(lua.OP_NOP)}
	for pc := 0; pc < end; pc++ {
		in := f.Code[pc]
		first, last := int(in.A), int(in.A)
		switch int(in.Op) {
		case lua.OP_JMP, lua.OP_FORPREP:
			if pc < int(in.B) && int(in.B) <= end {
				pc = int(in.B) - 1
			}
			continue
		case lua.OP_SETGLOBAL, lua.OP_SETUPVAL, lua.OP_SETTABLE, lua.OP_EQ, lua.OP_LT, lua.OP_LE,
			lua.OP_RETURN, lua.OP_SETLIST, lua.OP_CLOSE, OpSettle:
			continue
		case lua.OP_LOADNIL:
			last = int(in.B)
		case lua.OP_SELF:
			last++
		case lua.OP_CALL, lua.OP_TAILCALL, lua.OP_TFORLOOP:
			last = maxRegisters
		}
		if first <= register && register <= last {
			writer = in
		}
	}
	return writer
}
