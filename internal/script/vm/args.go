package vm

import lua "github.com/yuin/gopher-lua"

// ArgError throws "bad argument #n to 'f' (message)", like luaL_argerror.
func ArgError(L *lua.LState, n int, message string) {
	kind, name := calledAs(stateOf(L).currentFrame)
	if kind == "method" {
		if n--; n == 0 {
			Errorf(L, "calling '%s' on bad self (%s)", name, message)
		}
	}
	Errorf(L, "bad argument #%d to '%s' (%s)", n, name, message)
}

// TypeError throws an ArgError that says which type was expected.
func TypeError(L *lua.LState, n int, expected string) {
	got := "no value"
	if n <= L.GetTop() {
		got = L.Get(n).Type().String()
	}
	ArgError(L, n, expected+" expected, got "+got)
}

// CheckAny returns argument n, which may be nil but not absent.
func CheckAny(L *lua.LState, n int) lua.LValue {
	if n > L.GetTop() {
		ArgError(L, n, "value expected")
	}
	return L.Get(n)
}

// CheckString returns argument n, which must be a string or a number.
func CheckString(L *lua.LState, n int) string {
	s, ok := ToString(L.Get(n))
	if !ok {
		TypeError(L, n, "string")
	}
	return s
}

// CheckNumber returns argument n, which must be a number or a string that spells one.
func CheckNumber(L *lua.LState, n int) float64 {
	number, ok := ToNumber(L.Get(n))
	if !ok {
		TypeError(L, n, "number")
	}
	return number
}

// CheckInteger is CheckNumber cut to 64 bits, like luaL_checkinteger.
func CheckInteger(L *lua.LState, n int) int { return int(Truncate(CheckNumber(L, n))) }

// CheckInt is CheckNumber cut to 32 bits, like luaL_checkint.
func CheckInt(L *lua.LState, n int) int { return int(int32(CheckInteger(L, n))) }

// CheckTable returns argument n, which must be a table.
func CheckTable(L *lua.LState, n int) *lua.LTable {
	t, ok := L.Get(n).(*lua.LTable)
	if !ok {
		TypeError(L, n, "table")
	}
	return t
}

// CheckFunction returns argument n, which must be a function.
func CheckFunction(L *lua.LState, n int) *lua.LFunction {
	fn, ok := L.Get(n).(*lua.LFunction)
	if !ok {
		TypeError(L, n, "function")
	}
	return fn
}

// OptString is CheckString for an argument that may be nil or absent.
func OptString(L *lua.LState, n int, otherwise string) string {
	if isNil(L.Get(n)) {
		return otherwise
	}
	return CheckString(L, n)
}

// OptInteger is CheckInteger for an argument that may be nil or absent.
func OptInteger(L *lua.LState, n, otherwise int) int {
	if isNil(L.Get(n)) {
		return otherwise
	}
	return CheckInteger(L, n)
}

// OptInt is CheckInt for an argument that may be nil or absent.
func OptInt(L *lua.LState, n, otherwise int) int { return int(int32(OptInteger(L, n, otherwise))) }

// HasRoom reports whether a Go function may push n more values, like lua_checkstack.
func HasRoom(L *lua.LState, n int) bool { return n <= maxValues-L.GetTop() }

// Discarded reports whether the caller of the running Go function wants no results.
func Discarded(L *lua.LState) bool { return stateOf(L).currentFrame.NRet == 0 }

// isNil is quicker than comparing two interfaces.
func isNil(value lua.LValue) bool {
	_, ok := value.(*lua.LNilType)
	return ok
}

// Return gives a Go function one result.
func Return(L *lua.LState, value lua.LValue) int {
	L.Push(value)
	return 1
}

func pushAll(L *lua.LState, values []lua.LValue) int {
	for _, value := range values {
		L.Push(value)
	}
	return len(values)
}
