package compile

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// A scope is a function being compiled. Local number i lives in register i, and
// temporaries are a stack above the locals.
type scope struct {
	*Function
	outer     *scope
	constants map[lua.LValue]int
	visible   []int // Indexes into Locals.
	blocks    []block
	free      int // The first free register.
}

type block struct {
	base     int // Locals outside it.
	captured bool
	isLoop   bool
	breaks   []int
}

func (p *parser) openFunction(line int) *Function {
	p.scope = &scope{Function: &Function{Line: line}, outer: p.scope, constants: map[lua.LValue]int{}}
	return p.Function
}

func (p *parser) closeFunction() *Function {
	p.hideLocals(0)
	p.emit(lua.OP_RETURN, 0, 1, 0)
	done := p.Function
	p.scope = p.outer
	return done
}

func (p *parser) openBlock(isLoop bool) {
	p.blocks = append(p.blocks, block{base: len(p.visible), isLoop: isLoop})
}

func (p *parser) closeBlock() {
	b := p.blocks[len(p.blocks)-1]
	p.blocks = p.blocks[:len(p.blocks)-1]
	p.hideLocals(b.base)
	if b.captured {
		p.emit(lua.OP_CLOSE, b.base, 0, 0)
	}
	p.free = b.base
	p.landHere(b.breaks)
}

// addName appends to the names of locals that are not visible yet.
func (p *parser) addName(names []string, name string) []string {
	p.limit(p.scope, len(p.visible)+len(names)+1, maxLocals, "local variables")
	return append(names, name)
}

func (p *parser) showLocals(names ...string) {
	for _, name := range names {
		p.limit(p.scope, len(p.visible)+1, maxLocals, "local variables")
		p.visible = append(p.visible, len(p.Locals))
		p.Locals = append(p.Locals, Local{Name: name, Start: len(p.Code)})
	}
}

func (p *parser) hideLocals(base int) {
	for _, local := range p.visible[base:] {
		p.Locals[local].End = len(p.Code)
	}
	p.visible = p.visible[:base]
}

func (p *parser) variable(name string) operand {
	if found, ok := p.resolve(p.scope, name); ok {
		return found
	}
	return operand{kind: global, index: p.constant(lua.LString(name))}
}

func (p *parser) resolve(s *scope, name string) (operand, bool) {
	if s == nil {
		return operand{}, false
	}
	for register, index := range slices.Backward(s.visible) {
		if s.Locals[index].Name == name {
			if s.Locals[index].mentions++; s != p.scope {
				s.markCaptured(register)
			}
			return operand{kind: local, index: register}, true
		}
	}
	outside, ok := p.resolve(s.outer, name)
	if !ok {
		return operand{}, false
	}
	wanted := Upvalue{Name: name, IsRegister: outside.kind == local, Index: outside.index}
	index := slices.Index(s.Upvalues, wanted)
	if index < 0 {
		index = len(s.Upvalues)
		p.limit(s, index+1, maxUpvalues, "upvalues")
		s.Upvalues = append(s.Upvalues, wanted)
	}
	return operand{kind: upvalue, index: index}, true
}

// notePeek says that an operand is about to be subscripted or measured.
func (s *scope) notePeek(o *operand) {
	if o.kind == local {
		s.Locals[s.visible[o.index]].peeks++
	}
}

func (s *scope) markCaptured(register int) {
	for i, b := range slices.Backward(s.blocks) {
		if b.base <= register {
			s.blocks[i].captured = true
			return
		}
	}
}

func (p *parser) constant(value lua.LValue) int {
	index, ok := p.constants[value]
	if !ok {
		if index = len(p.Constants); index >= maxConstants {
			panic(syntaxError("constant table overflow"))
		}
		p.constants[value] = index
		p.Constants = append(p.Constants, value)
	}
	return index
}

// reserve takes registers and returns the first.
func (p *parser) reserve(count int) int {
	if p.free += count; p.free >= maxRegisters {
		p.failHere("function or expression too complex")
	}
	p.Registers = max(p.Registers, p.free)
	return p.free - count
}

// release gives back those operands that are temporaries.
func (p *parser) release(operands ...int) {
	for _, register := range operands {
		if register < Constant && register >= len(p.visible) {
			p.free--
		}
	}
}
