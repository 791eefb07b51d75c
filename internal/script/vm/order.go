package vm

import (
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// A table's keys are searched one by one until there are more than this, which
// spares most tables a second map.
const fewKeys = 16

// recordKey gives a new key its place in the order of traversal. Lua forbids new
// keys during a traversal, so this is the moment to forget the deleted ones.
func recordKey(t *lua.LTable, key lua.LValue, live int) {
	fields := fieldsOf(t)
	if fields.keys == nil {
		fields.keys = make([]lua.LValue, 0, 4)
	}
	if fields.k2i == nil && (len(fields.keys) >= fewKeys || fields.dict != nil) {
		fields.k2i = make(map[lua.LValue]int, len(fields.keys)+1)
		for place, key := range fields.keys {
			fields.k2i[key] = place
		}
	}
	if _, known := fields.placeOf(key); !known {
		if fields.k2i != nil {
			fields.k2i[key] = len(fields.keys)
		}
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

func (fields *tableFields) placeOf(key lua.LValue) (place int, found bool) {
	if fields.k2i != nil {
		place, found = fields.k2i[key]
		return place, found
	}
	place = slices.Index(fields.keys, key)
	return place, place >= 0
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
	if place, ok := fields.placeOf(key); ok {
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
