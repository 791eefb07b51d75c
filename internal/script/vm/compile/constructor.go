package compile

import lua "github.com/yuin/gopher-lua"

func (p *parser) constructor() operand {
	line, table := p.line, p.reserve(1)
	creation := p.emit(lua.OP_NEWTABLE, table, 0, 0)
	var item operand
	items, fields, batches, unsettled := 0, 0, 0, false
	flush := func() {
		if size := p.finishList(&item, table+1); size != 1 {
			batches++
			p.emit(lua.OP_SETLIST, table, max(size-1, 0), batches)
		}
		p.free = table + 1
	}
	mayEndInNil := false
	for p.advance(); p.token.kind != "}"; {
		if item.kind != nothing {
			if p.push(&item); items%lua.FieldsPerFlush == 0 {
				item = operand{}
				flush()
			}
			item = operand{}
		}
		if p.token.kind == "[" || p.token.kind == tokenName && p.following() == "=" {
			unsettled = unsettled || p.token.kind == "["
			p.keyedField(table)
			fields++
		} else {
			item = p.expression()
			mayEndInNil = item.kind != literal || item.value == lua.LNil || item.hasExits()
			items++
		}
		if !p.accept(",") && !p.accept(";") {
			break
		}
	}
	p.expectClosing("}", "{", line)
	flush()
	if items > 0 && (unsettled || mayEndInNil) {
		p.emit(OpSettle, table, 0, 0)
	}
	p.Code[creation].B, p.Code[creation].C = int32(items), int32(fields)
	return operand{kind: held, index: table}
}

func (p *parser) keyedField(table int) {
	free, target := p.free, operand{kind: element, index: table}
	if p.token.kind == "[" {
		target.key = p.subscript()
	} else {
		key := p.nameAsKey()
		target.key = p.asArgument(&key)
	}
	p.expect("=")
	value := p.expression()
	p.store(&target, &value)
	p.free = free
}
