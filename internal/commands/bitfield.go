package commands

import (
	"math"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/numeric"
)

var bitfieldCommands = []command{
	{Name: "bitfield", Arity: -2, Flags: grows | brief, Keys: key(modify | engine.VariableFlags), FindKeys: bitfieldKeys, Run: bitfield,
		Since: "3.2.0", Syntax: "key:key [GET encoding offset:int | [OVERFLOW <WRAP | SAT | FAIL>] " +
			"<SET encoding offset:int value:int | INCRBY encoding offset:int increment:int> ...]",
		Summary: "Reads and writes integers of any width, anywhere in a string."},
	{Name: "bitfield_ro", Arity: -2, Flags: reads | fast, Keys: key(access), Run: bitfield,
		Since: "6.0.0", Syntax: "key:key [GET encoding offset:int ...]", Summary: "Reads integers of any width, anywhere in a string."},
}

const (
	bitfieldGet = iota
	bitfieldSet
	bitfieldIncrement
	bitfieldOverflow
)

const (
	overflowWrap = iota
	overflowSaturate
	overflowFail
)

// A bitfieldOp is one GET, SET or INCRBY.
type bitfieldOp struct {
	action, overflow int
	offset, width    int
	signed           bool
	operand          int64
}

func bitfieldKeys(args [][]byte) []engine.KeyUse {
	for i := 2; i < len(args); i += 2 {
		if engine.Is(args[i], "get") && i+2 < len(args) {
			i++
		} else if !engine.Is(args[i], "overflow") || i+1 == len(args) {
			return []engine.KeyUse{{Index: 1, Flags: modify}}
		}
	}
	return []engine.KeyUse{{Index: 1, Flags: access}}
}

// parseBitfieldOps also returns how long the string must be for the writes.
func parseBitfieldOps(c *call, ops []bitfieldOp) (_ []bitfieldOp, size int, err error) {
	var op bitfieldOp
	for i := 2; i < len(c.Args); {
		op.action, err = choice(c, i, "get", "set", "incrby", "overflow")
		next := i + [...]int{bitfieldGet: 3, bitfieldSet: 4, bitfieldIncrement: 4, bitfieldOverflow: 2}[op.action]
		if err != nil || next > len(c.Args) {
			return nil, 0, errSyntax
		}
		if op.action != bitfieldOverflow {
			err = op.parse(c, i+1)
			ops = append(ops, op)
		} else if op.overflow, err = choice(c, i+1, "wrap", "sat", "fail"); err != nil {
			err = engine.Error("ERR Invalid OVERFLOW type specified")
		}
		if err != nil {
			return nil, 0, err
		}
		if op.action == bitfieldSet || op.action == bitfieldIncrement {
			size = max(size, (op.offset+op.width+7)/8)
		}
		i = next
	}
	return ops, size, nil
}

func (op *bitfieldOp) parse(c *call, i int) (err error) {
	encoding := c.Args[i]
	width, ok := numeric.ParseInt(encoding[min(1, len(encoding)):])
	if !ok || width < 1 || (encoding[0] != 'i' || width > 64) && (encoding[0] != 'u' || width > 63) {
		return engine.Error("ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.")
	}
	op.width, op.signed = int(width), encoding[0] == 'i'
	if op.offset, err = bitOffset(c, i+1, op.width); err == nil && op.action != bitfieldGet {
		op.operand, err = c.Int(i + 2)
	}
	return err
}

func bitfield(c *call) error {
	var buffer [8]bitfieldOp
	ops, size, err := parseBitfieldOps(c, buffer[:0])
	if err != nil {
		return err
	}
	if size > 0 && c.Command.Flags&reads != 0 {
		return engine.Error("ERR BITFIELD_RO only supports the GET subcommand")
	}
	e := c.Write(1)
	if size == 0 {
		e.CountRead()
	}
	value, err := e.Text()
	if err != nil {
		return err
	}
	grew, changed := size > len(value), false
	if size > 0 {
		value = editString(e, size)
	}
	c.Reply.Array(len(ops))
	for _, op := range ops {
		old := op.read(value)
		if op.action == bitfieldGet {
			c.Reply.Int(old)
			continue
		}
		n, ok := op.result(old)
		if !ok {
			c.Reply.Null()
			continue
		}
		op.write(value, n)
		if changed = changed || grew || n != old; op.action == bitfieldSet {
			n = old
		}
		c.Reply.Int(n)
	}
	if changed {
		e.Changed(eventSetBit)
	} else if grew {
		e.Changed(unannounced) // Redis announces nothing, but the log must know.
	}
	return nil
}

func (op *bitfieldOp) wrap(n int64) int64 {
	unused := 64 - op.width
	if op.signed {
		return n << unused >> unused
	}
	return int64(uint64(n) << unused >> unused)
}

// share returns how many of a field's bits, from an offset on, lie in that offset's
// byte, and how many of the byte's bits follow them.
func (op *bitfieldOp) share(offset int) (taken, after uint) {
	room := 8 - uint(offset)%8
	taken = min(room, uint(op.offset+op.width-offset))
	return taken, room - taken
}

func (op *bitfieldOp) read(value []byte) (n int64) {
	for offset := op.offset; offset < op.offset+op.width; {
		taken, after := op.share(offset)
		if n <<= taken; offset/8 < len(value) {
			n |= int64(value[offset/8] >> after & (1<<taken - 1))
		}
		offset += int(taken)
	}
	return op.wrap(n)
}

func (op *bitfieldOp) write(value []byte, n int64) {
	for offset, end := op.offset, op.offset+op.width; offset < end; {
		taken, after := op.share(offset)
		target, mask := &value[offset/8], byte(1<<taken-1)<<after
		offset += int(taken)
		*target = *target&^mask | byte(n>>(end-offset))<<after&mask
	}
}

// result returns the field's new value. ok is false if it overflows and must fail.
func (op *bitfieldOp) result(old int64) (n int64, ok bool) {
	low, high := int64(0), int64(math.MaxInt64>>(63-min(op.width, 63)))
	if op.signed {
		high = math.MaxInt64 >> (64 - op.width)
		low = ^high
	}
	n, above, below := op.operand, false, false
	if op.action == bitfieldIncrement {
		_, err := addInts(old, op.operand)
		n += old
		above, below = err != nil && op.operand > 0, err != nil && op.operand < 0
	} else if op.width < 64 {
		// Redis takes some negative values as too high: all for an unsigned field,
		// and for a signed one those so low that this subtraction wraps.
		above = n < 0 && (!op.signed || high-n < 0)
	}
	if !above && !below {
		above, below = n > high, n < low
	}
	switch {
	case !above && !below || op.overflow == overflowWrap:
		return op.wrap(n), true
	case above:
		n = high
	default:
		n = low
	}
	return n, op.overflow == overflowSaturate
}
