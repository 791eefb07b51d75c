package vm

import (
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// gopher-lua keeps every whole key below 2^26 in a table's array, padding up to
// it. We put a key that lies past the end in the hash part instead, and mark the
// table sparse so that the machine asks us when it misses.
//
// Invariant: the hash part holds no whole key from 1 to one past the array's end.

const (
	slotBytes  = 48  // An array element with its boxed value, and room to grow.
	entryBytes = 160 // A key in the hash part and in the two records of its order.
)

// arrayIndex returns key as a position from 1, if the machine would look for it in the array.
func arrayIndex(key lua.LValue) (int, bool) {
	number, ok := key.(lua.LNumber)
	if !ok || !(number >= 1 && number < lua.LNumber(lua.MaxArrayIndex)) {
		return 0, false
	}
	return int(number), lua.LNumber(int(number)) == number
}

// Get returns t[key] without metamethods.
func Get(t *lua.LTable, key lua.LValue) lua.LValue {
	if i, ok := arrayIndex(key); ok {
		return GetInt(t, i)
	}
	return t.RawGetH(key)
}

// GetInt returns t[i] without metamethods.
func GetInt(t *lua.LTable, i int) lua.LValue {
	fields := fieldsOf(t)
	if i >= 1 && i <= len(fields.array) {
		return fields.array[i-1]
	}
	if value, ok := fields.dict[lua.LNumber(i)]; ok {
		return value
	}
	return lua.LNil
}

// NewRecord returns a table of one field, whose name is a string. It counts as given to Set.
func NewRecord(name, value lua.LValue) *lua.LTable {
	record := &struct {
		table lua.LTable
		keys  [1]lua.LValue
	}{lua.LTable{Metatable: lua.LNil}, [1]lua.LValue{name}}
	fields := fieldsOf(&record.table)
	fields.keys, fields.strdict = record.keys[:], map[string]lua.LValue{string(name.(lua.LString)): value}
	return &record.table
}

// Len returns #t.
func Len(t *lua.LTable) int { return t.Len() }

// Set does t[key] = value without metamethods, and charges for it. It throws if t
// is read-only or the key is nil or NaN.
func (v *VM) Set(L *lua.LState, t *lua.LTable, key, value lua.LValue) {
	checkWritable(L, t)
	if i, ok := arrayIndex(key); ok {
		v.setElement(t, i, value)
		return
	}
	checkKey(L, key)
	v.setEntry(t, key, value)
}

// SetInt is Set for a whole key.
func (v *VM) SetInt(L *lua.LState, t *lua.LTable, i int, value lua.LValue) {
	checkWritable(L, t)
	if i >= 1 && i < lua.MaxArrayIndex {
		v.setElement(t, i, value)
	} else {
		v.setEntry(t, lua.LNumber(i), value)
	}
}

func checkKey(L *lua.LState, key lua.LValue) {
	if isNil(key) {
		runtimeError(L, "table index is nil")
	}
	if number, ok := key.(lua.LNumber); ok && math.IsNaN(float64(number)) {
		runtimeError(L, "table index is NaN")
	}
}

func checkWritable(L *lua.LState, t *lua.LTable) {
	if traitsOf(t).readOnly {
		runtimeError(L, "Attempt to modify a readonly table")
	}
}

func (v *VM) setElement(t *lua.LTable, i int, value lua.LValue) {
	fields := fieldsOf(t)
	switch size := len(fields.array); {
	case i <= size:
		fields.array[i-1] = value
		if i == size {
			trim(fields)
		}
	case isNil(value):
		delete(fields.dict, lua.LNumber(i))
	case i == size+1 || !traitsOf(t).sparse && fillsArray(fields.array, i):
		v.Charge((i - size) * slotBytes)
		if fields.array == nil {
			fields.array = make([]lua.LValue, 0, 4)
		}
		for len(fields.array) < i-1 {
			fields.array = append(fields.array, lua.LNil)
		}
		fields.array = append(fields.array, value)
		if fields.dict != nil {
			v.absorb(fields)
		}
	default:
		v.setSparse(t, i, value)
	}
}

func (v *VM) setSparse(t *lua.LTable, i int, value lua.LValue) {
	if traits := traitsOf(t); !traits.sparse {
		traits.sparse = true
		v.setTraits(t, traits)
	}
	v.setEntry(t, lua.LNumber(i), value)
}

// fillsArray reports whether Lua would keep i in its array, whose size is a power
// of two and which is over half full. That decides the length of a table with holes.
func fillsArray(array []lua.LValue, i int) bool {
	return i&(i-1) == 0 && len(array) >= i/2 && !slices.ContainsFunc(array[i/2-2:], isNil)
}

// trim drops the nils at the end, which the machine would scan for each length.
func trim(fields *tableFields) {
	size := len(fields.array)
	for size > 0 && isNil(fields.array[size-1]) {
		size--
	}
	fields.array = fields.array[:size]
}

// absorb moves keys that the array has reached out of the hash part.
func (v *VM) absorb(fields *tableFields) {
	for {
		delete(fields.k2i, lua.LNumber(len(fields.array)))
		key := lua.LNumber(len(fields.array) + 1)
		value, ok := fields.dict[key]
		if !ok {
			return
		}
		delete(fields.dict, key)
		fields.array = append(fields.array, value)
		v.steps -= stepsPerTick // A kill here would break the invariant.
	}
}

func (v *VM) setEntry(t *lua.LTable, key, value lua.LValue) {
	fields := fieldsOf(t)
	name, isString := key.(lua.LString)
	if isNil(value) {
		if isString {
			delete(fields.strdict, string(name))
		} else {
			delete(fields.dict, key)
		}
		return
	}
	before := len(fields.strdict) + len(fields.dict)
	switch {
	case isString && fields.strdict == nil:
		fields.strdict = map[string]lua.LValue{string(name): value}
	case isString:
		fields.strdict[string(name)] = value
	case fields.dict == nil:
		fields.dict = map[lua.LValue]lua.LValue{key: value}
	default:
		fields.dict[key] = value
	}
	if len(fields.strdict)+len(fields.dict) > before {
		recordKey(t, key, before)
		v.Charge(entryBytes)
	}
}
