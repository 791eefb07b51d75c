package script

import (
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/resp"
	"github.com/redpoll/redpoll/internal/script/vm"
)

const (
	// Redis nests a reply until Lua's stack is full. An array takes one slot of it, and a map or a set three.
	maxSlots = 7995
	// valueBytes is what any value counts for, so that the limit on size bounds time as well.
	valueBytes = 16
)

// A resultWriter turns what a script returned into its reply.
type resultWriter struct {
	*resp.Writer
	booleans bool  // the script chose RESP3
	room     int64 // Tables can share their parts, so a small value may make a vast reply.
}

func writeResult(reply *resp.Writer, value lua.LValue, booleans bool, limit int64) error {
	if t, ok := value.(*lua.LTable); ok {
		if text, ok := errorIn(t); ok {
			return errorFrom(t, text)
		}
	}
	w := resultWriter{reply, booleans, limit}
	if w.value(value, 0); w.room < 0 {
		return engine.Error("ERR the script's reply is larger than script-max-memory")
	}
	return nil
}

func stringIn(t *lua.LTable, field string) (string, bool) {
	text, ok := t.RawGetString(field).(lua.LString)
	return string(text), ok
}

func errorIn(t *lua.LTable) (string, bool) {
	text, ok := stringIn(t, "err")
	return strings.TrimRight(vm.BeforeNUL(text), "\r\n"), ok
}

// admit reports whether there is room for so many more bytes.
func (w *resultWriter) admit(size int) bool {
	w.room -= int64(size)
	return w.room >= 0
}

func (w *resultWriter) value(value lua.LValue, slots int) {
	if !w.admit(valueBytes) {
		return
	}
	if slots >= maxSlots {
		w.line("-", "ERR reached lua stack limit")
		return
	}
	switch value := value.(type) {
	case lua.LString:
		w.bulk(string(value))
	case lua.LNumber:
		w.Int(vm.Truncate(float64(value)))
	case lua.LBool:
		w.boolean(bool(value))
	case *lua.LTable:
		if !w.special(value, slots) {
			w.list(value, slots)
		}
	default:
		w.Null()
	}
}

func (w *resultWriter) bulk(text string) {
	if w.admit(len(text)) {
		w.String(text)
	}
}

// line writes a reply of one line, however long.
func (w *resultWriter) line(kind, text string) {
	if w.admit(len(text)) {
		w.Append([]byte(kind + oneLine(text) + "\r\n"))
	}
}

func (w *resultWriter) boolean(value bool) {
	switch {
	case w.booleans && w.RESP3:
		w.line("#", strconv.FormatBool(value)[:1])
	case w.booleans || value:
		w.Flag(value)
	default:
		w.Null()
	}
}

func (w *resultWriter) list(t *lua.LTable, slots int) {
	n := 0
	for vm.GetInt(t, n+1) != lua.LNil {
		n++
	}
	w.Array(n)
	for i := 1; i <= n && w.room >= 0; i++ {
		w.value(vm.GetInt(t, i), slots+1)
	}
}

// special writes a table that stands for something other than an array, if it does.
func (w *resultWriter) special(t *lua.LTable, slots int) bool {
	if text, ok := errorIn(t); ok {
		w.line("-", text)
	} else if text, ok := stringIn(t, "ok"); ok {
		w.line("+", vm.BeforeNUL(text))
	} else if number, ok := t.RawGetString("double").(lua.LNumber); ok {
		w.Double(float64(number))
	} else if digits, ok := stringIn(t, "big_number"); ok {
		w.bigNumber(digits)
	} else if verbatim, ok := t.RawGetString("verbatim_string").(*lua.LTable); ok && w.verbatim(verbatim) {
		return true
	} else if entries, ok := t.RawGetString("map").(*lua.LTable); ok {
		w.entries(entries, true, slots)
	} else if members, ok := t.RawGetString("set").(*lua.LTable); ok {
		w.entries(members, false, slots)
	} else {
		return false
	}
	return true
}

func (w *resultWriter) bigNumber(digits string) {
	if w.RESP3 {
		w.line("(", digits)
	} else {
		w.bulk(oneLine(digits))
	}
}

func oneLine(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r", " "), "\n", " ")
}

func (w *resultWriter) verbatim(t *lua.LTable) bool {
	const formatBytes = 3
	format, hasFormat := stringIn(t, "format")
	text, hasText := stringIn(t, "string")
	switch {
	case !hasFormat || !hasText:
		return false
	case !w.RESP3:
		w.bulk(text)
	case w.admit(len(text)):
		format = vm.BeforeNUL(format[:min(len(format), formatBytes)]) + "   "
		w.line("=", strconv.Itoa(formatBytes+1+len(text)))
		w.Append([]byte(format[:formatBytes] + ":" + text + "\r\n"))
	}
	return true
}

func (w *resultWriter) entries(t *lua.LTable, withValues bool, slots int) {
	n := 0
	for range vm.Pairs(t) {
		n++
	}
	if withValues {
		w.Map(n)
	} else {
		w.Set(n)
	}
	for key, value := range vm.Pairs(t) {
		if w.room < 0 {
			return
		}
		if w.value(key, slots+3); withValues {
			w.value(value, slots+3)
		}
	}
}
