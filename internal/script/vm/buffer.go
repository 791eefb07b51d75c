package vm

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// A buffer builds a string within the memory limit. No census can see it, and
// callbacks can nest buffers, so each thread keeps the total of those that are open.
type buffer struct {
	vm    *VM
	bytes []byte
}

func (b *buffer) add(text string) {
	b.vm.spend(1 + len(text)/bytesPerStep)
	if size := len(b.bytes) + len(text); size > cap(b.bytes) {
		size = max(size, cap(b.bytes)*3/2, 64)
		b.vm.Charge(size)
		b.vm.active[len(b.vm.active)-1].buffered += size - cap(b.bytes)
		b.bytes = append(make([]byte, 0, size), b.bytes...)
	}
	b.bytes = append(b.bytes, text...)
}

func (b *buffer) finish() string {
	b.vm.active[len(b.vm.active)-1].buffered -= cap(b.bytes)
	b.vm.Charge(stringBytes + len(b.bytes))
	return string(b.bytes)
}

// newString copies text, since a part would keep its whole alive and uncounted.
func (v *VM) newString(text string) lua.LValue {
	v.Charge(stringBytes + len(text))
	return lua.LString(strings.Clone(text))
}
