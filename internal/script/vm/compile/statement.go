package compile

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
)

func (p *parser) atBlockEnd() bool {
	switch p.token.kind {
	case "else", "elseif", "end", "until", tokenEnd:
		return true
	}
	return false
}

func (p *parser) statements() {
	p.descend()
	for last := false; !last && !p.atBlockEnd(); {
		last = p.token.kind == "return" || p.token.kind == "break"
		p.statement()
		p.accept(";")
		p.free = len(p.visible)
	}
	p.levels--
}

func (p *parser) block() {
	p.openBlock(false)
	p.statements()
	p.closeBlock()
}

func (p *parser) statement() {
	switch line := p.line; {
	case p.accept("if"):
		p.ifStatement(line)
	case p.accept("while"):
		p.whileLoop(line)
	case p.accept("do"):
		p.block()
		p.expectClosing("end", "do", line)
	case p.accept("for"):
		p.forLoop(line)
	case p.accept("repeat"):
		p.repeatLoop(line)
	case p.accept("function"):
		p.functionStatement(line)
	case p.accept("local"):
		p.localStatement()
	case p.accept("return"):
		p.returnStatement()
	case p.accept("break"):
		p.breakOut()
	default:
		if first := p.suffixed(); first.kind == call {
			p.spread(&first, 0)
		} else {
			p.assignment(first)
		}
	}
}

// condition returns the jumps that are taken when it is false.
func (p *parser) condition() []int {
	o := p.expression()
	p.exitIf(&o, false)
	return p.forgetValues(o.ifFalse)
}

func (p *parser) ifStatement(line int) {
	var done []int
	for more := true; more; more = p.accept("elseif") {
		otherwise := p.condition()
		p.expect("then")
		p.block()
		if p.token.kind == "else" || p.token.kind == "elseif" {
			done = append(done, p.jump())
		}
		p.landHere(otherwise)
	}
	if p.accept("else") {
		p.block()
	}
	p.landHere(done)
	p.expectClosing("end", "if", line)
}

func (p *parser) whileLoop(line int) {
	start := len(p.Code)
	exits := p.condition()
	p.openBlock(true)
	p.expect("do")
	p.block()
	p.emit(lua.OP_JMP, 0, start, 0)
	p.expectClosing("end", "while", line)
	p.closeBlock()
	p.landHere(exits)
}

func (p *parser) repeatLoop(line int) {
	start := len(p.Code)
	p.openBlock(true)
	p.openBlock(false)
	p.statements()
	p.expectClosing("until", "repeat", line)
	again := p.condition()
	// The condition sees the body's locals, so each way out must close them.
	if p.blocks[len(p.blocks)-1].captured {
		p.breakOut()
		p.landHere(again)
		p.closeBlock()
		again = []int{p.jump()}
	} else {
		p.closeBlock()
	}
	p.land(again, start)
	p.closeBlock()
}

func (p *parser) breakOut() {
	captured := false
	for i, b := range slices.Backward(p.blocks) {
		if captured = captured || b.captured; b.isLoop {
			if captured {
				p.emit(lua.OP_CLOSE, b.base, 0, 0)
			}
			p.blocks[i].breaks = append(b.breaks, p.jump())
			return
		}
	}
	p.failHere("no loop to break")
}

func (p *parser) forLoop(line int) {
	p.openBlock(true)
	switch name := p.expectName(); p.token.kind {
	case "=":
		p.numericFor(name, line)
	case ",", "in":
		p.genericFor(name)
	default:
		p.failHere("'=' or 'in' expected")
	}
	p.expectClosing("end", "for", line)
	p.closeBlock()
}

func (p *parser) numericFor(name string, line int) {
	base, numbers := p.free, true
	bound := func(o operand) {
		_, known := o.numeral()
		isLength := o.kind == pending && !o.hasExits() && int(p.Code[o.index].Op) == lua.OP_LEN
		numbers = numbers && (known || isLength)
		p.push(&o)
	}
	p.advance()
	bound(p.expression())
	p.expect(",")
	bound(p.expression())
	if p.accept(",") {
		bound(p.expression())
	} else {
		bound(operand{kind: literal, value: lua.LNumber(1)})
	}
	p.showLocals("(for index)", "(for limit)", "(for step)")
	p.expect("do")
	start := p.loopBody(p.emit(lua.OP_FORPREP, base, 0, flag(numbers)), name)
	p.emit(lua.OP_FORLOOP, base, start, 0)
	p.blame(line)
}

func (p *parser) genericFor(name string) {
	base, names := p.free, p.moreNames(name)
	p.expect("in")
	line := p.line
	p.exactly(3)
	p.showLocals("(for generator)", "(for state)", "(for control)")
	p.expect("do")
	start := p.loopBody(p.jump(), names...)
	p.emit(lua.OP_TFORLOOP, base, start, len(names))
	p.blame(line)
}

// loopBody compiles a body that is entered by a jump to its end, and returns its start.
func (p *parser) loopBody(entry int, names ...string) int {
	p.openBlock(false)
	p.showLocals(names...)
	p.reserve(len(names))
	p.block()
	p.closeBlock()
	p.landHere([]int{entry})
	return entry + 1
}

func (p *parser) moreNames(first string) []string {
	names := p.addName(nil, first)
	for p.accept(",") {
		names = p.addName(names, p.expectName())
	}
	return names
}

// exactly reads a list of expressions into this many new registers.
func (p *parser) exactly(wanted int) {
	last, count := p.list()
	p.adjust(&last, count, wanted)
}

func (p *parser) adjust(last *operand, count, wanted int) {
	missing := wanted - count
	if last.isOpen() {
		p.spread(last, max(missing+1, 0))
		p.reserve(missing)
		return
	}
	if last.kind != nothing {
		p.push(last)
	}
	if first := p.reserve(missing); missing > 0 {
		p.emit(lua.OP_LOADNIL, first, p.free-1, 0)
	}
}

func (p *parser) functionStatement(line int) {
	target, isMethod := p.variable(p.expectName()), false
	for !isMethod && (p.token.kind == "." || p.token.kind == ":") {
		isMethod = p.token.kind == ":"
		target = p.field(target)
	}
	value := p.body(isMethod, line)
	p.store(&target, &value)
	p.blame(line)
}

func (p *parser) localStatement() {
	if p.accept("function") {
		p.showLocals(p.expectName())
		register := p.reserve(1)
		value := p.body(false, p.line)
		p.into(&value, register)
		return
	}
	names := p.moreNames(p.expectName())
	if p.accept("=") {
		p.exactly(len(names))
	} else {
		p.adjust(&operand{}, 0, len(names))
	}
	p.showLocals(names...)
}

func (p *parser) returnStatement() {
	if p.atBlockEnd() || p.token.kind == ";" {
		p.emit(lua.OP_RETURN, 0, 1, 0)
		return
	}
	first := p.free
	last, count := p.list()
	if count == 1 && !last.isOpen() {
		p.emit(lua.OP_RETURN, p.inRegister(&last), 2, 0)
		return
	}
	if count == 1 && last.kind == call {
		p.Code[last.index].Op = uint8(lua.OP_TAILCALL)
	}
	p.emit(lua.OP_RETURN, first, p.finishList(&last, first), 0)
}

// assignment evaluates every table, key and value first, then stores from right to left.
func (p *parser) assignment(first operand) {
	targets := []operand{first}
	for {
		if !targets[len(targets)-1].isVariable() {
			p.failHere("syntax error")
		}
		if !p.accept(",") {
			break
		}
		next := p.suffixed()
		if next.kind == local {
			p.preserve(targets, next.index)
		}
		p.limit(p.scope, len(targets), maxLevels-p.levels, "variables in assignment")
		targets = append(targets, next)
	}
	p.expect("=")
	last, count := p.list()
	if count == len(targets) {
		p.store(&targets[count-1], &last)
		targets = targets[:count-1]
	} else {
		p.adjust(&last, count, len(targets))
	}
	for _, target := range slices.Backward(targets) {
		p.store(&target, &operand{kind: held, index: p.free - 1})
	}
}

// preserve copies a local that is about to change, if earlier targets use it as a table or key.
func (p *parser) preserve(targets []operand, register int) {
	used := false
	for i := range targets {
		for _, part := range []*int{&targets[i].index, &targets[i].key} {
			if targets[i].kind == element && *part == register {
				*part, used = p.free, true
			}
		}
	}
	if used {
		p.emit(lua.OP_MOVE, p.reserve(1), register, 0)
	}
}
