package vm

import lua "github.com/yuin/gopher-lua"

func (v *VM) openTable() {
	v.Register("table", map[string]lua.LGFunction{
		"concat":   v.tableConcat,
		"foreach":  v.tableForEach,
		"foreachi": v.tableForEachIndex,
		"insert":   v.tableInsert,
		"maxn":     v.tableMaxN,
		"remove":   v.tableRemove,
		"sort":     v.tableSort,
		"getn":     func(L *lua.LState) int { return Return(L, lua.LNumber(Len(CheckTable(L, 1)))) },
		"setn": func(L *lua.LState) int {
			CheckTable(L, 1)
			Errorf(L, "'setn' is obsolete")
			return 0
		},
	})
}

func (v *VM) tableConcat(L *lua.LState) int {
	separator, t := OptString(L, 2, ""), CheckTable(L, 1)
	first, last := OptInt(L, 3, 1), OptInt(L, 4, Len(t))
	joined := buffer{vm: v}
	for i := first; i <= last; i++ {
		text, ok := ToString(GetInt(t, i))
		if !ok {
			Errorf(L, "invalid value (%s) at index %d in table for 'concat'", GetInt(t, i).Type(), i)
		}
		if joined.add(text); i < last {
			joined.add(separator)
		}
	}
	return Return(L, lua.LString(joined.finish()))
}

func (v *VM) tableForEach(L *lua.LState) int {
	t, fn := CheckTable(L, 1), CheckFunction(L, 2)
	for key, value := Next(t, lua.LNil); !isNil(key); key, value = Next(t, key) {
		if answer := v.apply(L, fn, key, value); !isNil(answer) {
			return Return(L, answer)
		}
	}
	return 0
}

func (v *VM) tableForEachIndex(L *lua.LState) int {
	t, fn := CheckTable(L, 1), CheckFunction(L, 2)
	for i := range Len(t) {
		if answer := v.apply(L, fn, lua.LNumber(i+1), GetInt(t, i+1)); !isNil(answer) {
			return Return(L, answer)
		}
	}
	return 0
}

func (v *VM) tableInsert(L *lua.LState) int {
	t := CheckTable(L, 1)
	end := Len(t) + 1
	at := end
	if L.GetTop() == 3 {
		at = CheckInt(L, 2)
	} else if L.GetTop() != 2 {
		Errorf(L, "wrong number of arguments to 'insert'")
	}
	if at < end {
		v.SetInt(L, t, end, GetInt(t, end-1))
		if low := max(at, 1); low < end {
			array := fieldsOf(t).array
			v.spend(copy(array[low:end], array[low-1:]) / 4)
		}
		for i := min(end-1, 1); i > at; i-- {
			v.Tick()
			v.SetInt(L, t, i, GetInt(t, i-1))
		}
	}
	v.SetInt(L, t, at, L.Get(-1))
	return 0
}

func (v *VM) tableRemove(L *lua.LState) int {
	t := CheckTable(L, 1)
	size := Len(t)
	at := OptInt(L, 2, size)
	if at < 1 || at > size {
		return 0
	}
	checkWritable(L, t)
	fields := fieldsOf(t)
	L.Push(fields.array[at-1])
	copy(fields.array[at-1:], fields.array[at:])
	fields.array[size-1] = lua.LNil
	trim(fields)
	v.spend((size - at) / 4)
	return 1
}

func (v *VM) tableMaxN(L *lua.LState) int {
	t := CheckTable(L, 1)
	most := lua.LNumber(Len(t))
	for key := range fieldsOf(t).dict {
		v.spend(2)
		if number, ok := key.(lua.LNumber); ok {
			most = max(most, number)
		}
	}
	return Return(L, most)
}

func (v *VM) tableSort(L *lua.LState) int {
	s := sorter{vm: v, L: L, t: CheckTable(L, 1)}
	if !isNil(L.Get(2)) {
		s.order = CheckFunction(L, 2)
	}
	s.sort(1, Len(s.t))
	return 0
}
