package vm_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	lua "github.com/yuin/gopher-lua"
	"go.uber.org/goleak"

	"github.com/redpoll/redpoll/internal/script/vm"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const smallMemory = 2 << 20

// machine kills a run at its nth poll.
type machine struct {
	*vm.VM
	tb        testing.TB
	pollsLeft int
	polls     int
}

func newMachine(tb testing.TB, memory int64, polls int) *machine {
	return newMachineOf(tb, memory, polls, true)
}

func newMachineOf(tb testing.TB, memory int64, polls int, transient bool) *machine {
	m := &machine{tb: tb, polls: polls}
	m.VM = vm.New(vm.Options{
		Poll:      func() bool { m.pollsLeft--; return m.pollsLeft == 0 },
		MaxMemory: func() int64 { return memory },
		Transient: transient,
	})
	m.Freeze(m.Globals)
	return m
}

func (m *machine) function(source string) *lua.LFunction {
	chunk, err := m.Compile("@test", source)
	require.NoError(m.tb, err)
	return m.Function(chunk, m.Globals)
}

func (m *machine) run(source string) (lua.LValue, *vm.Error) {
	m.pollsLeft = m.polls
	return m.Run(m.function(source))
}

func (m *machine) requireResult(want, source string) {
	value, failure := m.run(source)
	require.Nil(m.tb, failure, source)
	require.Equal(m.tb, want, vm.Describe(value), source)
}

// requireStopped also checks that the machine is fit for use afterwards.
func (m *machine) requireStopped(kind vm.ErrorKind, source string) {
	_, failure := m.run(source)
	require.NotNil(m.tb, failure, source)
	require.Equal(m.tb, kind, failure.Kind, "%s: %v", source, failure)
	m.requireResult("3", `local n = 1 pcall(function() n = n + 1 error() end) return coroutine.wrap(function() return n + 1 end)()`)
}

func TestRunawaysCanBeKilled(t *testing.T) {
	m := newMachine(t, 1<<30, 5)
	for _, source := range []string{
		`while true do end`,
		`repeat until false`,
		`for i = 1, math.huge do end`,
		`for _ in function() return 1 end do end`,
		`local function f() return f() end f()`,
		`local function f(n) if n > 0 then f(n-1) f(n-1) end end f(99)`,
		`while true do pcall(function() while true do end end) end`,
		`xpcall(error, function() while true do end end)`,
		`xpcall(function() while true do end end, function() end)`,
		`coroutine.resume(coroutine.create(function() while true do end end))`,
		`local f = coroutine.wrap(function() while true do coroutine.yield() end end) while true do f() end`,
		`local t = setmetatable({}, {__index = function(t, n) return n == 0 and 0 or t[n-1] + t[n-1] end}) return t[60]`,
		`string.find(('a'):rep(99), ('a*'):rep(30) .. 'b')`,
		`string.find(('a'):rep(99), ('a?'):rep(60) .. 'b')`,
		`string.gsub(('('):rep(1e5), '%b()', '')`,
		`string.match(('a'):rep(1e5), '.-b')`,
		`table.insert({}, -2^31, 1)`,
		`load(function() return ' ' end)`,
		`load(function() while true do end end)`,
		`table.sort({1, 2, 3}, function() while true do end end)`,
	} {
		m.requireStopped(vm.Killed, source)
	}
}

func TestLongStringsBringPollsForward(t *testing.T) {
	m := newMachine(t, 1<<30, 1)
	compare := m.function(`for i = 1, 100 do local _ = (...) < (...) end`)
	_, failure := m.Run(compare, lua.LString("short"))
	require.Nil(t, failure)
	long := strings.Repeat("x", 1<<20)
	m.pollsLeft = 1
	m.Expect(len(long))
	_, failure = m.Run(compare, lua.LString(long))
	require.Equal(t, vm.Killed, failure.Kind)
}

func TestMemoryIsBounded(t *testing.T) {
	m := newMachine(t, smallMemory, -1)
	for _, source := range []string{
		`local s = 'x' while true do s = s .. s end`,
		`pcall(string.rep, 'xx', 2^31 - 1)`,
		`local s, t = ('x'):rep(1e5), {} for i = 1, 1e3 do t[i] = s end table.concat(t)`,
		`local s = ('x'):rep(1e4) s:gsub('.', s)`,
		`local s = ('x'):rep(5e5) string.format(('%s'):rep(9), s, s, s, s, s, s, s, s, s)`,
		`local s = ('x'):rep(1e5) local function f() local n = 0 ;('ab'):gsub('.', function() n = n + 1 return n == 1 and s or f() end) end f()`,
		`local t = {} while true do t[#t+1] = true end`,
		`local t = {} while true do table.insert(t, 1) end`,
		`local t = {} for i = 1, math.huge do t[-i] = i end`,
		`local t = {} for i = 1, math.huge do rawset(t, 'k' .. i, i) end`,
		`local t while true do t = {t} end`,
		`local t while true do t = setmetatable({}, t) end`,
		`local f while true do local g = f f = function() return g end end`,
		`local function f(t) return f({t}) end f()`,
		`local function f(...) return f(1, ...) + 1 end f()`,
		`local t, s = {}, ('x'):rep(1e5) for i = 1, 1e3 do t[i] = s:upper():gmatch('') end`,
		`local t = {} while true do local f = coroutine.wrap(function() coroutine.yield() end) f() t[#t+1] = f end`,
		`local t = {} for i = 1, 30 do t[i] = coroutine.wrap(function() local s = ('x'):rep(1e5) coroutine.yield() end) t[i]() end`,
		`local t, s = {}, ('do local a = 1 end '):rep(100) while true do t[#t+1] = loadstring(s) end`,
		`loadstring(('f()'):rep(3e5))`,
		`local s = ('x'):rep(1e4) load(function() return s end)`,
	} {
		m.requireStopped(vm.OutOfMemory, source)
	}
}

func TestGarbageDoesNotCount(t *testing.T) {
	m := newMachine(t, smallMemory, -1)
	for _, source := range []string{
		`for i = 1, 500 do local s = ('x'):rep(1e5) .. i end`,
		`for i = 1, 3e4 do local t = {i, x = i} end`,
		`local t = {} for i = 1, 3e4 do t['k' .. i] = 1 t['k' .. i] = nil end`,
		`local s, t = ('x'):rep(1e5), {} for i = 1, 1e3 do t[i] = s end collectgarbage('count')`,
		`for i = 1, 500 do coroutine.wrap(function() coroutine.yield() end)() end`,
		`for i = 1, 500 do pcall(table.concat, {('x'):rep(1e4), {}}) end`,
		`for i = 1, 500 do local s = ('x'):rep(1e4) load(function() local piece = s s = {} return piece end) end`,
		`local t = {} t[6e7] = 1 t[2^26 - 1] = 1 for i = 0, 26 do t[2^i] = 1 end`,
	} {
		m.requireResult("nil", source)
	}
}

func TestMeasureIsCloseToTheHeap(t *testing.T) {
	for _, element := range []string{`i + 0.5`, `'k' .. i`, `{}`, `{i}`, `{x = i}`, `function() return i end`} {
		m := newMachine(t, 1<<30, -1)
		before := heapBytes()
		kept, failure := m.run(`local t = {} for i = 1, 2e4 do t[i] = ` + element + ` end t.n = collectgarbage('count') return t`)
		require.Nil(t, failure)
		used := heapBytes() - before
		counted, _ := vm.ToNumber(kept.(*lua.LTable).RawGetString("n"))
		require.Less(t, used, counted*1024*1.5, element)
		require.Greater(t, used, counted*1024/2.5, element)
	}
}

func heapBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func TestDepthIsBounded(t *testing.T) {
	m := newMachine(t, 1<<30, -1)
	for source, want := range map[string]string{
		`local function f() f() end f()`:                                                       "test:1: stack overflow",
		`local function f() for _ in f do end end f()`:                                         "test:1: stack overflow",
		`local t = setmetatable({}, {__call = function(t) t() end}) t()`:                       "stack overflow",
		`local t = setmetatable({}, {__concat = function(a) return a .. a end}) return t .. t`: "C stack overflow",
		`local function f() table.sort({1, 2}, f) end f()`:                                     "C stack overflow",
		`local function f(...) f(1, ...) end f()`:                                              "stack overflow",
		`string.find(('a'):rep(1e5), ('a?'):rep(1e5))`:                                         "pattern too complex",
	} {
		_, failure := m.run(source)
		require.NotNil(t, failure, source)
		require.Contains(t, failure.Error(), want, source)
	}
	for _, opener := range []string{"{", "(", "-", "not ", "1^", "1 ..", "a[", "f(", "function() return "} {
		_, err := m.Compile("@test", "return "+strings.Repeat(opener+" ", 1e5))
		require.EqualError(t, err, "test:1: chunk has too many syntax levels", opener)
	}
}

func TestLongSourceIsRefused(t *testing.T) {
	_, err := newMachine(t, smallMemory, -1).Compile("@test", strings.Repeat("f()", 1e5))
	require.EqualError(t, err, "not enough memory")
}

func TestErrorSaysWhereItArose(t *testing.T) {
	_, failure := newMachine(t, smallMemory, -1).run("local function f()\n\terror(7, 0)\nend\nf()")
	require.Equal(t, &vm.Error{Kind: vm.Raised, Value: lua.LNumber(7), Source: "@test", Line: 2}, failure)
}

func TestCoroutinesEndWithTheRun(t *testing.T) {
	m := newMachineOf(t, smallMemory, -1, false)
	status, failure := m.run(`
		local co = coroutine.create(function() coroutine.yield() end)
		coroutine.resume(co)
		return function() return coroutine.status(co) end`)
	require.Nil(t, failure)
	value, _ := m.Run(status)
	require.Equal(t, lua.LString("dead"), value)
}

func TestRunAllocatesNothing(t *testing.T) {
	m := newMachine(t, 1<<30, -1)
	fn := m.function(`local ok, kind = pcall(type, 1) return kind`)
	if allocations := testing.AllocsPerRun(100, func() { _, _ = m.Run(fn) }); allocations > 0 {
		t.Errorf("%v allocations in a run", allocations)
	}
}

func BenchmarkRun(b *testing.B) {
	for _, script := range []struct{ name, source string }{
		{"empty", `return 1`},
		{"pcall", `return pcall(type, 1)`},
		{"sum", `local n = 0 for i = 1, 1000 do n = n + i % 7 end return n`},
		{"calls", `local function f(n) if n < 2 then return n end return f(n-1) + f(n-2) end return f(15)`},
		{"list", `local t, n = {}, 0 for i = 1, 1000 do t[#t+1] = i end for _, x in ipairs(t) do n = n + x end return n`},
		{"records", `for i = 1, 100 do local t = {id = i, name = 'job:' .. i, tries = 0} t.delay = t.id end`},
		{"patterns", `for i = 1, 100 do string.match('bull:queue:12345', '^(.*):(%d+)$') end`},
	} {
		b.Run(script.name, func(b *testing.B) {
			m := newMachine(b, 1<<30, -1)
			fn := m.function(script.source)
			b.ReportAllocs()
			for b.Loop() {
				if _, failure := m.Run(fn); failure != nil {
					b.Fatal(failure)
				}
			}
		})
	}
}

func TestNoScriptCatchesAPanicOfTheHost(t *testing.T) {
	for _, source := range []string{
		`(...)()`,
		`pcall(pcall, ...)`,
		`xpcall(..., function() end)`,
		`xpcall(error, ...)`,
		`coroutine.resume(coroutine.create(function(command) pcall(command) end), ...)`,
	} {
		m := newMachine(t, smallMemory, 0)
		command := m.L.NewFunction(func(*lua.LState) int {
			vm.InHost(func() { panic("half changed") })
			return 0
		})
		func() {
			defer func() { require.Contains(t, recover(), "half changed", source) }()
			_, _ = m.Run(m.function(source), command)
		}()
	}
}

func TestClosuresKeepTheirVariablesFromRunToRun(t *testing.T) {
	m := newMachine(t, smallMemory, 0)
	for range 2 {
		m.requireResult("45450 3 2", `
			local counters, sum, shared = {}, 0, 0
			for i = 1, 300 do
				local n = i
				local function add() n = n + 1 end
				local function get() return n end
				counters[i] = {add, get}
			end
			for _, c in ipairs(counters) do c[1]() sum = sum + c[2]() end
			local f, g
			if sum == 0 then f = function() return 1 end end
			g = function() shared = shared + 3 return 2 end
			local chosen = (f or g)()
			return sum .. " " .. shared .. " " .. chosen`)
	}
}

func TestMemoryIsMeasuredPastAnEarlierRunsFunctions(t *testing.T) {
	m := newMachine(t, smallMemory, 0)
	m.requireResult("nil", `local `+strings.Repeat("f, ", 49)+`f = `+strings.Repeat("function() end, ", 50)+`1`)
	m.requireStopped(vm.OutOfMemory, `local s = "x" while true do s = s .. s local t = {} end local `+strings.Repeat("f, ", 60)+`f`)
}
