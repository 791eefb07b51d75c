package vm

import (
	"maps"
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

// recordKey gives a new key its place in the order of traversal. Lua forbids new
// keys during a traversal, so this is the moment to forget the deleted ones.
func recordKey(t *lua.LTable, key lua.LValue, live int) {
	fields := fieldsOf(t)
	if fields.k2i == nil {
		fields.k2i, fields.keys = map[lua.LValue]int{}, make([]lua.LValue, 0, 4)
	}
	if _, known := fields.k2i[key]; !known {
		fields.k2i[key] = len(fields.keys)
		fields.keys = append(fields.keys, key)
	}
	if len(fields.keys) > 2*live+16 {
		keys, places := make([]lua.LValue, 0, live+1), make(map[lua.LValue]int, live+1)
		for i, key := range fields.keys {
			if !isNil(entryAt(t, i)) {
				places[key] = len(keys)
				keys = append(keys, key)
			}
		}
		fields.keys, fields.k2i = keys, places
		// Go's maps never shrink.
		fields.strdict, fields.dict = maps.Collect(maps.All(fields.strdict)), maps.Collect(maps.All(fields.dict))
	}
}

func entryAt(t *lua.LTable, place int) lua.LValue {
	fields := fieldsOf(t)
	key := fields.keys[place]
	// A whole key that went to the array and came back is listed twice.
	if _, whole := arrayIndex(key); whole && fields.k2i[key] != place {
		return lua.LNil
	}
	return t.RawGetH(key)
}

// Next returns the pair after key, or the first if key is nil: the array in
// order, then the other keys in order of arrival. A nil key marks the end.
func Next(t *lua.LTable, key lua.LValue) (lua.LValue, lua.LValue) {
	place, _ := placeAfter(t, key)
	_, key, value := pairFrom(t, place)
	return key, value
}

// A place counts through the array and on through the hash part's keys.
func placeAfter(t *lua.LTable, key lua.LValue) (place int, found bool) {
	if isNil(key) {
		return 0, true
	}
	fields := fieldsOf(t)
	i, whole := arrayIndex(key)
	if whole && i <= len(fields.array) {
		return i, true
	}
	if place, ok := fields.k2i[key]; ok {
		return len(fields.array) + place + 1, true
	}
	// The array may have been trimmed since it gave out this key.
	return len(fields.array), whole && i <= cap(fields.array) && fields.array[:i][i-1] != nil
}

func pairFrom(t *lua.LTable, place int) (at int, key, value lua.LValue) {
	fields := fieldsOf(t)
	for ; place < len(fields.array); place++ {
		if value := fields.array[place]; !isNil(value) {
			return place, lua.LNumber(place + 1), value
		}
	}
	for ; place < len(fields.array)+len(fields.keys); place++ {
		if value := entryAt(t, place-len(fields.array)); !isNil(value) {
			return place, fields.keys[place-len(fields.array)], value
		}
	}
	return place, lua.LNil, lua.LNil
}

// Pairs yields what Next would, more quickly: for key, value := range vm.Pairs(t).
func Pairs(t *lua.LTable) func(yield func(key, value lua.LValue) bool) {
	return func(yield func(key, value lua.LValue) bool) {
		for place, key, value := pairFrom(t, 0); !isNil(key) && yield(key, value); {
			place, key, value = pairFrom(t, place+1)
		}
	}
}
