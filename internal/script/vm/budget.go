package vm

import lua "github.com/yuin/gopher-lua"

const (
	// A step is about one instruction, or some 10 ns.
	stepsPerPoll = 50_000
	stepsPerTick = 10
	bytesPerStep = 16
)

// budget counts down to the next poll and to the next measuring of memory.
// Charges only say when to measure, so garbage never counts against the limit.
type budget struct {
	steps     int
	allowance int64
	// largest is the largest charge so far. One instruction can compare or hash
	// a whole string, so polls come sooner when strings may be long.
	largest, expected int
	polled            bool
}

// Expect tells of a string that the next run is given, as an argument or otherwise.
func (v *VM) Expect(length int) { v.expected = max(v.expected, length) }

func (v *VM) startBudget(entry lua.LValue) {
	largest := v.expected
	if fn, ok := entry.(*lua.LFunction); ok && !fn.IsG {
		largest = max(largest, codeOf(fn.Proto).sourceBytes)
		if len(fn.Upvalues) > 0 {
			largest = max(largest, v.largest)
		}
	}
	// The allowance runs on, since a function's upvalues can grow from run to run.
	v.budget = budget{largest: largest, allowance: min(v.allowance, v.options.MaxMemory())}
	v.refill()
}

func (v *VM) refill() { v.steps = stepsPerPoll / (1 + v.largest>>11) }

// Tick accounts for about 100 ns of work. A Go function that may run long calls it
// in each turn of its loop, during a run only. It throws if the script is killed.
func (v *VM) Tick() { v.spend(stepsPerTick) }

func (v *VM) spend(steps int) {
	if v.steps -= steps; v.steps < 0 {
		v.poll()
	}
}

func (v *VM) poll() {
	v.polled = true
	v.refill()
	if len(v.active) > 0 {
		// gopher-lua grows registers by a fixed step, which takes quadratic time.
		registers := stateOf(v.active[len(v.active)-1].L).reg
		registers.growBy = max(registers.growBy, len(registers.array))
	}
	if v.options.Poll() {
		panic(killed())
	}
}

// Charge accounts for bytes that a Go function is about to allocate, and for the
// time to fill them, during a run only. It throws if the script is killed, or if
// they and all that the script can reach would pass MaxMemory. What Go alone holds
// is not seen, so a buffer that grows calls Fit as well.
func (v *VM) Charge(bytes int) {
	v.reserve(bytes)
	v.largest = max(v.largest, bytes)
	v.spend(1 + bytes/bytesPerStep)
}

func (v *VM) reserve(bytes int) {
	if v.allowance -= int64(bytes); v.allowance < 0 {
		v.recount(bytes)
	}
}

// Fit throws unless this many bytes, held by Go alone, fit beside the script's
// own. It charges nothing, and is cheap while they clearly fit.
func (v *VM) Fit(bytes int) {
	if int64(bytes) > v.allowance {
		v.recount(bytes)
		v.allowance += int64(bytes)
	}
}

func (v *VM) recount(bytes int) {
	limit := v.options.MaxMemory()
	free := limit - int64(bytes)
	if free >= 0 {
		free -= v.measure()
	}
	if free < 0 {
		panic(outOfMemory())
	}
	// Close to the limit, measuring after every few bytes would take for ever.
	v.allowance = max(free, limit/8)
}
