package vm

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func (v *VM) openBase() {
	next, nextIndex := v.L.NewFunction(v.baseNext), v.L.NewFunction(nextIndex)
	var typeNames [lua.LTChannel + 1]lua.LValue
	for kind := range typeNames {
		typeNames[kind] = lua.LString(lua.LValueType(kind).String())
	}
	for name, fn := range Pairs(v.NewLibrary(map[string]lua.LGFunction{
		"assert":         baseAssert,
		"collectgarbage": v.baseCollectGarbage,
		"error":          v.baseError,
		"getmetatable":   v.baseGetMetatable,
		"load":           v.baseLoad,
		"pcall":          v.basePcall,
		"rawset":         v.baseRawSet,
		"select":         v.baseSelect,
		"setmetatable":   v.baseSetMetatable,
		"tonumber":       v.baseToNumber,
		"tostring":       v.baseToString,
		"unpack":         v.baseUnpack,
		"xpcall":         v.baseXpcall,
		"next":           v.baseNext,

		"gcinfo":   func(L *lua.LState) int { return Return(L, lua.LNumber(v.measure()>>10)) },
		"ipairs":   func(L *lua.LState) int { return pushAll(L, []lua.LValue{nextIndex, CheckTable(L, 1), lua.LNumber(0)}) },
		"pairs":    func(L *lua.LState) int { return pushAll(L, []lua.LValue{next, CheckTable(L, 1), lua.LNil}) },
		"rawequal": func(L *lua.LState) int { return Return(L, lua.LBool(CheckAny(L, 1) == CheckAny(L, 2))) },
		"rawget":   func(L *lua.LState) int { return Return(L, Get(CheckTable(L, 1), CheckAny(L, 2))) },
		"type":     func(L *lua.LState) int { return Return(L, typeNames[CheckAny(L, 1).Type()]) },
		"loadstring": func(L *lua.LState) int {
			source := CheckString(L, 1)
			return v.load(L, OptString(L, 2, source), source)
		},
	})) {
		v.Globals.RawSet(name, fn)
	}
	v.Globals.RawSetString("_G", v.Globals)
	v.Globals.RawSetString("_VERSION", lua.LString(lua.LuaVersion))
}

func baseAssert(L *lua.LState) int {
	if lua.LVIsFalse(CheckAny(L, 1)) {
		Errorf(L, "%s", BeforeNUL(OptString(L, 2, "assertion failed!")))
	}
	return L.GetTop()
}

// baseCollectGarbage can only count: Go decides when to collect.
func (v *VM) baseCollectGarbage(L *lua.LState) int {
	option := OptString(L, 1, "collect")
	if !slices.Contains([]string{"stop", "restart", "collect", "count", "step", "setpause", "setstepmul"}, option) {
		ArgError(L, 1, "invalid option '"+BeforeNUL(option)+"'")
	}
	OptInt(L, 2, 0)
	switch option {
	case "count":
		return Return(L, lua.LNumber(v.measure())/1024)
	case "step":
		return Return(L, lua.LTrue)
	case "setpause", "setstepmul":
		const luaDefault = 200
		return Return(L, lua.LNumber(luaDefault))
	}
	return Return(L, lua.LNumber(0))
}

func (v *VM) baseGetMetatable(L *lua.LState) int {
	metatable := v.metatableOf(CheckAny(L, 1))
	if metatable == nil {
		return Return(L, lua.LNil)
	}
	if mask := metatable.RawGetString("__metatable"); !isNil(mask) {
		return Return(L, mask)
	}
	return Return(L, metatable)
}

func (v *VM) baseSetMetatable(L *lua.LState) int {
	t := CheckTable(L, 1)
	metatable, ok := L.Get(2).(*lua.LTable)
	if !ok && (L.GetTop() < 2 || !isNil(L.Get(2))) {
		ArgError(L, 2, "nil or table expected")
	}
	if !isNil(v.metamethod(t, "__metatable")) {
		Errorf(L, "cannot change a protected metatable")
	}
	checkWritable(L, t)
	v.Charge(tableBytes)
	v.SetMetatable(t, metatable)
	return Return(L, t)
}

func (v *VM) baseRawSet(L *lua.LState) int {
	v.Set(L, CheckTable(L, 1), CheckAny(L, 2), CheckAny(L, 3))
	return Return(L, L.Get(1))
}

func (v *VM) baseNext(L *lua.LState) int {
	t := CheckTable(L, 1)
	place, found := placeAfter(t, L.Get(2))
	if !found {
		runtimeError(L, "invalid key to 'next'")
	}
	at, key, value := pairFrom(t, place)
	v.spend(at - place)
	if L.Push(key); isNil(key) {
		return 1
	}
	return 1 + Return(L, value)
}

func nextIndex(L *lua.LState) int {
	i := CheckInt(L, 2) + 1
	value := GetInt(CheckTable(L, 1), i)
	if isNil(value) {
		return 0
	}
	L.Push(lua.LNumber(i))
	return 1 + Return(L, value)
}

func (v *VM) baseSelect(L *lua.LState) int {
	count := L.GetTop()
	if text, ok := L.Get(1).(lua.LString); ok && strings.HasPrefix(string(text), "#") {
		return Return(L, lua.LNumber(count-1))
	}
	first := CheckInt(L, 1)
	if first < 0 {
		first += count
	}
	if first < 1 {
		ArgError(L, 1, "index out of range")
	}
	v.spend(count)
	return max(count-first, 0)
}

func (v *VM) baseUnpack(L *lua.LState) int {
	t := CheckTable(L, 1)
	first, last := OptInt(L, 2, 1), OptInt(L, 3, Len(t))
	count := max(last-first+1, 0)
	if count > 0 && !HasRoom(L, count) {
		Errorf(L, "too many results to unpack")
	}
	v.Charge(count * valueBytes)
	for i := first; i <= last; i++ {
		L.Push(GetInt(t, i))
	}
	return count
}

func (v *VM) baseToString(L *lua.LState) int {
	value := CheckAny(L, 1)
	if _, ok := value.(lua.LString); ok {
		return Return(L, value)
	}
	if handler := v.metamethod(value, "__tostring"); !isNil(handler) {
		return Return(L, v.apply(L, handler, value))
	}
	v.Charge(2 * stringBytes)
	return Return(L, lua.LString(Describe(value)))
}

func (v *VM) baseToNumber(L *lua.LState) int {
	var number float64
	var ok bool
	if text, isString := L.Get(1).(lua.LString); isString {
		v.spend(len(text))
	}
	if base := OptInt(L, 2, 10); base == 10 {
		number, ok = ToNumber(CheckAny(L, 1))
	} else if text := CheckString(L, 1); base >= 2 && base <= 36 {
		number, ok = parseUnsigned(text, base)
	} else {
		ArgError(L, 2, "base out of range")
	}
	if !ok {
		return Return(L, lua.LNil)
	}
	return Return(L, lua.LNumber(number))
}
