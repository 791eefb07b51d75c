package tests

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

var luaSeeds = flag.Uint64("lua-seeds", 1000, "how many Lua programs are generated and compared with Redis")

func TestLuaGeneratedProgramsEqualRedis(t *testing.T) {
	const batch = 100
	pair := newLuaPair(t)
	for first := uint64(0); first < *luaSeeds && !t.Failed(); first += batch {
		var programs []string
		for seed := first; seed < first+batch; seed++ {
			programs = append(programs, luaWriter{rand.New(rand.NewPCG(seed, 0))}.program(seed))
		}
		pair.compare(t, programs...)
	}
}

// luaWriter writes programs that always end, and that log what they see. They
// reuse four names, so that shadowing and capture are common.
type luaWriter struct{ *rand.Rand }

func (w luaWriter) program(seed uint64) string {
	return fmt.Sprintf(`-- seed %d
local log, kept, t, a, b, c, d = {}, {}, {1, 2, x = 3}, 1, 2, 'c', nil
local function flat(v) return (type(v) == 'table' or type(v) == 'function') and type(v) or tostring(v) end
local function note(...) for i = 1, select('#', ...) do log[#log+1] = flat((select(i, ...))) end return ... end
local function n(v) return tonumber(v) or 7 end
local function main(...)
%s
end
note(pcall(main, 4, nil, 6))
for _, f in ipairs(kept) do note(pcall(f)) end
note(a, b, c, d, t[1], t[2], t.x, t.y)
return table.concat(log, ' ')`, seed, w.expand("S\nS\nS\nS\nS\nS", 4))
}

// Each capital letter is a rule. Its first few forms, the leaves, end the recursion.
var luaGrammar = map[rune]struct {
	leaves int
	forms  []string
}{
	'V': {4, []string{"a", "b", "c", "d"}},
	'P': {7, []string{"V", "V", "V", "t.x", "t.y", "t[1]", "t[2]", "t[flat(E)]", "t[V or 1]"}},
	'O': {6, []string{"==", "~=", "<", "<=", ">", ">="}},
	'A': {4, []string{"+", "-", "*", "%"}},
	'L': {2, []string{"E", "E, E", "E, E, E", "E, note(L)", "...", "E, ...", "unpack({L}, 1, 2)"}},
	'E': {10, []string{
		"V", "V", "V", "P", "nil", "true", "false", "1", "2.5", "'s'",
		"E and E", "E or E", "(E and E or E)", "not E", "not (E)", "(E or E)", "(E and E)", "E == E", "(E) ~= (E)", "n(E) O n(E)", "n(V) O 2",
		"(n(E) A 3)", "(2 A n(E or 1) * 0 + 1 > 0)", "-n(E)", "(flat(E) .. 1 .. flat(E))", "#flat(E)", "note(L)", "(note(L))", "select('#', L)", "(...)",
		"({L})[2]", "({E, x = E, E})[2]", "#{L}", "(function(V, ...) S return L end)(L)",
	}},
	'S': {5, []string{
		"P = E;", "P, P = L;", "V, V, V = V, V, V;", "local V, V = L;", "note(a, b, c, d);",
		"P, P, P = L;", "local V;", "local V = E;", "note(L);", "S\nS", "S\nS\nS", "do S S end",
		"if E then S end", "if E then S elseif E then S else S end",
		"for V = 1, 2 do S S end", "for V = 3, 1, -1 do S if E then break end S end", "for V, V in ipairs({1, 2}) do S S end",
		"for V, V, V in next, {5} do S end",
		"do local i = 0 while i < 2 and (E) do i = i + 1 S end end", "do local i = 0 repeat i = i + 1 local V = E; S until i > 1 or E end",
		"kept[#kept+1] = function(...) V = E; return a, b, c, d end", "kept[#kept+1] = function(...) V, V = V, V; return L end",
		"note(pcall(function(...) S error(flat(E)) end, L));", "note(pcall(function(...) S return V.z + V .. V end));",
		"note(xpcall(function(...) S V(); end, flat));", "do local function f(V, ...) S return L end P, P = f(L); end",
		"do local co = coroutine.create(function(...) V, V = coroutine.yield(L); S end) note(coroutine.resume(co, L)); note(coroutine.resume(co, L)); end",
	}},
}

func (w luaWriter) expand(form string, depth int) string {
	var text strings.Builder
	for _, symbol := range form {
		rule, ok := luaGrammar[symbol]
		if !ok {
			text.WriteRune(symbol)
			continue
		}
		choices := len(rule.forms)
		if depth <= 0 {
			choices = rule.leaves
		}
		text.WriteString(w.expand(rule.forms[w.IntN(choices)], depth-1))
	}
	return text.String()
}
