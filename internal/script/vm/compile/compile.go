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
