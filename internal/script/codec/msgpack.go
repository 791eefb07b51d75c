package codec

import (
	"math"

	lua "github.com/yuin/gopher-lua"

	"github.com/redpoll/redpoll/internal/script/vm"
)

// The first bytes of MessagePack's values. Each family's wider forms follow its first.
const (
	packFixMap   = 0x80
	packFixArray = 0x90
	packFixText  = 0xa0
	packNil      = 0xc0
	packFalse    = 0xc2
	packTrue     = 0xc3
	packFloat32  = 0xca
	packFloat64  = 0xcb
	packUint8    = 0xcc
	packInt8     = 0xd0
	packText8    = 0xd9
	packArray16  = 0xdc
	packMap16    = 0xde
	packNegative = 0xe0

	// maxPackDepth is where tables become nil, which also ends a cycle.
	maxPackDepth = 16
)

type messagePack struct{ *output }

func openMessagePack(out *output) {
	m := messagePack{out}
	library := m.Register("cmsgpack", map[string]lua.LGFunction{
		"pack":       m.pack,
		"unpack":     func(L *lua.LState) int { return m.unpack(L, 0, 0) },
		"unpack_one": func(L *lua.LState) int { return m.unpack(L, 1, vm.OptInt(L, 2, 0)) },
		"unpack_limit": func(L *lua.LState) int {
			return m.unpack(L, vm.CheckInt(L, 2), vm.OptInt(L, 3, 0))
		},
	})
	library.RawSetString("_NAME", lua.LString("cmsgpack"))
	library.RawSetString("_VERSION", lua.LString("lua-cmsgpack 0.4.0"))
}

func (m messagePack) pack(L *lua.LState) int {
	defer m.reset()
	if L.GetTop() == 0 {
		vm.ArgError(L, 0, "MessagePack pack needs input.")
	}
	if !vm.HasRoom(L, L.GetTop()) {
		vm.ArgError(L, 0, "Too many arguments for MessagePack pack.")
	}
	for i := range L.GetTop() {
		m.value(L.Get(i+1), 0)
	}
	return vm.Return(L, m.take())
}

// put writes a first byte, and a number of so many bytes.
func (m messagePack) put(first int, value, size uint64) {
	m.bytes = appendInteger(append(m.bytes, byte(first)), value, size, true)
}

func (m messagePack) value(value lua.LValue, depth int) {
	m.grow(16)
	switch value := value.(type) {
	case lua.LString:
		m.text(string(value))
	case lua.LNumber:
		m.number(float64(value))
	case lua.LBool:
		if value {
			m.put(packTrue, 0, 0)
		} else {
			m.put(packFalse, 0, 0)
		}
	case *lua.LTable:
		m.table(value, depth)
	default:
		m.put(packNil, 0, 0)
	}
}

func (m messagePack) text(text string) {
	if size := len(text); size < 32 {
		m.put(packFixText|size, 0, 0)
	} else {
		m.unsigned(packText8, 1, uint64(size))
	}
	m.write(text)
}

// unsigned writes the narrowest form that holds n, in a family whose first has so many bytes.
func (m messagePack) unsigned(first int, size, n uint64) {
	for ; n>>(8*size) != 0; size *= 2 {
		first++
	}
	m.put(first, n, size)
}

func (m messagePack) number(number float64) {
	switch n := vm.Truncate(number); {
	case float64(n) != number && float64(float32(number)) == number:
		m.put(packFloat32, uint64(math.Float32bits(float32(number))), 4)
	case float64(n) != number:
		m.put(packFloat64, math.Float64bits(number), 8)
	case n >= -32 && n < 128:
		m.put(int(n), 0, 0)
	case n > 0:
		m.unsigned(packUint8, 1, uint64(n))
	default:
		first, size := packInt8, uint64(1)
		for ; n>>(8*size-1) != -1; size *= 2 {
			first++
		}
		m.put(first, uint64(n), size)
	}
}

func (m messagePack) count(fixed, wide, n int) {
	if n < 16 {
		m.put(fixed|n, 0, 0)
	} else {
		m.unsigned(wide, 2, uint64(n))
	}
}

func (m messagePack) table(t *lua.LTable, depth int) {
	if depth == maxPackDepth {
		m.put(packNil, 0, 0)
		return
	}
	n, last, indexed := shapeOf(t)
	if indexed && last == float64(n) {
		m.count(packFixArray, packArray16, n)
		for i := range n {
			m.value(vm.GetInt(t, i+1), depth+1)
		}
		return
	}
	m.count(packFixMap, packMap16, n)
	for key, value := range vm.Pairs(t) {
		m.value(key, depth+1)
		m.value(value, depth+1)
	}
}

// shapeOf counts a table's keys, and says whether all are whole numbers from 1, and the greatest.
func shapeOf(t *lua.LTable) (keys int, last float64, indexed bool) {
	indexed = true
	for key := range vm.Pairs(t) {
		index, _ := key.(lua.LNumber)
		keys, last = keys+1, max(last, float64(index))
		indexed = indexed && index >= 1 && math.Floor(float64(index)) == float64(index)
	}
	return keys, last, indexed
}

// unpack returns every value if limit and offset are both 0, and else starts with where it stopped.
func (m messagePack) unpack(L *lua.LState, limit, offset int) int {
	data, all := vm.CheckString(L, 1), limit == 0 && offset == 0
	if offset < 0 || limit < 0 {
		vm.Errorf(L, "Invalid request to unpack with offset of %d and limit of %d.", offset, len(data))
	}
	if offset > len(data) {
		vm.Errorf(L, "Start offset %d greater than input length %d.", offset, len(data))
	}
	u := unpacker{m.output, L, data[offset:]}
	if L.SetTop(1); !all {
		L.Push(lua.LNumber(-1))
	}
	for n := 0; u.rest != "" && (all || n < limit); n++ {
		L.Push(u.value())
	}
	if !all && u.rest != "" {
		L.Replace(2, lua.LNumber(len(data)-len(u.rest)))
	}
	return L.GetTop() - 1
}

type unpacker struct {
	*output
	state *lua.LState
	rest  string
}

func (u *unpacker) take(size uint64) (taken string) {
	if size > uint64(len(u.rest)) {
		vm.Errorf(u.state, "Missing bytes in input.")
	}
	taken, u.rest = u.rest[:size], u.rest[size:]
	return taken
}

func (u *unpacker) integer(size uint64) uint64 { return readInteger(u.take(size), true) }

// value fills the stack as Redis does, which is the bound on depth.
func (u *unpacker) value() lua.LValue {
	first := u.integer(1)
	needRoom(u.state, 1, "too many return values at once; use unpack_one or unpack_limit instead.")
	switch u.Tick(); {
	case first < packFixMap || first >= packNegative:
		return lua.LNumber(int8(first))
	case first < packFixArray:
		return u.entries(first - packFixMap)
	case first < packFixText:
		return u.list(first - packFixArray)
	case first < packNil:
		return u.copyOf(u.take(first - packFixText))
	case first >= packMap16:
		return u.entries(u.integer(2 << (first - packMap16)))
	case first >= packArray16:
		return u.list(u.integer(2 << (first - packArray16)))
	case first >= packText8:
		return u.copyOf(u.take(u.integer(1 << (first - packText8))))
	}
	return u.scalar(first)
}

func (u *unpacker) scalar(first uint64) lua.LValue {
	switch first {
	case packNil:
		return lua.LNil
	case packFalse, packTrue:
		return lua.LBool(first == packTrue)
	case packFloat32:
		return lua.LNumber(math.Float32frombits(uint32(u.integer(4))))
	case packFloat64:
		return lua.LNumber(math.Float64frombits(u.integer(8)))
	case packUint8, packUint8 + 1, packUint8 + 2, packUint8 + 3:
		return lua.LNumber(int64(u.integer(1 << (first - packUint8)))) // The widest wraps, as in Redis.
	case packInt8, packInt8 + 1, packInt8 + 2, packInt8 + 3:
		size := uint64(1) << (first - packInt8)
		return lua.LNumber(int64(u.integer(size)<<(64-8*size)) >> (64 - 8*size))
	}
	vm.Errorf(u.state, "Bad data format in input.")
	return nil
}

// maxPresized bounds the room that is made on the word of a header.
const maxPresized = 32

func (u *unpacker) list(n uint64) lua.LValue {
	t := BeginTable(u.VM, u.state, int(min(n, maxPresized)), 0)
	needRoom(u.state, 1, "in function mp_decode_to_lua_array")
	u.state.Push(lua.LNil) // in place of the index
	for i := range int(n) {
		u.SetInt(u.state, t, i+1, u.value())
	}
	u.state.Pop(1)
	return EndTable(u.state)
}

func (u *unpacker) entries(n uint64) lua.LValue {
	t := BeginTable(u.VM, u.state, 0, int(min(n, maxPresized)))
	for range n {
		key := u.value()
		u.state.Push(key)
		u.Set(u.state, t, key, u.value())
		u.state.Pop(1)
	}
	return EndTable(u.state)
}
