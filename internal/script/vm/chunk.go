package vm

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"
)

// Chunk is compiled source, for the VM that compiled it.
type Chunk struct {
	proto *lua.FunctionProto
	// Bytes is roughly the memory that it holds.
	Bytes int
}

// Compile compiles source text. The name follows Lua's rule: "@user_script" gives
// errors such as "user_script:1: unexpected symbol near '<eof>'".
func (v *VM) Compile(chunkName, source string) (*Chunk, error) {
	name := strings.TrimPrefix(chunkName, "@")
	tree, err := parse.Parse(strings.NewReader(source), name)
	if err != nil {
		return nil, err
	}
	proto, err := lua.Compile(tree, name)
	return &Chunk{proto: proto, Bytes: 16 * len(source)}, err
}

type (
	helpers   struct{}
	coroutine struct{}
	rand48    struct{}
	code      struct{ chunkName string }
)

func (v *VM) open() {
	v.L.OpenLibs()
	v.shim = *v.NewLibrary(map[string]lua.LGFunction{
		"__index": func(L *lua.LState) int { return result(L, v.Index(L, L.Get(1), L.Get(2))) },
	})
}
func (v *VM) tidy()                       {}
func (v *VM) measure() int64              { return 0 }
func codeOf(p *lua.FunctionProto) *code   { return &code{"@" + p.SourceName} }
func calledAs(*frame) (kind, name string) { return "", "?" }
func raiseNative(L *lua.LState)           { Raise(L.Get(-1)) }
