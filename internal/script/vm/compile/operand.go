package compile

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
)

type operandKind uint8

const (
	nothing    operandKind = iota // An empty list.
	literal                       // value.
	local                         // The variable in register index.
	upvalue                       // Upvalue number index.
	global                        // Named by constant index.
	element                       // Register index, subscripted by key.
	held                          // A value in register index.
	pending                       // Instruction index makes it, and awaits a destination.
	call                          // Instruction index, which awaits a count of results.
	varargs                       // The same.
	comparison                    // The jump at index is taken if it is true.
)

// An operand is an expression whose last instruction is put off until its use is
// known. Earlier parts of an "and" or "or" have jumped out through its exits.
type operand struct {
	kind       operandKind
	index, key int
	value      lua.LValue
	ifTrue     []int
	ifFalse    []int
}

func (o *operand) hasExits() bool { return len(o.ifTrue)+len(o.ifFalse) > 0 }
func (o *operand) isOpen() bool   { return o.kind == call || o.kind == varargs }

func (o *operand) numeral() (float64, bool) {
	number, ok := o.value.(lua.LNumber)
	return float64(number), ok && o.kind == literal && !o.hasExits()
}

func (o *operand) become(kind operandKind, index int) { o.kind, o.index = kind, index }

// fetch turns a variable or an open list into one value.
func (p *parser) fetch(o *operand) {
	switch o.kind {
	case local:
		o.kind = held
	case upvalue:
		o.become(pending, p.emit(lua.OP_GETUPVAL, 0, o.index, 0))
	case global:
		o.become(pending, p.emit(lua.OP_GETGLOBAL, 0, o.index, 0))
	case element:
		p.release(o.key, o.index)
		o.become(pending, p.emit(lua.OP_GETTABLE, 0, o.index, o.key))
	case call, varargs:
		// gopher-lua clears the registers above either, so both stay where they are.
		o.become(held, int(p.Code[o.index].A))
	}
}

// spread makes an open list give count values, or all for lua.MultRet. It holds one register.
func (p *parser) spread(o *operand, count int) {
	if o.kind == call {
		p.Code[o.index].C = int32(count + 1)
	} else {
		p.Code[o.index].B = int32(count + 1)
	}
}

func (p *parser) drop(o *operand) {
	if o.kind == held {
		p.release(o.index)
	}
}

// load puts a fetched operand's last part in a register, ignoring its exits.
func (p *parser) load(o *operand, register int) {
	switch {
	case o.kind == comparison:
		return
	case o.kind == pending:
		p.Code[o.index].A = uint8(register)
	case o.kind == held && o.index != register:
		p.emit(lua.OP_MOVE, register, o.index, 0)
	case o.kind == held:
	case o.value == lua.LNil:
		p.emit(lua.OP_LOADNIL, register, register, 0)
	case o.value.Type() == lua.LTBool:
		p.emit(lua.OP_LOADBOOL, register, flag(o.value == lua.LTrue), 0)
	default:
		p.emit(lua.OP_LOADK, register, p.constant(o.value), 0)
	}
	o.become(held, register)
}

func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}

// into puts the whole of an operand in a register.
func (p *parser) into(o *operand, register int) {
	p.fetch(o)
	p.load(o, register)
	if o.kind == comparison {
		o.ifTrue = append(o.ifTrue, o.index)
	}
	ifTrue, trueValues := p.carryValues(o.ifTrue, register)
	ifFalse, falseValues := p.carryValues(o.ifFalse, register)
	if len(ifTrue)+len(ifFalse) > 0 {
		if o.kind != comparison {
			trueValues = append(trueValues, p.jump())
		}
		p.landHere(ifFalse)
		p.emit(lua.OP_LOADBOOL, register, 0, 1)
		p.landHere(ifTrue)
		p.emit(lua.OP_LOADBOOL, register, 1, 0)
	}
	p.landHere(trueValues)
	p.landHere(falseValues)
	*o = operand{kind: held, index: register}
}

// carryValues makes each exit that tests a value copy it to a register. The
// others stand for a plain true or false.
func (p *parser) carryValues(exits []int, register int) (plain, carrying []int) {
	for _, exit := range exits {
		switch test := p.testBefore(exit); {
		case test == nil:
			plain = append(plain, exit)
			continue
		case int(test.B) == register:
			p.forgetValues([]int{exit})
		default:
			test.A = uint8(register)
		}
		carrying = append(carrying, exit)
	}
	return plain, carrying
}

func (p *parser) testBefore(exit int) *Instruction {
	if exit > 0 && int(p.Code[exit-1].Op) == lua.OP_TESTSET {
		return &p.Code[exit-1]
	}
	return nil
}

// forgetValues is for exits of which only the truth is wanted.
func (p *parser) forgetValues(exits []int) []int {
	for _, exit := range exits {
		if test := p.testBefore(exit); test != nil {
			test.Op, test.A = uint8(lua.OP_TEST), uint8(test.B)
		}
	}
	return exits
}

func (p *parser) jump() int { return p.emit(lua.OP_JMP, 0, 0, 0) }

func (p *parser) land(jumps []int, target int) {
	for _, jump := range jumps {
		p.Code[jump].B = int32(target)
	}
}

func (p *parser) landHere(jumps []int) { p.land(jumps, len(p.Code)) }

// push puts an operand in a new temporary.
func (p *parser) push(o *operand) int {
	p.fetch(o)
	p.drop(o)
	p.into(o, p.reserve(1))
	return o.index
}

// inRegister returns any register that holds the operand.
func (p *parser) inRegister(o *operand) int {
	if p.fetch(o); o.kind == held && !o.hasExits() {
		return o.index
	}
	return p.push(o)
}

// asArgument returns a register or, marked as such, a constant.
func (p *parser) asArgument(o *operand) int {
	if o.kind == literal && !o.hasExits() {
		if index := p.constant(o.value); index < Constant {
			return index | Constant
		}
	}
	return p.inRegister(o)
}

// exitIf jumps out when the operand's truth is as given, and otherwise goes on.
func (p *parser) exitIf(o *operand, truth bool) {
	leaving, staying := &o.ifTrue, &o.ifFalse
	if !truth {
		leaving, staying = staying, leaving
	}
	switch p.fetch(o); {
	case o.kind == literal && lua.LVAsBool(o.value) != truth:
	case o.kind == literal && o.value.Type() == lua.LTBool:
		*leaving = append(*leaving, p.jump())
	case o.kind == comparison:
		p.Code[o.index-1].A ^= uint8(flag(!truth))
		*leaving = append(*leaving, o.index)
	case o.kind == pending && int(p.Code[o.index].Op) == lua.OP_NOT:
		not := &p.Code[o.index]
		not.Op, not.A, not.C = uint8(lua.OP_TEST), uint8(not.B), int32(flag(!truth))
		*leaving = append(*leaving, p.jump())
	default:
		register := p.lastPart(o)
		p.emit(lua.OP_TESTSET, 0, register, flag(truth))
		*leaving = append(*leaving, p.jump())
	}
	p.landHere(p.forgetValues(*staying))
	*staying = nil
}

// lastPart returns a register, already released, with a fetched operand's last part.
func (p *parser) lastPart(o *operand) int {
	if o.kind != held {
		p.load(o, p.reserve(1))
	}
	p.drop(o)
	return o.index
}

// joinExits copies the shorter list, so that a long chain takes linear time.
func joinExits(a, b []int) []int {
	if len(a) < len(b) {
		a, b = b, a
	}
	return append(a, b...)
}

func (p *parser) store(target, value *operand) {
	if target.kind == local {
		p.fetch(value)
		p.drop(value)
		p.into(value, target.index)
		return
	}
	switch target.kind {
	case upvalue:
		p.emit(lua.OP_SETUPVAL, p.inRegister(value), target.index, 0)
	case global:
		p.emit(lua.OP_SETGLOBAL, p.inRegister(value), target.index, 0)
	default:
		p.emit(lua.OP_SETTABLE, target.index, target.key, p.asArgument(value))
	}
	p.drop(value)
}

func (o *operand) isVariable() bool {
	return slices.Contains([]operandKind{local, upvalue, global, element}, o.kind)
}
