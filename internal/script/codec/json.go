package codec

import (
	"fmt"
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/redpoll/redpoll/internal/script/vm"
)

const (
	// maxJSONDepth holds whatever a script sets. Redis's stack ends about there too.
	maxJSONDepth = 8000
	// arrayMark, in a metatable, makes a table an array even if it is empty.
	arrayMark = "__is_cjson_array"
)

// A choice is the value of an option that is off, on or, for one of them, "null".
type choice int

const (
	off choice = iota
	on
	asNull
)

var choiceNames = [...]string{"off", "on", "null"}

type jsonOptions struct {
	convertSparse, keepBuffer, encodeInvalid, decodeInvalid, markArrays choice
	sparseRatio, sparseSafe, encodeDepth, decodeDepth, precision        int
}

const maxPrecision = 14

func defaultJSONOptions() jsonOptions {
	return jsonOptions{
		keepBuffer: on, decodeInvalid: on, sparseRatio: 2, sparseSafe: 10, encodeDepth: 1000, decodeDepth: 1000, precision: maxPrecision,
	}
}

// A json is cjson, or a copy that cjson.new made.
type json struct {
	*output
	null    *lua.LUserData
	options jsonOptions
}

func openJSON(out *output) *json {
	j := &json{out, &lua.LUserData{Metatable: lua.LNil}, defaultJSONOptions()}
	j.Globals.RawSetString("cjson", j.library())
	return j
}

func (j *json) library() *lua.LTable {
	o := &j.options
	library := j.NewLibrary(map[string]lua.LGFunction{
		"encode": j.encode, "decode": j.decode, "new": j.another,
		"encode_sparse_array":        setter(chosen(&o.convertSparse, on), ranged(&o.sparseRatio, 0, math.MaxInt32), ranged(&o.sparseSafe, 0, math.MaxInt32)),
		"encode_max_depth":           setter(ranged(&o.encodeDepth, 1, math.MaxInt32)),
		"decode_max_depth":           setter(ranged(&o.decodeDepth, 1, math.MaxInt32)),
		"encode_number_precision":    setter(ranged(&o.precision, 1, maxPrecision)),
		"encode_keep_buffer":         setter(chosen(&o.keepBuffer, on)),
		"encode_invalid_numbers":     setter(chosen(&o.encodeInvalid, asNull)),
		"decode_invalid_numbers":     setter(chosen(&o.decodeInvalid, on)),
		"decode_array_with_array_mt": setter(chosen(&o.markArrays, on)),
	})
	library.RawSetString("null", j.null)
	library.RawSetString("_NAME", lua.LString("cjson"))
	library.RawSetString("_VERSION", lua.LString("2.1.0"))
	return library
}

func (j *json) another(L *lua.LState) int {
	const libraryBytes = 4 << 10
	j.Charge(libraryBytes)
	return vm.Return(L, (&json{j.output, j.null, defaultJSONOptions()}).library())
}

// An option takes its value from an argument, unless that is nil, and returns what it then is.
type option func(L *lua.LState, arg int) lua.LValue

func setter(options ...option) lua.LGFunction {
	return func(L *lua.LState) int {
		if L.GetTop() > len(options) {
			vm.ArgError(L, len(options)+1, "found too many arguments")
		}
		L.SetTop(len(options))
		for i, set := range options {
			L.Push(set(L, i+1))
		}
		return len(options)
	}
}

func ranged(value *int, least, most int) option {
	return func(L *lua.LState, arg int) lua.LValue {
		n := vm.OptInt(L, arg, *value)
		if n < least || n > most {
			vm.ArgError(L, 1, fmt.Sprintf("expected integer between %d and %d", least, most))
		}
		*value = n
		return lua.LNumber(n)
	}
}

func chosen(value *choice, last choice) option {
	return func(L *lua.LState, arg int) lua.LValue {
		switch L.Get(arg) {
		case lua.LNil:
		case lua.LFalse:
			*value = off
		case lua.LTrue:
			*value = on
		default:
			name := vm.CheckString(L, arg)
			i := slices.Index(choiceNames[:last+1], name)
			if i < 0 {
				vm.ArgError(L, arg, "invalid option '"+name+"'")
			}
			*value = choice(i)
		}
		if *value == asNull {
			return lua.LString(choiceNames[asNull])
		}
		return lua.LBool(*value == on)
	}
}

func checkOneArgument(L *lua.LState) {
	if L.GetTop() != 1 {
		vm.ArgError(L, 1, "expected 1 argument")
	}
}
