package compile

import (
	"math"

	lua "github.com/yuin/gopher-lua"
)

const unaryPriority = 8

// binaryOperator returns how tightly a token binds on each side; zero if it is no operator.
func binaryOperator(kind string) (op, left, right int) {
	switch kind {
	case "or":
		return lua.OP_TEST, 1, 1
	case "and":
		return lua.OP_TEST, 2, 2
	case "==", "~=":
		return lua.OP_EQ, 3, 3
	case "<", ">":
		return lua.OP_LT, 3, 3
	case "<=", ">=":
		return lua.OP_LE, 3, 3
	case "..":
		return lua.OP_CONCAT, 5, 4
	case "+":
		return lua.OP_ADD, 6, 6
	case "-":
		return lua.OP_SUB, 6, 6
	case "*":
		return lua.OP_MUL, 7, 7
	case "/":
		return lua.OP_DIV, 7, 7
	case "%":
		return lua.OP_MOD, 7, 7
	case "^":
		return lua.OP_POW, 10, 9
	}
	return 0, 0, 0
}

func (p *parser) expression() operand { return p.above(0) }

// above reads an expression whose operators bind more tightly than priority.
func (p *parser) above(priority int) operand {
	p.descend()
	var o operand
	if symbol := p.token.kind; symbol == "not" || symbol == "-" || symbol == "#" {
		p.advance()
		o = p.above(unaryPriority)
		p.unary(symbol, &o)
	} else {
		o = p.simple()
	}
	for {
		symbol := p.token.kind
		op, left, right := binaryOperator(symbol)
		if left <= priority {
			p.levels--
			return o
		}
		p.advance()
		switch op {
		case lua.OP_TEST:
			o = p.logical(symbol == "or", o, right)
		case lua.OP_CONCAT:
			o = p.concatenation(o, right)
		case lua.OP_EQ, lua.OP_LT, lua.OP_LE:
			o = p.compare(op, symbol, o, right)
		default:
			o = p.arithmetic(op, o, right)
		}
	}
}

func (p *parser) unary(symbol string, o *operand) {
	if number, ok := o.numeral(); ok && symbol == "-" {
		o.value = lua.LNumber(-number)
		return
	}
	if symbol != "not" {
		op := lua.OP_UNM
		if symbol == "#" {
			op = lua.OP_LEN
			p.notePeek(o)
		}
		register := p.inRegister(o)
		p.release(register)
		o.become(pending, p.emit(op, 0, register, 0))
		return
	}
	switch p.fetch(o); o.kind {
	case literal:
		o.value = lua.LBool(lua.LVIsFalse(o.value))
	case comparison:
		p.Code[o.index-1].A ^= 1
	default:
		o.become(pending, p.emit(lua.OP_NOT, 0, p.lastPart(o), 0))
	}
	o.ifTrue, o.ifFalse = p.forgetValues(o.ifFalse), p.forgetValues(o.ifTrue)
}

func (p *parser) logical(isOr bool, left operand, priority int) operand {
	p.exitIf(&left, isOr)
	right := p.above(priority)
	p.fetch(&right)
	right.ifTrue, right.ifFalse = joinExits(left.ifTrue, right.ifTrue), joinExits(left.ifFalse, right.ifFalse)
	return right
}

func (p *parser) concatenation(left operand, priority int) operand {
	first := p.push(&left)
	right := p.above(priority)
	if right.kind == pending && !right.hasExits() && int(p.Code[right.index].Op) == lua.OP_CONCAT {
		p.Code[right.index].B = int32(first)
		p.release(first)
		return right
	}
	last := p.push(&right)
	p.release(first, last)
	return operand{kind: pending, index: p.emit(lua.OP_CONCAT, 0, first, last)}
}

func (p *parser) compare(op int, symbol string, left operand, priority int) operand {
	b := p.asArgument(&left)
	right := p.above(priority)
	c := p.asArgument(&right)
	p.release(b, c)
	if symbol[0] == '>' {
		b, c = c, b
	}
	p.emit(op, flag(symbol != "~="), b, c)
	return operand{kind: comparison, index: p.jump()}
}

func (p *parser) arithmetic(op int, left operand, priority int) operand {
	x, leftKnown := left.numeral()
	if !leftKnown {
		p.asArgument(&left)
	}
	right := p.above(priority)
	if y, known := right.numeral(); known && leftKnown && (y != 0 || op != lua.OP_DIV) {
		if folded := p.host.Arithmetic(op, x, y); !math.IsNaN(folded) {
			return operand{kind: literal, value: lua.LNumber(folded)}
		}
	}
	c := p.asArgument(&right)
	b := p.asArgument(&left)
	p.release(b, c)
	return operand{kind: pending, index: p.emit(op, 0, b, c)}
}

func (p *parser) simple() operand {
	o := operand{kind: literal}
	switch p.token.kind {
	case tokenNumber:
		o.value = lua.LNumber(p.token.number)
	case tokenString:
		o.value = lua.LString(p.token.value)
	case "nil":
		o.value = lua.LNil
	case "true", "false":
		o.value = lua.LBool(p.token.kind == "true")
	case "...":
		if !p.Variadic {
			p.failHere("cannot use '...' outside a vararg function")
		}
		p.NeedsArg = false
		o.become(varargs, p.emit(lua.OP_VARARG, p.reserve(1), 2, 0))
	case "{":
		return p.constructor()
	case "function":
		p.advance()
		return p.body(false, p.line)
	default:
		return p.suffixed()
	}
	p.advance()
	return o
}

func (p *parser) suffixed() operand {
	var o operand
	switch line := p.line; {
	case p.token.kind == tokenName:
		o = p.variable(p.expectName())
	case p.accept("("):
		o = p.expression()
		p.expectClosing(")", "(", line)
		p.fetch(&o)
	default:
		p.failHere("unexpected symbol")
	}
	for {
		switch p.token.kind {
		case ".":
			o = p.field(o)
		case "[":
			p.notePeek(&o)
			table := p.inRegister(&o)
			o = operand{kind: element, index: table, key: p.subscript()}
		case ":":
			p.advance()
			key := p.nameAsKey()
			object := p.inRegister(&o)
			p.release(object)
			base := p.reserve(2)
			p.emit(lua.OP_SELF, base, object, p.asArgument(&key))
			p.drop(&key)
			o = p.arguments(base)
		case "(", "{", tokenString:
			o = p.arguments(p.push(&o))
		default:
			return o
		}
	}
}

func (p *parser) nameAsKey() operand {
	return operand{kind: literal, value: lua.LString(p.expectName())}
}

func (p *parser) field(o operand) operand {
	table := p.inRegister(&o)
	p.advance()
	key := p.nameAsKey()
	return operand{kind: element, index: table, key: p.asArgument(&key)}
}

func (p *parser) subscript() int {
	p.advance()
	key := p.expression()
	argument := p.asArgument(&key)
	p.expect("]")
	return argument
}

// list pushes all but the last of some expressions.
func (p *parser) list() (last operand, count int) {
	for last, count = p.expression(), 1; p.accept(","); count++ {
		p.push(&last)
		last = p.expression()
	}
	return last, count
}

// finishList pushes the last of a list that starts at first. It returns one more
// than the number of values, or 0 if that is known only when it runs.
func (p *parser) finishList(last *operand, first int) int {
	if last.isOpen() {
		p.spread(last, lua.MultRet)
		return 0
	}
	if last.kind != nothing {
		p.push(last)
	}
	return p.free - first + 1
}

func (p *parser) arguments(base int) operand {
	var last operand
	line := p.line
	switch p.token.kind {
	case "(":
		if line != p.lastLine {
			p.failHere("ambiguous syntax (function call x new statement)")
		}
		if p.advance(); p.token.kind != ")" {
			last, _ = p.list()
		}
		p.expectClosing(")", "(", line)
	case "{", tokenString:
		last = p.simple()
	default:
		p.failHere("function arguments expected")
	}
	index := p.emit(lua.OP_CALL, base, p.finishList(&last, base+1), 2)
	p.blame(line)
	p.free = base + 1
	return operand{kind: call, index: index}
}

func (p *parser) body(isMethod bool, line int) operand {
	f := p.openFunction(line)
	p.expect("(")
	if isMethod {
		p.showLocals("self")
	}
	for more := p.token.kind != ")"; more; more = !f.Variadic && p.accept(",") {
		switch {
		case p.token.kind == tokenName:
			p.showLocals(p.expectName())
		case p.accept("..."):
			f.Variadic, f.NeedsArg = true, true
			p.showLocals("arg")
		default:
			p.failHere("<name> or '...' expected")
		}
	}
	f.Parameters = len(p.visible) - flag(f.Variadic)
	p.reserve(len(p.visible))
	p.expect(")")
	p.statements()
	p.expectClosing("end", "function", line)
	p.closeFunction()
	if p.Functions = append(p.Functions, f); len(p.Functions) > maxConstants {
		panic(syntaxError("constant table overflow"))
	}
	return operand{kind: pending, index: p.emit(lua.OP_CLOSURE, 0, len(p.Functions)-1, 0)}
}
