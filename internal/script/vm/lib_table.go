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
		"getn":     func(L *lua.LState) int { return result(L, lua.LNumber(Len(CheckTable(L, 1)))) },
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
	return result(L, lua.LString(joined.finish()))
}

func (v *VM) tableForEach(L *lua.LState) int {
	t, fn := CheckTable(L, 1), CheckFunction(L, 2)
	for key, value := Next(t, lua.LNil); !isNil(key); key, value = Next(t, key) {
		if answer := v.apply(L, fn, key, value); !isNil(answer) {
			return result(L, answer)
		}
	}
	return 0
}

func (v *VM) tableForEachIndex(L *lua.LState) int {
	t, fn := CheckTable(L, 1), CheckFunction(L, 2)
	for i := range Len(t) {
		if answer := v.apply(L, fn, lua.LNumber(i+1), GetInt(t, i+1)); !isNil(answer) {
			return result(L, answer)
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
	return result(L, most)
}

func (v *VM) tableSort(L *lua.LState) int {
	s := sorter{vm: v, L: L, t: CheckTable(L, 1)}
	if !isNil(L.Get(2)) {
		s.order = CheckFunction(L, 2)
	}
	s.sort(1, Len(s.t))
	return 0
}

// sorter is a median-of-three quicksort that compares and swaps in Lua's
// sequence, so that equal elements end where they would in Redis.
type sorter struct {
	vm    *VM
	L     *lua.LState
	t     *lua.LTable
	order *lua.LFunction
}

func (s *sorter) less(a, b lua.LValue) bool {
	if s.order != nil {
		return lua.LVAsBool(s.vm.apply(s.L, s.order, a, b))
	}
	s.vm.spend(3)
	return s.vm.less(s.L, a, b)
}

func (s *sorter) swap(i, j int) {
	a, b := GetInt(s.t, i), GetInt(s.t, j)
	s.vm.SetInt(s.L, s.t, i, b)
	s.vm.SetInt(s.L, s.t, j, a)
}

// arrange puts two elements in order, and reports whether they moved.
func (s *sorter) arrange(i, j int) bool {
	reversed := s.less(GetInt(s.t, j), GetInt(s.t, i))
	if reversed {
		s.swap(i, j)
	}
	return reversed
}

func (s *sorter) sort(low, high int) {
	for low < high {
		middle := (low + high) / 2
		if s.arrange(low, high); high-low == 1 {
			return
		}
		if !s.arrange(low, middle) {
			s.arrange(middle, high)
		}
		if high-low == 2 {
			return
		}
		// Only the smaller side recurses, which keeps the depth logarithmic.
		if split := s.partition(low, middle, high); split-low < high-split {
			s.sort(low, split-1)
			low = split + 1
		} else {
			s.sort(split+1, high)
			high = split - 1
		}
	}
}

func (s *sorter) partition(low, middle, high int) int {
	pivot := GetInt(s.t, middle)
	s.swap(middle, high-1)
	for up, down := low, high-1; ; s.swap(up, down) {
		for up++; s.less(GetInt(s.t, up), pivot); up++ {
			s.require(up <= high)
		}
		for down--; s.less(pivot, GetInt(s.t, down)); down-- {
			s.require(down >= low)
		}
		if down < up {
			s.swap(high-1, up)
			return up
		}
	}
}

func (s *sorter) require(consistent bool) {
	if !consistent {
		Errorf(s.L, "invalid order function for sorting")
	}
}
