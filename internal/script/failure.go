package script

import (
	"strconv"

	lua "github.com/yuin/gopher-lua"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/script/vm"
)

// countedField marks an error that the statistics have seen.
const countedField = "ignore_error_stats_update"

// errorText returns the error that a failure stands for.
func errorText(failure *vm.Error) string {
	t, ok := failure.Value.(*lua.LTable)
	if !ok {
		return "ERR " + vm.BeforeNUL(vm.Describe(failure.Value))
	}
	if text, ok := vm.ToString(t.RawGetString("err")); ok {
		return vm.BeforeNUL(text)
	}
	return "ERR unknown error"
}

func (p *program) errorOf(failure *vm.Error) error {
	text := errorText(failure)
	switch failure.Kind {
	case vm.Killed:
		text = "ERR Script killed by user with SCRIPT KILL..."
	case vm.OutOfMemory:
		text += " (see script-max-memory)"
	}
	if failure.Source != "" {
		text += " script: " + p.name + ", on " + vm.BeforeNUL(failure.Source) + ":" + strconv.Itoa(failure.Line) + "."
	}
	return errorFrom(failure.Value, text)
}

// errorFrom keeps a command's error, which a script only passes on, from being counted twice.
func errorFrom(value lua.LValue, text string) error {
	if t, ok := value.(*lua.LTable); ok && lua.LVAsBool(t.RawGetString(countedField)) {
		return engine.CountedError(text)
	}
	return engine.Error(text)
}

// unwrapError has pcall return an error reply as its text.
func unwrapError(value lua.LValue) lua.LValue {
	if t, ok := value.(*lua.LTable); ok {
		if _, ok := vm.ToString(t.RawGetString("err")); ok {
			return t.RawGetString("err")
		}
	}
	return value
}
