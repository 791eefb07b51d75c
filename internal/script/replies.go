package script

import (
	"bytes"

	lua "github.com/yuin/gopher-lua"

	"github.com/redpoll/redpoll/internal/numeric"
	"github.com/redpoll/redpoll/internal/script/codec"
	"github.com/redpoll/redpoll/internal/script/vm"
)

// A replyReader turns a command's reply into Lua values. The server wrote it, so it is well formed.
type replyReader struct {
	*interpreter
	state *lua.LState
	rest  []byte
}

func (r *replyReader) value() lua.LValue {
	end := bytes.IndexByte(r.rest, '\r')
	kind, line := r.rest[0], r.rest[1:end]
	r.rest = r.rest[end+2:]
	switch kind {
	case '+':
		return r.tagged(lua.LString("ok"), r.text(line))
	case '-':
		failure := r.errorTable(string(line))
		r.Set(r.state, failure, lua.LString(countedField), lua.LTrue)
		return failure
	case '_':
		return lua.LNil
	case '#':
		return lua.LBool(line[0] == 't')
	case ',':
		number, _ := vm.ParseNumber(string(line))
		return r.tagged(lua.LString("double"), lua.LNumber(number))
	case '(':
		return r.tagged(lua.LString("big_number"), r.text(line))
	}
	switch n, _ := numeric.ParseInt(line); {
	case kind == ':':
		return lua.LNumber(n)
	case n < 0:
		return lua.LFalse
	default:
		return r.sized(kind, int(n))
	}
}

// sized reads what follows a header that states a length.
func (r *replyReader) sized(kind byte, n int) lua.LValue {
	switch kind {
	case '$':
		return r.text(r.take(n))
	case '=':
		text := r.take(n)
		verbatim := r.tagged(lua.LString("string"), r.text(text[len("txt:"):]))
		r.Set(r.state, verbatim, lua.LString("format"), r.text(text[:len("txt")]))
		return r.tagged(lua.LString("verbatim_string"), verbatim)
	case '%':
		return r.tagged(lua.LString("map"), r.entries(n, true))
	case '~':
		return r.tagged(lua.LString("set"), r.entries(n, false))
	case '|': // Attributes precede the reply, and Lua does not see them.
		r.entries(n, true)
		return r.value()
	}
	list := codec.BeginTable(r.VM, r.state, n, 0)
	for i := range n {
		r.SetInt(r.state, list, i+1, r.value())
	}
	return codec.EndTable(r.state)
}

func (r *replyReader) take(size int) []byte {
	text := r.rest[:size]
	r.rest = r.rest[size+2:]
	return text
}

func (r *replyReader) text(text []byte) lua.LValue {
	r.Charge(len(text))
	return r.recent.stringOf(text)
}

func (r *replyReader) entries(n int, withValues bool) lua.LValue {
	t := codec.BeginTable(r.VM, r.state, 0, n)
	for range n {
		key, value := r.value(), lua.LValue(lua.LTrue)
		if withValues {
			value = r.value()
		}
		r.Set(r.state, t, key, value)
	}
	return codec.EndTable(r.state)
}
