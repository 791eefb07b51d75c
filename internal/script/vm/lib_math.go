package vm

import (
	"math"

	lua "github.com/yuin/gopher-lua"
)

func (v *VM) openMath() {
	const radiansPerDegree = float64(math.Pi) / 180
	functions := map[string]lua.LGFunction{
		"max":    func(L *lua.LState) int { return extreme(L, 1) },
		"min":    func(L *lua.LState) int { return extreme(L, -1) },
		"random": v.mathRandom,
		"randomseed": func(L *lua.LState) int {
			v.random = rand48(uint32(CheckInt(L, 1)))<<16 | firstSeed&0xffff
			return 0
		},
		"frexp": func(L *lua.LState) int {
			fraction, exponent := math.Frexp(CheckNumber(L, 1))
			return pushAll(L, []lua.LValue{lua.LNumber(fraction), lua.LNumber(exponent)})
		},
		"ldexp": func(L *lua.LState) int {
			exponent := CheckInt(L, 2)
			return Return(L, lua.LNumber(math.Ldexp(CheckNumber(L, 1), exponent)))
		},
		"modf": func(L *lua.LState) int {
			whole, fraction := math.Modf(CheckNumber(L, 1))
			if math.IsInf(whole, 0) {
				fraction = math.Copysign(0, whole)
			}
			return pushAll(L, []lua.LValue{lua.LNumber(whole), lua.LNumber(fraction)})
		},
	}
	for name, fn := range map[string]func(float64) float64{
		"abs": math.Abs, "ceil": math.Ceil, "floor": math.Floor, "sqrt": math.Sqrt, "exp": math.Exp,
		"acos": math.Acos, "asin": math.Asin, "atan": math.Atan, "cosh": math.Cosh, "sinh": math.Sinh, "tanh": math.Tanh,
		"log10": log10,
		"log":   math.Log,
		"cos":   func(x float64) float64 { return signNaN(math.Cos(x), x, 0) },
		"sin":   func(x float64) float64 { return signNaN(math.Sin(x), x, 0) },
		"tan":   func(x float64) float64 { return signNaN(math.Tan(x), x, 0) },
		"deg":   func(x float64) float64 { return x / radiansPerDegree },
		"rad":   func(x float64) float64 { return x * radiansPerDegree },
	} {
		functions[name] = func(L *lua.LState) int {
			x := CheckNumber(L, 1)
			if math.IsNaN(x) && name != "abs" {
				return Return(L, lua.LNumber(x)) // Go would lose its sign.
			}
			return Return(L, lua.LNumber(fn(x)))
		}
	}
	for name, fn := range map[string]func(x, y float64) float64{"atan2": math.Atan2, "fmod": v.fmod, "mod": v.fmod, "pow": power} {
		functions[name] = func(L *lua.LState) int {
			y := CheckNumber(L, 2) // Redis's build checks the second first.
			return Return(L, lua.LNumber(fn(CheckNumber(L, 1), y)))
		}
	}
	library := v.Register("math", functions)
	library.RawSetString("pi", lua.LNumber(math.Pi))
	library.RawSetString("huge", lua.LNumber(math.Inf(1)))
}

func extreme(L *lua.LState, direction float64) int {
	best := CheckNumber(L, 1)
	for n := 2; n <= L.GetTop(); n++ {
		if number := CheckNumber(L, n); number*direction > best*direction {
			best = number
		}
	}
	return Return(L, lua.LNumber(best))
}

// signNaN gives a NaN the sign that C would print: an operand's own, or else minus.
func signNaN(answer, x, y float64) float64 {
	switch {
	case !math.IsNaN(answer):
		return answer
	case math.IsNaN(x):
		return x
	case math.IsNaN(y):
		return y
	}
	return math.Copysign(answer, -1)
}

func (v *VM) fmod(x, y float64) float64 {
	_, high := math.Frexp(x)
	_, low := math.Frexp(y)
	v.spend(max(high-low, 0)) // Go takes a turn for each bit between them.
	return signNaN(math.Mod(x, y), x, y)
}

// log10 is exact for powers of ten, which Go's is not.
func log10(x float64) float64 {
	answer := math.Log10(x)
	if whole := math.Round(answer); math.Abs(whole) < 309 && math.Pow10(int(whole)) == x {
		return whole
	}
	return answer
}

// rand48 is POSIX's generator of that name. As in Redis, its state runs on from script to script.
type rand48 uint64

const firstSeed rand48 = 0x1234abcd330e

func (r *rand48) fraction() float64 {
	*r = (*r*0x5deece66d + 0xb) & (1<<48 - 1)
	return float64(*r>>17%math.MaxInt32) / math.MaxInt32
}

func (v *VM) mathRandom(L *lua.LState) int {
	fraction, count := v.random.fraction(), L.GetTop()
	low := 1
	switch count {
	case 0:
		return Return(L, lua.LNumber(fraction))
	case 1:
	case 2:
		low = CheckInt(L, 1)
	default:
		Errorf(L, "wrong number of arguments")
	}
	high := CheckInt(L, count)
	if high < low {
		ArgError(L, count, "interval is empty")
	}
	return Return(L, lua.LNumber(math.Floor(fraction*float64(int32(high-low+1)))+float64(low)))
}
