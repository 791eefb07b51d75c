package script

import (
	"context"
	"log/slog"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/redpoll/redpoll/internal/commands"
	"github.com/redpoll/redpoll/internal/config"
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
	api.RawSetString("breakpoint", in.L.NewFunction(func(L *lua.LState) int { return vm.Return(L, lua.LFalse) }))
	api.RawSetString("debug", in.L.NewFunction(func(*lua.LState) int { return 0 }))
	api.RawSetString("replicate_commands", in.L.NewFunction(func(L *lua.LState) int { return vm.Return(L, lua.LTrue) }))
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

const errReplyArguments = "ERR wrong number or type of arguments"

func (in *interpreter) errorReply(L *lua.LState) int {
	text, ok := L.Get(1).(lua.LString)
	if !ok || L.GetTop() != 1 {
		text = errReplyArguments
	}
	return vm.Return(L, in.errorTable(strings.TrimPrefix(vm.BeforeNUL(string(text)), "-")))
}

func (in *interpreter) statusReply(L *lua.LState) int {
	if L.GetTop() != 1 || L.Get(1).Type() != lua.LTString {
		return vm.Return(L, in.errorTable(errReplyArguments))
	}
	return vm.Return(L, in.tagged(lua.LString("ok"), L.Get(1)))
}

func (in *interpreter) sha1hex(L *lua.LState) int {
	if L.GetTop() != 1 {
		in.raise("wrong number of arguments")
	}
	text, _ := vm.ToString(L.Get(1)) // Any other value counts as empty.
	in.Charge(len(text) + digestBytes)
	return vm.Return(L, lua.LString(digest([]byte(text))))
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
