package vm

import lua "github.com/yuin/gopher-lua"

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
