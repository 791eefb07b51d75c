package vm

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/redpoll/redpoll/internal/script/vm/compile"
)

// Chunk is compiled source, for the VM that compiled it.
type Chunk struct {
	proto *lua.FunctionProto
	// Bytes is roughly the memory that it holds.
	Bytes int
}

// tokenBytes is the most that one token is taken to cost while it is compiled.
const tokenBytes = 128

// Compile compiles source text. The name follows Lua's rule: "@user_script" gives
// errors such as "user_script:1: unexpected symbol near '<eof>'".
func (v *VM) Compile(chunkName, source string) (chunk *Chunk, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Error:
			err = cause
		default:
			panic(cause)
		}
	}()
	room := v.options.MaxMemory()
	return v.compile(chunkName, source, func() {
		if room -= tokenBytes; room < 0 {
			panic(outOfMemory())
		}
	})
}

func (v *VM) compile(chunkName, source string, tick func()) (*Chunk, error) {
	main, err := compile.Chunk(chunkName, source, compile.Host{ParseNumber: ParseNumber, Arithmetic: arithmetic, Tick: tick})
	if err != nil {
		return nil, err
	}
	unit := &unit{vm: v, chunkName: chunkName, shortName: compile.ShortName(chunkName, 60), sourceBytes: len(source)}
	unit.bytes = len(source) + len(chunkName)
	proto := unit.lower(main)
	if unit.err != nil {
		return nil, unit.err
	}
	return &Chunk{proto: proto, Bytes: unit.bytes}, nil
}

// A unit is what the functions of one chunk share.
type unit struct {
	vm                   *VM
	chunkName, shortName string
	sourceBytes, bytes   int
	err                  error
}

// code ties a lowered function to its source. It rides as the last constant.
type code struct {
	*unit
	function    *compile.Function
	origins     []int32      // For each instruction, the one that it was lowered from.
	globalReads []globalRead // Until Bind.
}

func (*code) String() string       { return "code" }
func (*code) Type() lua.LValueType { return lua.LTUserData }

func codeOf(proto *lua.FunctionProto) *code { return proto.Constants[len(proto.Constants)-1].(*code) }
