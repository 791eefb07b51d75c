package script

import (
	lua "github.com/yuin/gopher-lua"
	"github.com/zeebo/xxh3"
)

// recentStrings spares the two allocations that a Lua string takes, when it is one of the
// keys, field names and statuses that an application's scripts meet time after time.
type recentStrings [256]lua.LValue

func (r *recentStrings) stringOf(text []byte) lua.LValue {
	const maxKeptBytes = 48
	if len(text) > maxKeptBytes {
		return lua.LString(text)
	}
	slot := &r[xxh3.Hash(text)%uint64(len(r))]
	if kept, ok := (*slot).(lua.LString); !ok || string(kept) != string(text) {
		*slot = lua.LString(text)
	}
	return *slot
}
