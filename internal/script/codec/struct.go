package codec

import (
	"math"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/redpoll/redpoll/internal/script/vm"
)

type structs struct{ *output }

func openStruct(out *output) {
	s := structs{out}
	s.Register("struct", map[string]lua.LGFunction{"pack": s.pack, "unpack": s.unpack, "size": s.size})
}

// A layout reads a format, an option at a time.
type layout struct {
	*vm.VM
	state     *lua.LState
	rest      string
	bigEndian bool
	alignment uint64
}

func (s structs) layout(L *lua.LState) layout {
	return layout{VM: s.VM, state: L, rest: vm.BeforeNUL(vm.CheckString(L, 1)), alignment: 1}
}

// next returns an option, its size, and the padding that it needs at an offset.
func (l *layout) next(offset uint64) (option byte, size, padding uint64) {
	const maxIntegerBytes = 32
	l.Tick()
	switch option, l.rest = l.rest[0], l.rest[1:]; option {
	case 'c':
		return option, l.number(1), 0
	case 'b', 'B', 'x':
		size = 1
	case 'h', 'H':
		size = 2
	case 'f':
		size = 4
	case 'l', 'L', 'T', 'd':
		size = 8
	case 'i', 'I':
		if size = l.number(4); size > maxIntegerBytes {
			vm.Errorf(l.state, "integral size %d is larger than limit of %d", size, maxIntegerBytes)
		}
	}
	if size == 0 {
		return option, 0, 0
	}
	unit := min(size, l.alignment)
	return option, size, (unit - offset&(unit-1)) & (unit - 1)
}

func isDigit(c byte) bool { return c-'0' < 10 }

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

func (l *layout) number(otherwise uint64) (n uint64) {
	if l.rest == "" || !isDigit(l.rest[0]) {
		return otherwise
	}
	for ; l.rest != "" && isDigit(l.rest[0]); l.rest = l.rest[1:] {
		if n = n*10 + uint64(l.rest[0]-'0'); n > math.MaxInt32 {
			vm.Errorf(l.state, "integral size overflow")
		}
	}
	return n
}

// control obeys an option that stands for no data.
func (l *layout) control(option byte) {
	switch option {
	case ' ':
	case '<', '>':
		l.bigEndian = option == '>'
	case '!':
		if l.alignment = l.number(8); l.alignment == 0 || l.alignment&(l.alignment-1) != 0 {
			vm.Errorf(l.state, "alignment %d is not a power of 2", l.alignment)
		}
	default:
		vm.ArgError(l.state, 1, "invalid format option '"+string([]byte{option})+"'")
	}
}

func appendInteger(dst []byte, value, size uint64, bigEndian bool) []byte {
	for i := range size {
		if bigEndian {
			i = size - 1 - i
		}
		dst = append(dst, byte(value>>(8*i)))
	}
	return dst
}

// readInteger keeps the low 64 bits.
func readInteger(data string, bigEndian bool) (value uint64) {
	for i := range len(data) {
		if !bigEndian {
			i = len(data) - 1 - i
		}
		value = value<<8 | uint64(data[i])
	}
	return value
}

func (s structs) pack(L *lua.LState) int {
	defer s.reset()
	l, arg := s.layout(L), 2
	L.Push(lua.LNil) // Errors call a missing argument nil.
	for l.rest != "" {
		option, size, padding := l.next(uint64(len(s.bytes)))
		s.grow(int(padding) + 32)
		s.bytes = appendInteger(s.bytes, 0, padding, false)
		var bits uint64
		switch option {
		case 'b', 'B', 'h', 'H', 'l', 'L', 'T', 'i', 'I':
			bits = vm.TruncateUnsigned(vm.CheckNumber(L, arg))
		case 'f':
			bits = uint64(math.Float32bits(float32(vm.CheckNumber(L, arg))))
		case 'd':
			bits = math.Float64bits(vm.CheckNumber(L, arg))
		case 'c', 's':
			s.packString(L, arg, size, option == 's')
			size = 0
		case 'x':
			arg--
		default:
			l.control(option)
			continue
		}
		s.bytes = appendInteger(s.bytes, bits, size, l.bigEndian)
		arg++
	}
	return vm.Return(L, s.take())
}

func (s structs) packString(L *lua.LState, arg int, size uint64, terminated bool) {
	text := vm.CheckString(L, arg)
	if size > uint64(len(text)) {
		vm.ArgError(L, arg+1, "string too short") // Redis blames the next argument.
	} else if size > 0 {
		text = text[:size]
	}
	if s.write(text); terminated {
		s.write("\x00")
	}
}

func (s structs) unpack(L *lua.LState) int {
	l, data := s.layout(L), vm.CheckString(L, 2)
	at, base := uint64(vm.OptInteger(L, 3, 1))-1, L.GetTop()
	if at == math.MaxUint64 {
		vm.ArgError(L, 3, "offset must be 1 or greater")
	}
	take := func(size uint64) string {
		if size > uint64(len(data)) || at > uint64(len(data))-size {
			vm.ArgError(L, 2, "data string too short")
		}
		at += size
		return data[at-size : at]
	}
	for l.rest != "" {
		option, size, padding := l.next(at)
		at += padding
		field := take(size)
		needRoom(L, 2, "too many results")
		switch option {
		case 'b', 'h', 'l', 'i':
			value := readInteger(field, l.bigEndian)
			if signs := ^uint64(0) << ((8*size - 1) % 64); value&signs != 0 {
				value |= signs
			}
			L.Push(lua.LNumber(int64(value)))
		case 'B', 'H', 'L', 'T', 'I':
			L.Push(lua.LNumber(readInteger(field, l.bigEndian)))
		case 'f':
			L.Push(lua.LNumber(math.Float32frombits(uint32(readInteger(field, l.bigEndian)))))
		case 'd':
			L.Push(lua.LNumber(math.Float64frombits(readInteger(field, l.bigEndian))))
		case 'c':
			if size == 0 {
				field = take(popSize(L, base))
			}
			L.Push(s.copyOf(field))
		case 's':
			text, _, ended := strings.Cut(data[at:], "\x00")
			if !ended {
				vm.Errorf(L, "unfinished string in data")
			}
			at += uint64(len(text)) + 1
			L.Push(s.copyOf(text))
		case 'x':
		default:
			l.control(option)
		}
	}
	L.Push(lua.LNumber(int64(at + 1)))
	return L.GetTop() - base
}

// popSize takes back the last result above base, which is the length of a "c0".
func popSize(L *lua.LState, base int) uint64 {
	size, ok := vm.ToNumber(L.Get(-1))
	if !ok || L.GetTop() == base {
		vm.Errorf(L, "format 'c0' needs a previous size")
	}
	L.Pop(1)
	return vm.TruncateUnsigned(size)
}

func (s structs) size(L *lua.LState) int {
	var total uint64
	for l := s.layout(L); l.rest != ""; {
		option, size, padding := l.next(total)
		switch total += padding + size; {
		case option == 's':
			vm.ArgError(L, 1, "option 's' has no fixed size")
		case option == 'c' && size == 0:
			vm.ArgError(L, 1, "option 'c0' has no fixed size")
		case !isDigit(option) && !isLetter(option):
			l.control(option)
		}
	}
	return vm.Return(L, lua.LNumber(total))
}
