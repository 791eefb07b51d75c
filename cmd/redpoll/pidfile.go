package main

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// A pidFile is a path, or empty for none. A second server that fails to start
// with the same settings must leave the file of the first alone.
type pidFile string

// pid returns 0 if the file names no process.
func (f pidFile) pid() int {
	text, _ := os.ReadFile(string(f))
	pid, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return max(pid, 0)
}

func (f pidFile) namesALiveProcess() bool {
	pid := f.pid()
	return pid != 0 && !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
}

func (f pidFile) write() error {
	if f == "" || f.pid() == os.Getpid() {
		return nil
	}
	return os.WriteFile(string(f), []byte(strconv.Itoa(os.Getpid())+"\n"), 0o644)
}

func (f pidFile) remove() error {
	if f.pid() != os.Getpid() {
		return nil
	}
	return os.Remove(string(f))
}
