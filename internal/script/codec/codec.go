// Package codec has the libraries that Redis bundles with Lua: cjson, cmsgpack, struct and bit.
//
// Invariant: all that they build is charged to the script, and their recursion is bounded.
package codec

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/redpoll/redpoll/internal/script/vm"
)

// TableBytes is what an empty table is charged.
const TableBytes = 128

// Libraries are those of one machine.
type Libraries struct {
	json *json
}

// Open adds the libraries to a machine's globals.
func Open(v *vm.VM) *Libraries {
	out := &output{VM: v}
	openBit(v)
	openStruct(out)
	openMessagePack(out)
	return &Libraries{json: openJSON(out)}
}

// Reset undoes the options that a script has set.
func (l *Libraries) Reset() { l.json.options = defaultJSONOptions() }

// An output is a string in the making. The libraries share one, since none of them calls Lua.
type output struct {
	*vm.VM
	bytes []byte
}

// grow precedes appending about that many bytes.
func (o *output) grow(size int) {
	if size > cap(o.bytes)-len(o.bytes) {
		o.Fit(len(o.bytes) + size)
	}
	o.Charge(size)
}

func (o *output) write(text string) {
	o.grow(len(text))
	o.bytes = append(o.bytes, text...)
}

// take returns the string, and starts the next.
func (o *output) take() lua.LValue {
	o.Charge(len(o.bytes))
	text := lua.LString(o.bytes)
	o.reset()
	return text
}

// reset is deferred by each function that writes, as it may throw part-way.
func (o *output) reset() {
	const maxKeptBytes = 64 << 10
	if o.bytes = o.bytes[:0]; cap(o.bytes) > maxKeptBytes {
		o.bytes = nil
	}
}

// copyOf returns a part of a string that does not keep the whole alive.
func (o *output) copyOf(text string) lua.LValue {
	o.Charge(len(text))
	return lua.LString(strings.Clone(text))
}

// BeginTable returns a table to fill. Until EndTable it lies on the stack, where
// the measuring of memory finds it.
func BeginTable(v *vm.VM, L *lua.LState, elements, entries int) *lua.LTable {
	v.Charge(TableBytes + 16*elements + 64*entries)
	t := L.CreateTable(elements, entries)
	L.Push(t)
	return t
}

// EndTable returns the table that was begun last.
func EndTable(L *lua.LState) lua.LValue {
	t := L.Get(-1)
	L.Pop(1)
	return t
}

// needRoom throws unless a function may hold so many more values.
func needRoom(L *lua.LState, values int, what string) {
	if !vm.HasRoom(L, values) {
		vm.Errorf(L, "stack overflow (%s)", what)
	}
}
