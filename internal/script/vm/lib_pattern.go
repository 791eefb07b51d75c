package vm

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/redpoll/redpoll/internal/script/vm/pattern"
)

// A matching is one call of a pattern function.
type matching struct {
	pattern.Matcher
	vm *VM
	L  *lua.LState
}

func (m *matching) Work(steps int)      { m.vm.spend(steps) }
func (m *matching) Fail(message string) { Errorf(m.L, "%s", message) }

// borrowMatching reuses the last one, which is too large to make for each call.
func (v *VM) borrowMatching(L *lua.LState, subject, source string) *matching {
	m := v.spareMatching
	if v.spareMatching = nil; m == nil {
		m = &matching{vm: v}
		m.Host = m
	}
	v.spend(len(source) / bytesPerStep)
	m.L, m.Subject, m.Pattern = L, subject, BeforeNUL(source)
	return m
}

func (m *matching) giveBack() {
	m.Flush()
	m.L, m.Subject, m.Pattern, m.vm.spareMatching = nil, "", "", m
}

// capture returns capture i of a match. With none, the first is the whole match.
func (m *matching) capture(i int, whole pattern.Capture) pattern.Capture {
	captures := m.Captures()
	switch {
	case i == 0 && len(captures) == 0:
		return whole
	case i >= len(captures):
		m.Fail("invalid capture index")
	case captures[i].End == pattern.Unfinished:
		m.Fail("unfinished capture")
	}
	return captures[i]
}

func (m *matching) value(c pattern.Capture) lua.LValue {
	if c.End == pattern.Position {
		return lua.LNumber(c.Start + 1)
	}
	return m.vm.newString(m.Subject[c.Start:c.End])
}

// pushCaptures pushes the captures, but no fewer than least.
func (m *matching) pushCaptures(whole pattern.Capture, least int) int {
	count := max(len(m.Captures()), least)
	for i := range count {
		m.L.Push(m.value(m.capture(i, whole)))
	}
	return count
}

// first finds the first match that starts between two places.
func (m *matching) first(from, to int) (pattern.Capture, bool) {
	for start := from; start <= to; start++ {
		if end := m.At(start); end != pattern.NoMatch {
			return pattern.Capture{Start: start, End: end}, true
		}
	}
	return pattern.Capture{}, false
}

// search is string.find if positions are wanted, and otherwise string.match.
func (v *VM) search(L *lua.LState, positions bool) int {
	subject, source := CheckString(L, 1), CheckString(L, 2)
	from := min(max(absolute(OptInteger(L, 3, 1), len(subject))-1, 0), len(subject))
	if positions && (lua.LVAsBool(L.Get(4)) || !strings.ContainsAny(BeforeNUL(source), "^$*+?.([%-")) {
		at := strings.Index(subject[from:], source)
		if at < 0 {
			v.spend((len(subject) - from) / bytesPerStep)
			return Return(L, lua.LNil)
		}
		v.spend((at + len(source)) / bytesPerStep)
		return pushAll(L, []lua.LValue{lua.LNumber(from + at + 1), lua.LNumber(from + at + len(source))})
	}
	source, anchored := strings.CutPrefix(source, "^")
	m, to := v.borrowMatching(L, subject, source), len(subject)
	if anchored {
		to = from
	}
	var count int
	switch whole, found := m.first(from, to); {
	case !found:
		count = Return(L, lua.LNil)
	case positions:
		count = pushAll(L, []lua.LValue{lua.LNumber(whole.Start + 1), lua.LNumber(whole.End)}) + m.pushCaptures(whole, 0)
	default:
		count = m.pushCaptures(whole, 1)
	}
	m.giveBack()
	return count
}

func (v *VM) stringGmatch(L *lua.LState) int {
	subject, source, from := CheckString(L, 1), CheckString(L, 2), 0
	v.Charge(4 * funcBytes)
	// The upvalues are there for the census to see.
	return Return(L, L.NewClosure(func(L *lua.LState) int {
		m, count := v.borrowMatching(L, subject, source), 0
		if whole, found := m.first(from, len(subject)); found {
			from = max(whole.End, whole.Start+1)
			count = m.pushCaptures(whole, 1)
		}
		m.giveBack()
		return count
	}, L.Get(1), L.Get(2)))
}

func (v *VM) stringGsub(L *lua.LState) int {
	subject, source, replacement := CheckString(L, 1), CheckString(L, 2), L.Get(3)
	most := OptInt(L, 4, len(subject)+1)
	if text, ok := ToString(replacement); ok {
		replacement = lua.LString(text)
	} else if kind := replacement.Type(); kind != lua.LTFunction && kind != lua.LTTable {
		ArgError(L, 3, "string/function/table expected")
	}
	source, anchored := strings.CutPrefix(source, "^")
	m, out, to := v.borrowMatching(L, subject, source), buffer{vm: v}, len(subject)
	if anchored {
		to = 0
	}
	count, copied := 0, 0
	for from := 0; count < most; count++ {
		whole, found := m.first(from, to)
		if !found {
			break
		}
		out.add(subject[copied:whole.Start])
		m.replace(&out, whole, replacement)
		copied, from = whole.End, max(whole.End, whole.Start+1)
	}
	m.giveBack()
	out.add(subject[copied:])
	return pushAll(L, []lua.LValue{lua.LString(out.finish()), lua.LNumber(count)})
}

func (m *matching) replace(out *buffer, whole pattern.Capture, replacement lua.LValue) {
	var answer lua.LValue
	switch replacement := replacement.(type) {
	case lua.LString:
		m.expand(out, whole, string(replacement))
		return
	case *lua.LTable:
		answer = m.vm.Index(m.L, replacement, m.value(m.capture(0, whole)))
	default:
		m.L.Push(replacement)
		m.vm.Call(m.L, m.pushCaptures(whole, 1), 1)
		answer = m.L.Get(-1)
		m.L.Pop(1)
	}
	text, ok := ToString(answer)
	if lua.LVIsFalse(answer) {
		text = m.Subject[whole.Start:whole.End]
	} else if !ok {
		Errorf(m.L, "invalid replacement value (a %s)", answer.Type())
	}
	out.add(text)
}

func (m *matching) expand(out *buffer, whole pattern.Capture, template string) {
	for {
		plain, rest, found := strings.Cut(template, "%")
		if out.add(plain); !found {
			return
		}
		if rest == "" {
			rest = "\x00" // Lua reads C's terminator.
		}
		template = rest[1:]
		capture := whole
		switch digit := rest[0] - '0'; {
		case digit > 9:
			out.add(rest[:1])
			continue
		case digit > 0:
			capture = m.capture(int(digit)-1, whole)
		}
		if capture.End == pattern.Position {
			out.add(FormatNumber(float64(capture.Start + 1)))
		} else {
			out.add(m.Subject[capture.Start:capture.End])
		}
	}
}
