package compile

import lua "github.com/yuin/gopher-lua"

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
