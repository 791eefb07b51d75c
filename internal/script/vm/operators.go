package vm

import (
	"math"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// helpers do the work of instructions that gopher-lua cannot be left to run.
type helpers struct {
	set, setGlobal, settle, concat, modulo, power, forBounds *lua.LFunction
}

func newHelper(fn lua.LGFunction) *lua.LFunction { return &lua.LFunction{IsG: true, GFunction: fn} }

// openOperators makes the helpers and the shim. Strings get a shim too, so that
// arithmetic reads them as C would.
func (v *VM) openOperators(stringLibrary *lua.LTable) {
	v.helpers = helpers{
		set: newHelper(func(L *lua.LState) int {
			args := Arguments(L)
			v.assign(L, args[0], args[1], args[2])
			return 0
		}),
		setGlobal: newHelper(func(L *lua.LState) int {
			v.assign(L, stateOf(L).currentFrame.Parent.Fn.Env, L.Get(1), L.Get(2))
			return 0
		}),
		settle:    newHelper(v.settle),
		concat:    newHelper(v.concat),
		modulo:    v.arithmeticHelper(lua.OP_MOD, "__mod"),
		power:     v.arithmeticHelper(lua.OP_POW, "__pow"),
		forBounds: newHelper(forBounds),
	}
	forTables, forStrings := v.L.CreateTable(0, 10), v.L.CreateTable(0, 6)
	for event, op := range map[string]int{
		"__add": lua.OP_ADD, "__sub": lua.OP_SUB, "__mul": lua.OP_MUL, "__div": lua.OP_DIV, "__unm": lua.OP_UNM,
	} {
		forTables.RawSetString(event, v.arithmeticHelper(op, event))
		forStrings.RawSetString(event, v.arithmeticHelper(op, event))
	}
	for event, fn := range map[string]lua.LGFunction{
		"__index": func(L *lua.LState) int { return Return(L, v.Index(L, L.Get(1), L.Get(2))) },
		"__lt":    func(L *lua.LState) int { return Return(L, lua.LBool(v.less(L, L.Get(1), L.Get(2)))) },
		"__le":    v.lessOrEqual,
		"__call":  v.callTable,
		"__eq": func(L *lua.LState) int {
			equal, _ := v.relate(L, "__eq", L.Get(1), L.Get(2))
			return Return(L, lua.LBool(equal))
		},
	} {
		forTables.RawSetString(event, newHelper(fn))
	}
	v.shim = *forTables
	forStrings.RawSetString("__index", stringLibrary)
	v.L.SetMetatable(lua.LString(""), forStrings)
	v.stringMeta = v.L.CreateTable(0, 1)
	v.stringMeta.RawSetString("__index", stringLibrary)
	v.SetReadOnly(v.stringMeta, true)
}

// assign does object[key] = value with metamethods.
func (v *VM) assign(L *lua.LState, object, key, value lua.LValue) {
	operand := 0
	for range maxChain {
		t, isTable := object.(*lua.LTable)
		handler := v.metamethod(object, "__newindex")
		if isTable {
			if isNil(handler) || !isNil(Get(t, key)) {
				v.Set(L, t, key, value)
				return
			}
			checkWritable(L, t)
			checkKey(L, key)
		}
		switch handler.Type() {
		case lua.LTNil:
			operandError(L, "index", object, operand)
		case lua.LTFunction:
			v.apply(L, handler, object, key, value)
			return
		}
		object, operand = handler, unnamed
	}
	runtimeError(L, "loop in settable")
}

// settle finishes a constructor whose items gopher-lua has put in the array.
func (v *VM) settle(L *lua.LState) int {
	t := L.Get(1).(*lua.LTable)
	fields := fieldsOf(t)
	items := fields.array
	v.Charge(len(items) * slotBytes)
	for i := 0; i < len(items) && len(fields.dict) > 0; i++ {
		delete(fields.dict, lua.LNumber(i+1))
	}
	if len(items) == 0 || !isNil(items[len(items)-1]) {
		v.absorb(fields)
		return 0
	}
	// Lua finds the length by bisection, so the array must end where that stops.
	low, high := 0, len(items)
	for high-low > 1 {
		if middle := (low + high) / 2; isNil(items[middle-1]) {
			high = middle
		} else {
			low = middle
		}
	}
	fields.array = items[:low]
	for i := high; i < len(items); i++ {
		if !isNil(items[i]) {
			v.setSparse(t, i+1, items[i])
			items[i] = lua.LNil
		}
	}
	return 0
}

func forBounds(L *lua.LState) int {
	args := Arguments(L)
	for i, what := range [...]string{"initial value", "limit", "step"} {
		if args[i].Type() != lua.LTNumber {
			number, ok := ToNumber(args[i])
			if !ok {
				runtimeError(L, "'for' "+what+" must be a number")
			}
			args[i] = lua.LNumber(number)
		}
	}
	return len(args)
}

func arithmetic(op int, a, b float64) float64 {
	switch op {
	case lua.OP_ADD:
		return a + b
	case lua.OP_SUB:
		return a - b
	case lua.OP_MUL:
		return a * b
	case lua.OP_DIV:
		return a / b
	case lua.OP_MOD:
		return a - float64(math.Floor(a/b)*b) // The conversion forbids a fused multiply.
	case lua.OP_POW:
		return power(a, b)
	}
	return -a
}

func (v *VM) arithmeticHelper(op int, event string) *lua.LFunction {
	return newHelper(func(L *lua.LState) int {
		args := Arguments(L)
		a, b := args[0], args[len(args)-1]
		if x, ok := ToNumber(a); ok {
			if y, ok := ToNumber(b); ok {
				return Return(L, lua.LNumber(arithmetic(op, x, y)))
			}
		}
		handler := v.eitherMetamethod(a, b, event)
		if isNil(handler) {
			arithmeticError(L, a, b)
		}
		return Return(L, v.apply(L, handler, a, b))
	})
}

func (v *VM) eitherMetamethod(a, b lua.LValue, event string) lua.LValue {
	if handler := v.metamethod(a, event); !isNil(handler) {
		return handler
	}
	return v.metamethod(b, event)
}

// concat joins from the right: each run of strings and numbers at once, and the
// rest by metamethod.
func (v *VM) concat(L *lua.LState) int {
	args := Arguments(L)
	first := args[len(args)-1]
	copy(args[1:], args)
	args[0] = first
	for count := len(args); count > 1; {
		start := count
		for start > 0 && lua.LVCanConvToString(args[start-1]) {
			start--
		}
		if count-start >= 2 {
			args[start], count = v.join(args[start:count], ""), start+1
			continue
		}
		a, b := args[count-2], args[count-1]
		handler := v.eitherMetamethod(a, b, "__concat")
		if isNil(handler) && lua.LVCanConvToString(a) {
			operandError(L, "concatenate", b, count-1)
		} else if isNil(handler) {
			operandError(L, "concatenate", a, count-2)
		}
		joined := v.apply(L, handler, a, b)
		args = Arguments(L)
		args[count-2], count = joined, count-1
	}
	return Return(L, args[0])
}

// join takes only strings and numbers.
func (v *VM) join(parts []lua.LValue, separator string) lua.LString {
	const usualNumberBytes = 8
	size := len(separator) * max(len(parts)-1, 0)
	for _, part := range parts {
		if text, ok := part.(lua.LString); ok {
			size += len(text)
		} else {
			size += usualNumberBytes
		}
	}
	v.Charge(size + stringBytes)
	var joined strings.Builder
	joined.Grow(size)
	for i, part := range parts {
		if i > 0 {
			joined.WriteString(separator)
		}
		if text, ok := part.(lua.LString); ok {
			v.spend(1 + len(text)/bytesPerStep)
			joined.WriteString(string(text))
		} else {
			var digits [32]byte
			v.Tick()
			joined.Write(AppendNumber(digits[:0], float64(part.(lua.LNumber))))
		}
	}
	return lua.LString(joined.String())
}

// relate compares by a metamethod, which both values must share.
func (v *VM) relate(L *lua.LState, event string, a, b lua.LValue) (holds, shared bool) {
	handler := v.metamethod(a, event)
	if isNil(handler) || handler != v.metamethod(b, event) {
		return false, false
	}
	return lua.LVAsBool(v.apply(L, handler, a, b)), true
}

func (v *VM) less(L *lua.LState, a, b lua.LValue) bool {
	switch x := a.(type) {
	case lua.LNumber:
		if y, ok := b.(lua.LNumber); ok {
			return x < y
		}
	case lua.LString:
		if y, ok := b.(lua.LString); ok {
			return x < y
		}
	}
	holds, shared := v.relate(L, "__lt", a, b)
	if !shared {
		orderError(L, a, b)
	}
	return holds
}

func (v *VM) lessOrEqual(L *lua.LState) int {
	a, b := L.Get(1), L.Get(2)
	holds, shared := v.relate(L, "__le", a, b)
	if !shared {
		holds = !v.less(L, b, a)
	}
	return Return(L, lua.LBool(holds))
}

func (v *VM) callTable(L *lua.LState) int {
	handler := v.metamethod(L.Get(1), "__call")
	if handler.Type() != lua.LTFunction {
		operandError(L, "call", L.Get(1), 0)
	}
	L.Insert(handler, 1)
	v.Call(L, L.GetTop()-1, lua.MultRet)
	return L.GetTop()
}
