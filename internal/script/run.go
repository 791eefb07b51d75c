package script

import (
	"bytes"
	"runtime/debug"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/script/vm"
)

// run answers a request whose arguments, from the fourth on, are so many keys and then the rest.
func (in *interpreter) run(c *engine.Call, p *program, keyCount int) error {
	script, err := c.BeginScript(p.flags, in.runsFunctions)
	if err != nil {
		return err
	}
	in.running, in.script, in.request, in.polled, in.resp3 = p, script, c.Args, false, false
	in.codecs.Reset()
	defer in.endRun()

	keys := in.listOf(c.Args[3:3+keyCount], &in.keys, p.keepsKeys)
	args := in.listOf(c.Args[3+keyCount:], &in.args, p.keepsArgs)
	parameters := []lua.LValue{keys, args}
	if !in.runsFunctions {
		parameters = nil // A script finds them as KEYS and ARGV.
	}
	value, failure := in.Run(p.entry, parameters...)
	if failure != nil {
		// An idle server would keep a runaway's garbage for minutes. Beside such a run, collecting is brief.
		if failure.Kind == vm.OutOfMemory && script.Elapsed() > time.Second {
			debug.FreeOSMemory()
		}
		return p.errorOf(failure)
	}
	return writeResult(c.Reply, value, in.resp3, in.maxMemory())
}

func (in *interpreter) endRun() {
	in.script.End()
	in.command.shrink()
	in.keys.Reset()
	in.args.Reset()
	in.running, in.script, in.request = nil, nil, nil
}

// listOf returns texts as a table, which is the reused one unless the program may keep it.
func (in *interpreter) listOf(texts [][]byte, reused *vm.ReusedList, kept bool) *lua.LTable {
	list := &reused.Table
	if kept {
		list = in.L.CreateTable(len(texts), 0)
	}
	for _, text := range texts {
		in.Expect(len(text))
		list.Append(in.recent.stringOf(text))
	}
	return list
}

func cloneArgs(args [][]byte) [][]byte {
	clones := make([][]byte, len(args))
	for i, arg := range args {
		clones[i] = bytes.Clone(arg)
	}
	return clones
}
