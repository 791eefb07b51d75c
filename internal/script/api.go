package script

import (
	"context"
	"log/slog"
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/redpoll/redpoll/internal/commands"
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/numeric"
	"github.com/redpoll/redpoll/internal/script/codec"
	"github.com/redpoll/redpoll/internal/script/vm"
)

// The bits that redis.set_repl takes.
const (
	toDisk = 1 << iota
	toReplicas
)

var logLevels = [...]struct {
	name  string
	level slog.Level
}{{"LOG_DEBUG", slog.LevelDebug}, {"LOG_VERBOSE", config.LevelVerbose}, {"LOG_NOTICE", slog.LevelInfo}, {"LOG_WARNING", slog.LevelWarn}}

// newAPI returns a redis table with some functions, and what every such table has.
func (in *interpreter) newAPI(functions map[string]lua.LGFunction) *lua.LTable {
	functions["log"] = in.log
	api := in.NewLibrary(functions)
	for i, l := range logLevels {
		api.RawSetString(l.name, lua.LNumber(i))
	}
	version := 0
	for part := range strings.SplitSeq(commands.RedisVersion, ".") {
		n, _ := strconv.Atoi(part) // It is a constant.
		version = version<<8 | n
	}
	api.RawSetString("REDIS_VERSION", lua.LString(commands.RedisVersion))
	api.RawSetString("REDIS_VERSION_NUM", lua.LNumber(version))
	return api
}

func (in *interpreter) commandAPI() *lua.LTable {
	api := in.newAPI(map[string]lua.LGFunction{
		"call":          func(L *lua.LState) int { return in.call(L, true) },
		"pcall":         func(L *lua.LState) int { return in.call(L, false) },
		"acl_check_cmd": in.checkCommand, "error_reply": in.errorReply, "status_reply": in.statusReply,
		"sha1hex": in.sha1hex, "setresp": in.setRESP, "set_repl": in.setTargets,
	})
	api.RawSetString("REPL_NONE", lua.LNumber(0))
	api.RawSetString("REPL_AOF", lua.LNumber(toDisk))
	api.RawSetString("REPL_SLAVE", lua.LNumber(toReplicas))
	api.RawSetString("REPL_REPLICA", lua.LNumber(toReplicas))
	api.RawSetString("REPL_ALL", lua.LNumber(toDisk|toReplicas))
	return api
}

// addDebuggerAPI adds what functions lack. Each answers as it does when no debugger is attached.
func (in *interpreter) addDebuggerAPI(api *lua.LTable) {
	api.RawSetString("breakpoint", in.L.NewFunction(func(L *lua.LState) int { return result(L, lua.LFalse) }))
	api.RawSetString("debug", in.L.NewFunction(func(*lua.LState) int { return 0 }))
	api.RawSetString("replicate_commands", in.L.NewFunction(func(L *lua.LState) int { return result(L, lua.LTrue) }))
}

func result(L *lua.LState, value lua.LValue) int {
	L.Push(value)
	return 1
}

// tagged returns a table of one field, which is how Lua spells most types of reply.
func (in *interpreter) tagged(field lua.LValue, value lua.LValue) *lua.LTable {
	in.Charge(codec.TableBytes)
	return vm.NewRecord(field, value)
}

// errorTable takes a text's first word for its code, unless it is the only one.
func (in *interpreter) errorTable(text string) *lua.LTable {
	in.Charge(len(text))
	code, message, found := strings.Cut(text, " ")
	if !found {
		code, message = "ERR", text
	}
	return in.tagged(lua.LString("err"), lua.LString(code+" "+strings.Trim(message, "\r\n")))
}

func (in *interpreter) raise(message string) { vm.Raise(in.errorTable("ERR " + message)) }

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
	count, size := L.GetTop(), 0
	if count == 0 {
		return nil, "Please specify at least one argument for this redis lib call"
	}
	for i := 1; i <= count; i++ {
		switch arg := L.Get(i).(type) {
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
	for i := 1; i <= count; i++ {
		start := len(bytes)
		switch arg := L.Get(i).(type) {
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

func (in *interpreter) call(L *lua.LState, raises bool) int {
	args, problem := in.commandOf(L)
	if problem != "" {
		if raises {
			in.raise(problem)
		}
		return result(L, in.errorTable("ERR "+problem))
	}
	var reply []byte
	var fits bool
	vm.InHost(func() { reply, fits = in.script.Call(args, int(in.maxMemory())) })
	if !fits {
		in.Fit(math.MaxInt)
	}
	in.Charge(len(reply))
	if len(reply) == 0 {
		return result(L, lua.LFalse)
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
	return result(L, value)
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
	return result(L, lua.LBool(permitted))
}

const errReplyArguments = "ERR wrong number or type of arguments"

func (in *interpreter) errorReply(L *lua.LState) int {
	text, ok := L.Get(1).(lua.LString)
	if !ok || L.GetTop() != 1 {
		text = errReplyArguments
	}
	return result(L, in.errorTable(strings.TrimPrefix(vm.BeforeNUL(string(text)), "-")))
}

func (in *interpreter) statusReply(L *lua.LState) int {
	if L.GetTop() != 1 || L.Get(1).Type() != lua.LTString {
		return result(L, in.errorTable(errReplyArguments))
	}
	return result(L, in.tagged(lua.LString("ok"), L.Get(1)))
}

func (in *interpreter) sha1hex(L *lua.LState) int {
	if L.GetTop() != 1 {
		in.raise("wrong number of arguments")
	}
	text, _ := vm.ToString(L.Get(1)) // Any other value counts as empty.
	in.Charge(len(text) + digestBytes)
	return result(L, lua.LString(digest([]byte(text))))
}

// onlyInteger returns the one argument of an API function, or 0 if it is no number.
func (in *interpreter) onlyInteger(L *lua.LState, function string) int64 {
	if L.GetTop() != 1 {
		in.raise("redis." + function + "() requires one argument.")
	}
	number, _ := vm.ToNumber(L.Get(1))
	return vm.Truncate(number)
}

func (in *interpreter) setRESP(L *lua.LState) int {
	version := in.onlyInteger(L, "setresp")
	if version != 2 && version != 3 {
		in.raise("RESP version must be 2 or 3.")
	}
	in.resp3 = version == 3
	in.script.SetRESP3(in.resp3)
	return 0
}

func (in *interpreter) setTargets(L *lua.LState) int {
	targets := in.onlyInteger(L, "set_repl")
	if targets&^(toDisk|toReplicas) != 0 {
		in.raise("Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.")
	}
	in.script.SetTargets(targets&toDisk != 0, targets&toReplicas != 0)
	return 0
}

func (in *interpreter) log(L *lua.LState) int {
	const maxMessageBytes = 1024
	if L.GetTop() < 2 {
		in.raise("redis.log() requires two arguments or more.")
	}
	number, ok := vm.ToNumber(L.Get(1))
	if !ok {
		in.raise("First argument must be a number (log level).")
	}
	level := vm.Truncate(number)
	if level < 0 || level >= int64(len(logLevels)) {
		in.raise("Invalid log level.")
	}
	var words []string
	for i, room := 2, maxMessageBytes; i <= L.GetTop() && room > 0; i++ {
		if word, ok := vm.ToString(L.Get(i)); ok {
			words = append(words, word[:min(len(word), room)])
			room -= len(word) + 1
		}
	}
	in.Charge(maxMessageBytes)
	in.engine.Logger.Log(context.Background(), logLevels[level].level, "a script says", "text", strings.Join(words, " "))
	return 0
}
