package vm

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func (v *VM) baseLoad(L *lua.LState) int {
	name, reader := OptString(L, 2, "=(load)"), CheckFunction(L, 1)
	pieces := buffer{vm: v}
	raised := v.readAll(L, reader, &pieces)
	if source := pieces.finish(); raised == nil {
		return v.load(L, name, source)
	}
	return pushAll(L, []lua.LValue{lua.LNil, raised})
}

func (v *VM) readAll(L *lua.LState, reader lua.LValue, pieces *buffer) (raised lua.LValue) {
	for {
		L.SetTop(2)
		if _, raised := v.try(L, reader, nil); raised != nil {
			return raised
		}
		piece, ok := ToString(L.Get(4))
		if !ok && !isNil(L.Get(4)) {
			return lua.LString(position(caller(L)) + "reader function must return a string")
		}
		if piece == "" {
			return nil
		}
		pieces.add(piece)
	}
}

// load compiles text only.
func (v *VM) load(L *lua.LState, name, source string) int {
	v.Charge(len(source))
	working := 0
	chunk, err := v.compile(strings.Clone(BeforeNUL(name)), source, func() {
		v.Tick()
		if working += tokenBytes; working%(1<<20) == 0 {
			v.Fit(working)
		}
	})
	if err != nil {
		return pushAll(L, []lua.LValue{lua.LNil, v.newString(err.Error())})
	}
	v.Charge(chunk.Bytes)
	return Return(L, v.Function(chunk, v.Globals))
}
