package codec

import (
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/redpoll/redpoll/internal/script/vm"
)

// Each of these bytes is escaped as the letter below it.
const (
	escapedBytes  = "\"\\/\b\f\n\r\t"
	escapeLetters = `"\/bfnrt`
)

type jsonEncoder struct {
	*json
	state *lua.LState
}

func (j *json) encode(L *lua.LState) int {
	defer j.reset()
	checkOneArgument(L)
	jsonEncoder{j, L}.value(L.Get(1), 0)
	return vm.Return(L, j.take())
}

func (e jsonEncoder) refuse(kind lua.LValueType, why string) {
	vm.Errorf(e.state, "Cannot serialise %s: %s", kind.String(), why)
}

func (e jsonEncoder) value(value lua.LValue, depth int) {
	switch value := value.(type) {
	case lua.LString:
		e.text(string(value))
	case lua.LNumber:
		e.number(float64(value))
	case lua.LBool:
		e.write(value.String())
	case *lua.LTable:
		e.table(value, depth+1)
	case *lua.LNilType, *lua.LUserData: // cjson.null is the only userdata.
		e.write("null")
	default:
		e.refuse(value.Type(), "type not supported")
	}
}

func (e jsonEncoder) text(text string) {
	const hexDigits = "0123456789abcdef"
	e.write(`"`)
	start := 0
	for i := range len(text) {
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' && c != '/' && c != 0x7f {
			continue
		}
		e.write(text[start:i])
		e.grow(len(`\u0000`))
		if at := strings.IndexByte(escapedBytes, c); at >= 0 {
			e.bytes = append(e.bytes, '\\', escapeLetters[at])
		} else {
			e.bytes = append(e.bytes, '\\', 'u', '0', '0', hexDigits[c>>4], hexDigits[c&15])
		}
		start = i + 1
	}
	e.write(text[start:])
	e.write(`"`)
}

func (e jsonEncoder) number(number float64) {
	e.grow(32)
	switch finite := !math.IsNaN(number) && !math.IsInf(number, 0); {
	case finite && e.options.precision != maxPrecision:
		e.bytes = strconv.AppendFloat(e.bytes, number, 'g', e.options.precision, 64)
	case !finite && e.options.encodeInvalid == off:
		e.refuse(lua.LTNumber, "must not be NaN or Inf")
	case !finite && e.options.encodeInvalid == asNull:
		e.write("null")
	case math.IsNaN(number):
		e.write("nan")
	default:
		e.bytes = vm.AppendNumber(e.bytes, number)
	}
}

func (e jsonEncoder) table(t *lua.LTable, depth int) {
	if depth > min(e.options.encodeDepth, maxJSONDepth) {
		vm.Errorf(e.state, "Cannot serialise, excessive nesting (%d)", depth)
	}
	n, isArray := e.arrayLength(t)
	if !isArray {
		e.object(t, depth)
		return
	}
	e.write("[")
	for i := range n {
		if i > 0 {
			e.write(",")
		}
		e.value(vm.GetInt(t, i+1), depth)
	}
	e.write("]")
}

func (e jsonEncoder) arrayLength(t *lua.LTable) (n int, isArray bool) {
	if meta := vm.Metatable(t); meta != nil && lua.LVAsBool(meta.RawGetString(arrayMark)) {
		return vm.Len(t), true
	}
	keys, last, indexed := shapeOf(t)
	if !indexed || keys == 0 || last > math.MaxInt32 {
		return 0, false
	}
	o := &e.options
	sparse := o.sparseRatio > 0 && int(last) > max(keys*o.sparseRatio, o.sparseSafe)
	if sparse && o.convertSparse == off {
		e.refuse(lua.LTTable, "excessively sparse array")
	}
	return int(last), !sparse
}

func (e jsonEncoder) object(t *lua.LTable, depth int) {
	e.write("{")
	separator := ""
	for key, value := range vm.Pairs(t) {
		e.write(separator)
		switch separator = ","; key := key.(type) {
		case lua.LString:
			e.text(string(key))
		case lua.LNumber:
			e.write(`"`)
			e.number(float64(key))
			e.write(`"`)
		default:
			e.refuse(key.Type(), "table key must be a number or string")
		}
		e.write(":")
		e.value(value, depth)
	}
	e.write("}")
}
