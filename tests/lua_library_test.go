package tests

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

// luaShow prints values exactly, with a table's keys in order.
const luaShow = `
local function show(...)
	local parts = {...}
	for i = 1, select('#', ...) do
		local value = parts[i]
		if type(value) == 'table' then
			local fields = {}
			for k, v in pairs(value) do fields[#fields+1] = show(k) .. '=' .. show(v) end
			table.sort(fields)
			parts[i] = '{' .. table.concat(fields, ' ') .. '}'
		elseif type(value) == 'string' then
			parts[i] = '"' .. value .. '"'
		elseif type(value) == 'function' or type(value) == 'thread' then
			parts[i] = type(value)
		else
			parts[i] = tostring(value)
		end
	end
	return table.concat(parts, ',')
end
`

// luaPair runs the same Lua here and on Redis.
type luaPair struct{ ours, redis *harness.Client }

func newLuaPair(t *testing.T) luaPair {
	return luaPair{harness.StartRedpoll(t, harness.Config{}).Dial(t), harness.StartRedis(t, nil).Dial(t)}
}

// compare runs chunks, and requires the same results or errors from each.
func (p luaPair) compare(t *testing.T, chunks ...string) {
	t.Helper()
	const script = luaShow + `
		local outcomes = {}
		for i, chunk in ipairs(ARGV) do
			local f, fault = loadstring(chunk, '@chunk')
			outcomes[i] = f and show(xpcall(f, function(e) return e end)) or fault
		end
		return outcomes`
	command := append([]string{"EVAL", script, "0"}, chunks...)
	want, got := p.redis.Must(command...).Texts(), p.ours.Must(command...).Texts()
	require.Len(t, want, len(chunks))
	require.Len(t, got, len(chunks))
	faults := 0
	for i := 0; i < len(chunks) && faults < 30; i++ {
		if want[i] != got[i] {
			faults++
			assert.Failf(t, "Lua differs", "%s\nRedis: %.300q\n ours: %.300q", chunks[i], want[i], got[i])
		}
	}
}

func TestLuaProgramsEqualRedis(t *testing.T) {
	text, err := os.ReadFile("testdata/lua/programs.txt")
	require.NoError(t, err)
	var chunks []string
	for line := range strings.SplitSeq(string(text), "\n") {
		if line != "" && line[0] != '#' {
			chunks = append(chunks, strings.ReplaceAll(line, "¶", "\n"))
		}
	}
	pair := newLuaPair(t)
	pair.compare(t, chunks...)
	// An error that nothing catches also says where it arose.
	for _, chunk := range chunks {
		if want := pair.redis.Do("EVAL", chunk, "0").String(); strings.Contains(want, "ERR ") {
			assert.Equal(t, want, pair.ours.Do("EVAL", chunk, "0").String(), chunk)
		}
	}
}

// everyCall fills each "§" of a template with each choice for it.
func everyCall(template string, choices ...[]string) []string {
	if len(choices) == 0 {
		return []string{template}
	}
	var calls []string
	for _, choice := range choices[0] {
		calls = append(calls, everyCall(strings.Replace(template, "§", choice, 1), choices[1:]...)...)
	}
	return calls
}

func TestLuaLibraryEqualsRedis(t *testing.T) {
	words := strings.Fields
	subjects := words(`'' 'a' 'hello\32world' 'aaab' '(a(b)c)\32x=12.5;' 'A\0b\255-]^' 123`)
	patterns := words(`'' 'a' '.' '.*' '.-' 'a*' 'a+' 'a-b' 'a?a?b' '^a' '^' '$' 'b$' 'a$b' '%w+' '%W' '(%a)(%a)' '()' '()a*()' '((a)(.))'
		'%b()' '%baa' '%b(' '%f[%w]%w+' '%f[%W]' '%f' '%f[%z]' '(.)%1' '%1' '(a%1)' '%0' '()%1' '[a-c]+' '[^a-c]+' '[%d.]+' '[]]' '[^]]+' '[a-]'
		'[%]-^]' '[a' '[' '[^' '[a%' '%' '(' ')' '(a' 'a)' '%z' '\0' 'A\0b' '.\0x' '%c' '%p+' '%s' '%u%l*' '%x+' '%.' '%-' '\255' '*' '+a' 'o\32w' 2
		('(a?)'):rep(33)`)
	positions := words(`nil 0 1 2 -1 -2 3 4 100 -100 1.9 '2' 2^31 2^63 0/0`)
	anything := words(`nil true 0 2 -1.5 'x' '2' {} {'b','a'} type`)
	numbers := words(`0 1 -1 0.5 -2.5 3 10 255 1000 1e-5 123456.789 1e15 2^53 2^63 2^64 -2^63 1/0 -1/0 0/0`)
	functions := words(`assert error getmetatable ipairs next pairs rawequal rawget rawset select setmetatable tonumber type unpack loadstring xpcall
		string.byte string.char string.find string.format string.gmatch string.gsub string.len string.lower string.match string.rep string.reverse
		string.sub string.upper table.concat table.foreach table.foreachi table.getn table.insert table.maxn table.remove table.setn table.sort
		math.floor math.fmod math.pow math.atan2 math.ldexp math.max math.min coroutine.status coroutine.resume coroutine.wrap`)
	pair := newLuaPair(t)
	for name, chunks := range map[string][]string{
		"search":       everyCall(`return string.§(§,§)`, words(`find match`), subjects, patterns),
		"search from":  everyCall(`return ('abc'):§(§,§,§)`, words(`find match`), words(`'' 'c' '^b' '()' '.'`), positions, words(`nil true`)),
		"gmatch":       everyCall(`local r={} for a,b in string.gmatch(§,§) do r[#r+1]={a,b} end return r`, subjects, patterns),
		"gsub":         everyCall(`return string.gsub(§,§,§)`, subjects, patterns, []string{`'<%1>'`, `function(a,b) return b or a=='a' and 1 end`, `{a='X',[1]=2,b=false}`}),
		"gsub with":    everyCall(`return ('abab'):gsub(§,§,§)`, words(`'a' '(a)(b)' '' '^a'`), words(`'%0%%' '%2' '%' '%x' 1.5 {a={}} nil true`), words(`nil 0 1 -1 9`)),
		"long subject": {`local s=('x'):rep(2e6) return #s:match('.*'),#s:match('^(.-)$'),s:find('x*$'),#s:gsub('x+','%0%0')`},
		"slices":       everyCall(`return ('a\0\255'):§(§,§)`, words(`sub byte`), positions, positions),
		"bytes":        everyCall(`return string.§(§)`, words(`upper lower reverse len`), append(subjects, `'é\200'`)),
		"format":       everyCall(`return ('%§§'):format(§)`, append(words(`5 -5 05 +.3 # #.0 .0 .14 20.10 -+08 #x%`), "", " "), words(`d u c x X o e f g G s`), numbers[:len(numbers)-1]),
		"format text":  everyCall(`return ('§'):format(§)`, words(`%s %5s %-5s| %.2s %05s %q %d %i %y % %% %100d %.100f %------d %s%s a\0b`), append(subjects, `'é\r\n"\\'`, `('x\0'):rep(60)`, `nil`, `{}`)),
		"tonumber": everyCall(`return tonumber('§',§)`, append(words(`1 -1 +1 --1 1. .5 . 1e3 1e 1E+2 0x1F 0X.8 0x1p-1 0x -0x10 010 1_0 inf -Infinity infx nan -nan nan(a) 1e999 1e-999
			\32\t1\n 1\322 1\0x z 0b1 1f 99999999999999999999999 9007199254740993`), ""), words(`nil 2 16 36 1`)),
		"one number":  everyCall(`return math.§(§)`, words(`abs ceil floor sqrt exp log log10 frexp modf deg rad asin acos atan sinh cosh tanh`), numbers),
		"angles":      everyCall(`return math.§(§)`, words(`sin cos tan`), words(`0 1 -2.5 100 math.pi math.pi/2 1/0`)),
		"two numbers": everyCall(`local a,b=§,§ return math.fmod(a,b),a%b,math.max(a,b),math.min(a,b),a<b,a<=b,a==a and a^b`, numbers, numbers),
		"insert":      everyCall(`local t=§ return table.§(t,§,'v'),t`, words(`{} {1} {1,2,3}`), words(`insert remove`), words(`0 1 2 3 4 5 9 -2 nil`)),
		"ranges":      everyCall(`return §,§,§)`, words(`unpack({1,2,3} table.concat({1,'b',3},'-'`), positions[:12], positions[:12]),
		"no argument": everyCall(`return §()`, functions),
		"one of any":  everyCall(`return §(§)`, functions, anything),
		"two of any":  everyCall(`return §(§,§)`, functions, anything, anything),
	} {
		t.Run(name, func(t *testing.T) { pair.compare(t, chunks...) })
	}
}
