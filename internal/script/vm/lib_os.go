package vm

import (
	"syscall"

	lua "github.com/yuin/gopher-lua"
)

func (v *VM) openOS() { v.Register("os", map[string]lua.LGFunction{"clock": osClock}) }

// osClock returns the seconds of processor time that the process has used.
func osClock(L *lua.LState) int {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		Errorf(L, "clock: %v", err)
	}
	return Return(L, lua.LNumber(usage.Utime.Nano()+usage.Stime.Nano())/1e9)
}
