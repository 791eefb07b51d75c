package vm

import (
	"fmt"
	"runtime/debug"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// ErrorKind says why a run ended early.
type ErrorKind int

const (
	Raised      ErrorKind = iota // A Lua error that nothing caught.
	Killed                       // Poll said so. No script can catch it.
	OutOfMemory                  // The run passed MaxMemory. No script can catch it.
)

// Error is how a run failed.
type Error struct {
	Kind  ErrorKind
	Value lua.LValue // What was raised; a short text for the other kinds.
	// Source is the chunk name as given to Compile, and Line the line, of the
	// innermost Lua function. They are empty if none was running.
	Source string
	Line   int
}

func (e *Error) Error() string { return Describe(e.Value) }

func killed() *Error      { return &Error{Kind: Killed, Value: lua.LString("script killed")} }
func outOfMemory() *Error { return &Error{Kind: OutOfMemory, Value: lua.LString("not enough memory")} }

// A hostFault is a panic that no protected call may stop. It carries its stack,
// which would be lost on the way out of a coroutine.
type hostFault string

// InHost runs code that changes the host's data. A panic there may have left the
// data half changed, so it passes through Run instead of becoming an error.
func InHost(work func()) {
	defer func() {
		if cause := recover(); cause != nil {
			panic(hostFault(fmt.Sprintf("%v\n\n%s", cause, debug.Stack())))
		}
	}()
	work()
}

// Raise throws any value as it is, like lua_error.
func Raise(value lua.LValue) { panic(&Error{Value: value}) }

// Errorf throws a text that starts with the calling line, like luaL_error.
func Errorf(L *lua.LState, format string, args ...any) {
	Raise(lua.LString(position(caller(L)) + fmt.Sprintf(format, args...)))
}

// runtimeError throws an error of the machine itself, which has a position only
// if Lua code is running.
func runtimeError(L *lua.LState, message string) {
	Raise(lua.LString(position(visible(stateOf(L).currentFrame)) + message))
}

func caller(L *lua.LState) *frame {
	if f := visible(stateOf(L).currentFrame); f != nil {
		return visible(f.Parent)
	}
	return nil
}

// visible skips helpers, which stand for instructions and not for calls.
// They alone have no environment.
func visible(f *frame) *frame {
	for f != nil && f.Fn.Env == nil {
		f = f.Parent
	}
	return f
}

func lineOf(f *frame) int { return f.Fn.Proto.DbgSourcePositions[max(f.Pc-1, 0)] }

func position(f *frame) string {
	if f == nil || f.Fn.IsG {
		return ""
	}
	return f.Fn.Proto.SourceName + ":" + strconv.Itoa(lineOf(f)) + ": "
}

// BeforeNUL returns as much of s as C would see.
func BeforeNUL(s string) string {
	s, _, _ = strings.Cut(s, "\x00")
	return s
}
