package vm

import lua "github.com/yuin/gopher-lua"

const (
	stringBytes = 16
	numberBytes = 8
	threadBytes = 32 << 10 // A state, and a goroutine if it is a coroutine's.
	hashBytes   = 320      // The first key brings a map with it.
	// Shorter strings are counted at each use, which is cheaper than remembering them.
	sharedLength = 64
)

// A census adds up what a script can reach. gopher-lua's own limit watches the
// whole process and exits it.
type census struct {
	vm      *VM
	bytes   int64
	seen    map[lua.LValue]struct{}
	strings map[*byte]struct{}
	units   map[*unit]struct{}
	waiting []lua.LValue
}

// measure returns the bytes that the run holds, and frees coroutines that it has dropped.
func (v *VM) measure() int64 {
	c := census{vm: v, seen: map[lua.LValue]struct{}{}, strings: map[*byte]struct{}{}, units: map[*unit]struct{}{}}
	for _, t := range v.active {
		c.thread(t)
	}
	// The store keeps these alive, whether or not the script can reach them.
	for i := range v.closures.functions.used {
		c.add(&v.closures.functions.items[i])
	}
	for i := range v.closures.upvalues.used {
		c.add(v.closures.upvalues.items[i].value)
	}
	for len(c.waiting) > 0 {
		value := c.waiting[len(c.waiting)-1]
		c.waiting = c.waiting[:len(c.waiting)-1]
		switch value := value.(type) {
		case *lua.LTable:
			c.table(value)
		case *lua.LFunction:
			c.function(value)
		case *coroutine:
			c.bytes += tableBytes
			c.add(value.body)
			if value.status == suspended && value.thread != nil {
				c.thread(value.thread)
			}
		}
	}
	v.stopCoroutines(func(co *coroutine) bool {
		_, reached := c.seen[co]
		return !reached && co.status == suspended
	})
	return c.bytes
}

func (c *census) add(value lua.LValue) {
	c.vm.spend(1)
	switch value := value.(type) {
	case lua.LNumber:
		c.bytes += numberBytes
	case lua.LString:
		if len(value) < sharedLength || isNew(c.strings, identity(string(value))) {
			c.bytes += int64(stringBytes + len(value))
		}
	case *lua.LTable, *lua.LFunction, *coroutine:
		if c.vm.Tick(); isNew(c.seen, value) {
			c.waiting = append(c.waiting, value)
		}
	}
}

func isNew[Key comparable](seen map[Key]struct{}, key Key) bool {
	before := len(seen)
	seen[key] = struct{}{}
	return len(seen) > before
}

func (c *census) thread(t *thread) {
	s := stateOf(t.L)
	c.bytes += int64(threadBytes + t.buffered + len(s.reg.array)*valueBytes)
	for _, value := range s.reg.array[:s.reg.top] {
		c.add(value)
	}
	for f := s.currentFrame; f != nil; f = f.Parent {
		c.bytes += frameBytes
		c.add(f.Fn)
	}
}

func (c *census) table(t *lua.LTable) {
	fields := fieldsOf(t)
	c.bytes += int64(tableBytes + cap(fields.array)*valueBytes + len(fields.keys)*entryBytes)
	if len(fields.keys) > 0 {
		c.bytes += hashBytes
	}
	if !isNil(t.Metatable) {
		c.bytes += tableBytes
	}
	if metatable := Metatable(t); metatable != nil {
		c.add(metatable)
	}
	for _, value := range fields.array {
		c.add(value)
	}
	for _, key := range fields.keys {
		c.add(key)
		c.add(t.RawGetH(key))
	}
}

func (c *census) function(fn *lua.LFunction) {
	c.bytes += int64(funcBytes * (1 + len(fn.Upvalues)))
	for _, upvalue := range fn.Upvalues {
		c.add(upvalue.Value())
	}
	// An unused register may still name a function of an earlier run, which the store has wiped.
	if fn.Proto != nil {
		c.add(fn.Env)
		if unit := codeOf(fn.Proto).unit; isNew(c.units, unit) {
			c.bytes += int64(unit.bytes)
		}
	}
}
