package vm

import lua "github.com/yuin/gopher-lua"

// A ReusedList is a table that one run after another is given, where none can keep it.
type ReusedList struct {
	Table lua.LTable
	room  [8]lua.LValue
}

// Reset makes it an empty table, whatever a run has done to it. It must precede the first use.
func (l *ReusedList) Reset() {
	*l = ReusedList{}
	l.Table.Metatable, fieldsOf(&l.Table).array = lua.LNil, l.room[:0]
}

// MayKeep reports whether a table that fn is given as an argument, counted from 0,
// could still be reached after the call.
func MayKeep(fn *lua.LFunction, argument int) bool {
	if fn.IsG {
		return true
	}
	f := codeOf(fn.Proto).function
	if argument >= f.Parameters {
		return f.Variadic
	}
	return f.Locals[argument].Escapes()
}
