package vm

import (
	"reflect"
	"unsafe"

	lua "github.com/yuin/gopher-lua"
)

// gopher-lua hides a few fields that we cannot do without: a table's true size,
// a frame's place in its code, the registers and upvalues. These types mirror the start of
// its own, field for field. TestMirrorsMatchTheLibrary fails if a release moves one.

type tableFields struct {
	Metatable lua.LValue
	array     []lua.LValue
	dict      map[lua.LValue]lua.LValue
	strdict   map[string]lua.LValue
	keys      []lua.LValue // Of both maps, in order of arrival, with the deleted.
	k2i       map[lua.LValue]int
}

type frame struct {
	Idx        int
	Fn         *lua.LFunction
	Parent     *frame
	Pc         int
	Base       int
	LocalBase  int
	ReturnBase int
	NArgs      int
	NRet       int
	TailCall   int
}

type registers struct {
	array  []lua.LValue
	top    int
	growBy int
}

type frameStack interface{ SetSp(int) }

type stateFields struct {
	G            *lua.Global
	Parent       *lua.LState
	Env          *lua.LTable
	Panic        func(*lua.LState)
	Dead         bool
	Options      lua.Options
	stop         int32
	reg          *registers
	stack        frameStack // Only its size is right: use framesOf.
	alloc        unsafe.Pointer
	currentFrame *frame
	wrapped      bool
	uvcache      *upvalue // Those that are open.
}

type upvalue struct {
	next   *upvalue
	reg    *registers
	index  int
	value  lua.LValue
	closed bool
}

func (u *upvalue) original() *lua.Upvalue { return (*lua.Upvalue)(unsafe.Pointer(u)) }

func fieldsOf(t *lua.LTable) *tableFields { return (*tableFields)(unsafe.Pointer(t)) }

func stateOf(L *lua.LState) *stateFields { return (*stateFields)(unsafe.Pointer(L)) }

func framesOf(L *lua.LState) frameStack {
	return exposed(reflect.ValueOf(L), "stack").Interface().(frameStack)
}

func setStringConstants(proto *lua.FunctionProto, constants []string) {
	exposed(reflect.ValueOf(proto), "stringConstants").Set(reflect.ValueOf(constants))
}

func exposed(pointer reflect.Value, name string) reflect.Value {
	field := pointer.Elem().FieldByName(name)
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}

// Arguments returns those of the running Go function. The slice is valid until the next Push or call.
func Arguments(L *lua.LState) []lua.LValue {
	s := stateOf(L)
	return s.reg.array[s.currentFrame.LocalBase:s.reg.top]
}

// identity tells a shared string from an equal one.
func identity(s string) *byte { return unsafe.StringData(s) }
