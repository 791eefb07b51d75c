package script

import (
	"math"

	lua "github.com/yuin/gopher-lua"

	"github.com/redpoll/redpoll/internal/numeric"
	"github.com/redpoll/redpoll/internal/script/vm"
)

// A commandBuffer holds the arguments of the command that a script calls.
type commandBuffer struct {
	args  [][]byte
	bytes []byte
}

func (b *commandBuffer) shrink() {
	const maxKeptBytes, maxKeptArgs = 64 << 10, 1 << 10
	if cap(b.bytes) > maxKeptBytes || cap(b.args) > maxKeptArgs {
		*b = commandBuffer{}
	}
}

// commandOf returns a function's arguments as a command, valid until the next, or why they are none.
func (in *interpreter) commandOf(L *lua.LState) (args [][]byte, problem string) {
	const numberBytes = 48
	values, size := vm.Arguments(L), 0
	if len(values) == 0 {
		return nil, "Please specify at least one argument for this redis lib call"
	}
	for _, value := range values {
		switch arg := value.(type) {
		case lua.LString:
			size += len(arg)
		case lua.LNumber:
			size += numberBytes
		default:
			return nil, "Lua redis lib command arguments must be strings or integers"
		}
	}
	b := &in.command
	if in.Charge(size); cap(b.bytes) < size {
		clear(b.args[:cap(b.args)])
		b.bytes = make([]byte, 0, max(size, 1024))
	}
	args, bytes := b.args[:0], b.bytes[:0]
	for _, value := range values {
		start := len(bytes)
		switch arg := value.(type) {
		case lua.LString:
			bytes = append(bytes, arg...)
		case lua.LNumber:
			bytes = appendArgument(bytes, float64(arg))
		}
		args = append(args, bytes[start:len(bytes):len(bytes)])
	}
	b.args = args
	return args, ""
}

// appendArgument keeps every digit of a number, where tostring would keep 14.
func appendArgument(dst []byte, number float64) []byte {
	switch {
	case number == 0:
		number = 0
	case math.IsNaN(number) && math.Signbit(number):
		dst = append(dst, '-')
	}
	return numeric.AppendFloat(dst, number)
}

// call is redis.call, or if it never raises, redis.pcall.
func (in *interpreter) call(L *lua.LState, raises bool) int {
	args, problem := in.commandOf(L)
	if problem != "" {
		if raises {
			in.raise(problem)
		}
		return vm.Return(L, in.errorTable("ERR "+problem))
	}
	var reply []byte
	var fits bool
	vm.InHost(func() { reply, fits = in.script.Call(args, int(in.maxMemory())) })
	if !fits {
		in.Fit(math.MaxInt)
	}
	in.Charge(len(reply))
	if len(reply) == 0 {
		return vm.Return(L, lua.LFalse)
	}
	failed := reply[0] == '-'
	if !failed && vm.Discarded(L) {
		return 0
	}
	r := replyReader{in, L, reply}
	value := r.value()
	if failed && raises {
		vm.Raise(value)
	}
	return vm.Return(L, value)
}

func (in *interpreter) checkCommand(L *lua.LState) int {
	args, problem := in.commandOf(L)
	if problem != "" {
		in.raise(problem)
	}
	permitted, err := in.script.Permits(args)
	if err != nil {
		vm.Raise(in.errorTable(err.Error()))
	}
	return vm.Return(L, lua.LBool(permitted))
}
