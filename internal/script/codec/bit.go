package codec

import (
	"fmt"
	"math"
	"math/bits"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/redpoll/redpoll/internal/script/vm"
)

func openBit(v *vm.VM) {
	v.Register("bit", map[string]lua.LGFunction{
		"tobit":   unary(func(x uint32) uint32 { return x }),
		"bnot":    unary(func(x uint32) uint32 { return ^x }),
		"bswap":   unary(bits.ReverseBytes32),
		"band":    folding(func(x, y uint32) uint32 { return x & y }),
		"bor":     folding(func(x, y uint32) uint32 { return x | y }),
		"bxor":    folding(func(x, y uint32) uint32 { return x ^ y }),
		"lshift":  shifting(func(x uint32, n int) uint32 { return x << n }),
		"rshift":  shifting(func(x uint32, n int) uint32 { return x >> n }),
		"arshift": shifting(func(x uint32, n int) uint32 { return uint32(int32(x) >> n) }),
		"rol":     shifting(bits.RotateLeft32),
		"ror":     shifting(func(x uint32, n int) uint32 { return bits.RotateLeft32(x, -n) }),
		"tohex":   toHex,
	})
}

// checkBits rounds as Redis does: adding this constant leaves the whole part in the low bits.
func checkBits(L *lua.LState, n int) uint32 {
	return uint32(math.Float64bits(vm.CheckNumber(L, n) + (1<<52 + 1<<51)))
}

func bitsResult(L *lua.LState, x uint32) int { return vm.Return(L, lua.LNumber(int32(x))) }

func unary(op func(uint32) uint32) lua.LGFunction {
	return func(L *lua.LState) int { return bitsResult(L, op(checkBits(L, 1))) }
}

func folding(op func(x, y uint32) uint32) lua.LGFunction {
	return func(L *lua.LState) int {
		x := checkBits(L, 1)
		for i := L.GetTop(); i > 1; i-- {
			x = op(x, checkBits(L, i))
		}
		return bitsResult(L, x)
	}
}

func shifting(op func(x uint32, n int) uint32) lua.LGFunction {
	return func(L *lua.LState) int { return bitsResult(L, op(checkBits(L, 1), int(checkBits(L, 2)&31))) }
}

func toHex(L *lua.LState) int {
	const maxDigits = 8
	text, digits := fmt.Sprintf("%08x", checkBits(L, 1)), int64(maxDigits)
	if L.GetTop() > 1 {
		digits = int64(int32(checkBits(L, 2)))
	}
	if digits < 0 {
		text, digits = strings.ToUpper(text), -digits
	}
	return vm.Return(L, lua.LString(text[maxDigits-min(digits, maxDigits):]))
}
