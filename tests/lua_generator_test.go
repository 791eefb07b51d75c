package tests

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

var luaSeeds = flag.Uint64("lua-seeds", 500, "how many Lua programs are generated and compared with Redis")

func TestLuaGeneratedProgramsEqualRedis(t *testing.T) {
	const batch = 100
	pair := newLuaPair(t)
	for first := uint64(0); first < *luaSeeds && !t.Failed(); first += batch {
		var programs []string
		for seed := first; seed < first+batch; seed++ {
			w := luaWriter{rand.New(rand.NewPCG(seed, 0))}
			programs = append(programs, w.program(seed), w.damagedSource(), w.patternCalls(), w.tableChanges())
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

func (w luaWriter) pick(words string) string {
	choices := strings.Fields(words)
	return choices[w.IntN(len(choices))]
}

func (w luaWriter) string(most int, words string) string {
	var text strings.Builder
	for range w.IntN(most + 1) {
		text.WriteString(w.pick(words))
	}
	return text.String()
}

// damagedSource compiles, and does not run, a statement with a piece changed.
func (w luaWriter) damagedSource() string {
	source := w.expand("S", 2)
	at := w.IntN(len(source))
	source = source[:at] + w.string(2, `( ) { } [ ] [[ = , ; . .. ... : ' " \ -- end 1e x # ~`) + source[min(at+w.IntN(4), len(source)):]
	return "return loadstring([=====[" + source + " ]=====], '=source')"
}

func (w luaWriter) patternCalls() string {
	return fmt.Sprintf(`local s, p = '%s', '%s' return {pcall(s.find, s, p)}, {pcall(s.gsub, s, p, '<%%1>')}, {pcall(s:gmatch(p))}`,
		w.string(10, `a a b B 1 ( ) - ]`), w.string(6, `a b . %a %d %L [ab] [^a] [ ] ( ) (.) (a*) () * + - ? ^ $ % %1 %b() %f[a]`))
}

// tableChanges leaves holes, so it never asks for a length.
func (w luaWriter) tableChanges() string {
	var text strings.Builder
	text.WriteString("local t, visits = " + w.pick(`{} {1,2,3} {1,nil,3,nil} {[2]=1,0,x=1}`) + ", 0\n")
	for range w.IntN(120) {
		key := w.pick(`1 2 3 4 5 6 7 8 9 16 0 1.5 true 'a' 'b' 'c' 'd' 'e' 'f' 'g' 'h' 'i' 'k'..visits`)
		if w.IntN(8) > 0 {
			fmt.Fprintf(&text, "t[%s] = %s\n", key, w.pick(`nil nil 1 2 false`))
		} else {
			fmt.Fprintf(&text, "for k, v in pairs(t) do visits = visits + 1 if v == %s then t[k] = %s end end\n", w.pick(`1 2 v`), w.pick(`nil 1`))
		}
	}
	return text.String() + "return t, visits, t[3], t[5], t[8], t[16], table.maxn(t)"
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
