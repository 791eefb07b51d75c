package vm

import (
	"math"
	"slices"
	"strconv"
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

		"gcinfo":   func(L *lua.LState) int { return result(L, lua.LNumber(v.measure()>>10)) },
		"ipairs":   func(L *lua.LState) int { return pushAll(L, []lua.LValue{nextIndex, CheckTable(L, 1), lua.LNumber(0)}) },
		"pairs":    func(L *lua.LState) int { return pushAll(L, []lua.LValue{next, CheckTable(L, 1), lua.LNil}) },
		"rawequal": func(L *lua.LState) int { return result(L, lua.LBool(CheckAny(L, 1) == CheckAny(L, 2))) },
		"rawget":   func(L *lua.LState) int { return result(L, Get(CheckTable(L, 1), CheckAny(L, 2))) },
		"type":     func(L *lua.LState) int { return result(L, typeNames[CheckAny(L, 1).Type()]) },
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
		return result(L, lua.LNumber(v.measure())/1024)
	case "step":
		return result(L, lua.LTrue)
	case "setpause", "setstepmul":
		const luaDefault = 200
		return result(L, lua.LNumber(luaDefault))
	}
	return result(L, lua.LNumber(0))
}

func (v *VM) baseError(L *lua.LState) int {
	value := L.Get(1)
	if level := OptInt(L, 2, 1); level > 0 {
		value = v.placed(position(v.frameAt(level)), value)
	}
	Raise(value)
	return 0
}

// placed puts a position before an error value that is a string or number.
func (v *VM) placed(position string, value lua.LValue) lua.LValue {
	if !lua.LVCanConvToString(value) {
		return value
	}
	return v.join([]lua.LValue{lua.LString(position), value}, "")
}

// frameAt counts calls outwards, through protected calls but not out of a
// coroutine. A tail call counts as a level that has no frame.
func (v *VM) frameAt(level int) *frame {
	for _, t := range slices.Backward(v.active) {
		for f := visible(stateOf(t.L).currentFrame); f != nil; f = visible(f.Parent) {
			if level == 0 {
				return f
			}
			if level -= 1 + f.TailCall; level < 0 {
				return nil
			}
		}
		if v.running != nil && v.running.thread == t {
			break
		}
	}
	return nil
}

// try calls fn on a thread of its own. It pushes true and the results, or returns what was raised.
func (v *VM) try(L *lua.LState, fn lua.LValue, args []lua.LValue) (results int, raised lua.LValue) {
	t := v.enter()
	failure := v.protect(t, fn, args, lua.MultRet)
	defer v.leave(t)
	if failure != nil {
		v.steps -= 20 * stepsPerTick
		return 0, caught(failure)
	}
	L.Push(lua.LTrue)
	return 1 + pushAll(L, stateOf(t.L).reg.array[:t.L.GetTop()]), nil
}

func (v *VM) basePcall(L *lua.LState) int {
	if L.GetTop() == 0 {
		L.Push(lua.LTrue) // Redis calls its own first result.
	}
	results, raised := v.try(L, L.Get(1), arguments(L)[1:])
	if raised == nil {
		return results
	}
	if v.UnwrapError != nil {
		raised = v.UnwrapError(raised)
		if t, ok := raised.(*lua.LTable); ok {
			// Redis leaves the field that it looked at among the results.
			return pushAll(L, []lua.LValue{lua.LFalse, t, t.RawGetString("err")})
		}
	}
	return pushAll(L, []lua.LValue{lua.LFalse, raised})
}

// baseXpcall runs the handler after unwinding. With no debug library, a script cannot tell.
func (v *VM) baseXpcall(L *lua.LState) int {
	handler := CheckAny(L, 2)
	results, raised := v.try(L, L.Get(1), nil)
	if raised == nil {
		return results
	}
	for attempts := 0; attempts < maxDepth && handler.Type() == lua.LTFunction; attempts++ {
		L.SetTop(2)
		if _, raised = v.try(L, handler, []lua.LValue{raised}); raised == nil {
			return pushAll(L, []lua.LValue{lua.LFalse, L.Get(4)})
		}
	}
	return pushAll(L, []lua.LValue{lua.LFalse, lua.LString("error in error handling")})
}

func (v *VM) baseGetMetatable(L *lua.LState) int {
	metatable := v.metatableOf(CheckAny(L, 1))
	if metatable == nil {
		return result(L, lua.LNil)
	}
	if mask := metatable.RawGetString("__metatable"); !isNil(mask) {
		return result(L, mask)
	}
	return result(L, metatable)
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
	return result(L, t)
}

func (v *VM) baseRawSet(L *lua.LState) int {
	v.Set(L, CheckTable(L, 1), CheckAny(L, 2), CheckAny(L, 3))
	return result(L, L.Get(1))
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
	return 1 + result(L, value)
}

func nextIndex(L *lua.LState) int {
	i := CheckInt(L, 2) + 1
	value := GetInt(CheckTable(L, 1), i)
	if isNil(value) {
		return 0
	}
	L.Push(lua.LNumber(i))
	return 1 + result(L, value)
}

func (v *VM) baseSelect(L *lua.LState) int {
	count := L.GetTop()
	if text, ok := L.Get(1).(lua.LString); ok && strings.HasPrefix(string(text), "#") {
		return result(L, lua.LNumber(count-1))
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
		return result(L, value)
	}
	if handler := v.metamethod(value, "__tostring"); !isNil(handler) {
		return result(L, v.apply(L, handler, value))
	}
	v.Charge(2 * stringBytes)
	return result(L, lua.LString(Describe(value)))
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
		return result(L, lua.LNil)
	}
	return result(L, lua.LNumber(number))
}

// parseUnsigned is C's strtoul, with spaces around it.
func parseUnsigned(text string, base int) (float64, bool) {
	text, sign := cutSign(strings.Trim(BeforeNUL(text), spaces))
	if base == 16 && hasHexPrefix(text) {
		text = text[2:]
	}
	whole, err := strconv.ParseUint(text, base, 64)
	if err != nil {
		return math.MaxUint64, whole == math.MaxUint64
	}
	if sign < 0 {
		whole = -whole
	}
	return float64(whole), true
}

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
	return result(L, v.Function(chunk, v.Globals))
}
