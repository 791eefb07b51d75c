package vm

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func (v *VM) openString() *lua.LTable {
	library := v.Register("string", map[string]lua.LGFunction{
		"byte":    v.stringByte,
		"char":    v.stringChar,
		"dump":    stringDump,
		"format":  v.stringFormat,
		"gmatch":  v.stringGmatch,
		"gsub":    v.stringGsub,
		"rep":     v.stringRep,
		"sub":     v.stringSub,
		"find":    func(L *lua.LState) int { return v.search(L, true) },
		"match":   func(L *lua.LState) int { return v.search(L, false) },
		"len":     func(L *lua.LState) int { return Return(L, lua.LNumber(len(CheckString(L, 1)))) },
		"lower":   v.rewriter(func(text []byte) { flipCase(text, 'A') }),
		"upper":   v.rewriter(func(text []byte) { flipCase(text, 'a') }),
		"reverse": v.rewriter(slices.Reverse[[]byte]),
	})
	library.RawSetString("gfind", library.RawGetString("gmatch"))
	return library
}

func (v *VM) rewriter(rewrite func([]byte)) lua.LGFunction {
	return func(L *lua.LState) int {
		text := CheckString(L, 1)
		v.Charge(stringBytes + len(text))
		copied := []byte(text)
		rewrite(copied)
		return Return(L, lua.LString(copied))
	}
}

func flipCase(text []byte, firstLetter byte) {
	for i, c := range text {
		if c-firstLetter < 26 {
			text[i] ^= 'a' - 'A'
		}
	}
}

// absolute resolves a position that may count from the end.
func absolute(position, length int) int {
	if position < 0 {
		position += length + 1
	}
	return max(position, 0)
}

// between cuts out the positions from first to last, which are absolute.
func between(text string, first, last int) string {
	if first, last = max(first, 1), min(last, len(text)); first > last {
		return ""
	}
	return text[first-1 : last]
}

func (v *VM) stringSub(L *lua.LState) int {
	text := CheckString(L, 1)
	return Return(L, v.newString(between(text, absolute(CheckInteger(L, 2), len(text)), absolute(OptInteger(L, 3, -1), len(text)))))
}

func (v *VM) stringByte(L *lua.LState) int {
	text := CheckString(L, 1)
	first := absolute(OptInteger(L, 2, 1), len(text))
	text = between(text, first, absolute(OptInteger(L, 3, first), len(text)))
	if !HasRoom(L, len(text)) {
		Errorf(L, "stack overflow (string slice too long)")
	}
	v.Charge(len(text) * slotBytes)
	for i := range len(text) {
		L.Push(lua.LNumber(text[i]))
	}
	return len(text)
}

func (v *VM) stringChar(L *lua.LState) int {
	v.Charge(stringBytes + L.GetTop())
	text := make([]byte, L.GetTop())
	for i := range text {
		code := CheckInt(L, i+1)
		if code < 0 || code > 255 {
			ArgError(L, i+1, "invalid value")
		}
		text[i] = byte(code)
	}
	return Return(L, lua.LString(text))
}

func (v *VM) stringRep(L *lua.LState) int {
	text, count := CheckString(L, 1), max(CheckInt(L, 2), 0)
	v.Charge(stringBytes + min(len(text), 1<<31)*count)
	return Return(L, lua.LString(strings.Repeat(text, count)))
}

// stringDump gives only the header of a binary chunk. As in Redis, nothing can load one.
func stringDump(L *lua.LState) int {
	if CheckFunction(L, 1).IsG {
		Errorf(L, "unable to dump given function")
	}
	return Return(L, lua.LString("\x1bLuaQ\x00\x01\x04\x08\x04\x08\x00"))
}
