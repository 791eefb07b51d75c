package commands

import (
	"encoding/binary"
	"math/bits"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/numeric"
)

var bitmapCommands = []command{
	{Name: "getbit", Arity: 3, Flags: reads | fast, Keys: key(access), Run: getbit,
		Since: "2.2.0", Syntax: "key:key offset:int", Summary: "Reads one bit of a string."},
	{Name: "setbit", Arity: 4, Flags: grows | brief, Keys: key(modify), Run: setbit,
		Since: "2.2.0", Syntax: "key:key offset:int value:int", Summary: "Writes one bit of a string and gives the old one."},
	{Name: "bitcount", Arity: -2, Flags: reads, Keys: key(access), Run: bitcount,
		Since: "2.6.0", Syntax: "key:key [start:int end:int [BYTE | BIT]]", Summary: "Counts the ones in a string."},
	{Name: "bitpos", Arity: -3, Flags: reads, Keys: key(access), Run: bitpos,
		Since: "2.8.7", Syntax: "key:key bit:int [start:int [end:int [BYTE | BIT]]]", Summary: "Finds the first one or zero in a string."},
	{Name: "bitop", Arity: -4, Flags: grows, Keys: append(engine.Key(2, overwrite), keysFrom(3, access)...), Run: bitop,
		Since: "2.6.0", Syntax: "<AND | OR | XOR | NOT | DIFF | DIFF1 | ANDOR | ONE> destkey:key key:key ...",
		Summary: "Combines strings bit by bit and stores the result."},
}

var eventSetBit = event(config.EventsString, "setbit")

// bitOffset reads an offset. If width is not 0, "#n" means n fields of that width.
func bitOffset(c *call, i, width int) (int, error) {
	text, scale := c.Args[i], int64(1)
	if width > 0 && len(text) > 0 && text[0] == '#' {
		text, scale = text[1:], int64(width)
	}
	limit := int64(c.Engine.MaxValueBytes()) * 8
	n, ok := numeric.ParseInt(text)
	if !ok || n < 0 || n >= limit || n*scale >= limit {
		return 0, engine.Error("ERR bit offset is not an integer or out of range")
	}
	return int(n * scale), nil
}

// bitAt counts from the top bit of the first byte. Past the end, bits are 0.
func bitAt(value []byte, offset int) byte {
	if offset/8 >= len(value) {
		return 0
	}
	return value[offset/8] >> (7 - offset%8) & 1
}

func getbit(c *call) error {
	offset, err := bitOffset(c, 2, 0)
	if err != nil {
		return err
	}
	value, err := c.Read(1).Text()
	c.Reply.Int(int64(bitAt(value, offset)))
	return err
}

func setbit(c *call) error {
	offset, err := bitOffset(c, 2, 0)
	if err != nil {
		return err
	}
	bit, err := choice(c, 3, "0", "1")
	if err != nil {
		return engine.Error("ERR bit is not an integer or out of range")
	}
	e := c.Write(1)
	before, err := e.Text()
	if err != nil {
		return err
	}
	value := editString(e, offset/8+1)
	old := bitAt(value, offset)
	if old != byte(bit) || len(value) > len(before) {
		value[offset/8] ^= (old ^ byte(bit)) << (7 - offset%8)
		e.Changed(eventSetBit)
	}
	c.Reply.Int(int64(old))
	return nil
}

// A bitRange is inclusive indexes of bytes or of bits.
type bitRange struct {
	start, stop int64
	inBits      bool
}

// of returns the bits [from, to) that the range covers in a string.
func (r bitRange) of(value []byte) (from, to int) {
	if r.inBits {
		return byteRange(r.start, r.stop, 8*len(value))
	}
	from, to = byteRange(r.start, r.stop, len(value))
	return 8 * from, 8 * to
}

func (r *bitRange) parseUnit(c *call, i int) error {
	unit, err := choice(c, i, "byte", "bit")
	r.inBits = unit == 1
	return err
}

func bitcount(c *call) (err error) {
	r := bitRange{stop: -1}
	switch len(c.Args) {
	case 2:
	case 4, 5:
		if r.start, r.stop, err = twoInts(c, 2); err == nil && len(c.Args) == 5 {
			err = r.parseUnit(c, 4)
		}
	default:
		err = errSyntax
	}
	if err != nil {
		return err
	}
	value, err := c.Read(1).Text()
	from, to := r.of(value)
	if from == to || r.start < 0 && r.start > r.stop {
		return replyCount(c, 0, err)
	}
	value = value[from/8 : (to+7)/8]
	ones := countOnes(value)
	outside := bits.OnesCount8(value[0]>>(8-from%8)) + bits.OnesCount8(value[len(value)-1]<<((to+7)%8+1))
	return replyCount(c, ones-outside, nil)
}

func word(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }

func onesIn(b *[32]byte) int {
	return bits.OnesCount64(word(b[:])) + bits.OnesCount64(word(b[8:])) + bits.OnesCount64(word(b[16:])) + bits.OnesCount64(word(b[24:]))
}

// countOnes reads four quarters side by side. A long string is counted as fast as it
// comes from memory, and the processor fetches ahead for each quarter.
func countOnes(b []byte) (ones int) {
	n := len(b) / 4 &^ 31
	p, q, r, s := b[:n:n], b[n:][:n:n], b[2*n:][:n:n], b[3*n:][:n:n]
	for at := 0; at <= n-32; at += 32 {
		ones += onesIn((*[32]byte)(p[at:at+32])) + onesIn((*[32]byte)(q[at:at+32])) + onesIn((*[32]byte)(r[at:at+32])) + onesIn((*[32]byte)(s[at:at+32]))
	}
	for b = b[4*n:]; len(b) >= 8; b = b[8:] {
		ones += bits.OnesCount64(word(b))
	}
	for _, x := range b {
		ones += bits.OnesCount8(x)
	}
	return ones
}

func bitpos(c *call) error {
	bit, err := c.Int(2)
	if err == nil && bit&^1 != 0 {
		err = engine.Error("ERR The bit argument must be 1 or 0.")
	}
	if err == nil && len(c.Args) > 6 {
		err = errSyntax
	}
	r := bitRange{stop: -1}
	if err == nil && len(c.Args) > 3 {
		r.start, err = c.Int(3)
	}
	if err == nil && len(c.Args) > 5 {
		err = r.parseUnit(c, 5)
	}
	if err == nil && len(c.Args) > 4 {
		r.stop, err = c.Int(4)
	}
	if err != nil {
		return err
	}
	e := c.Read(1)
	value, err := e.Text()
	from, to := r.of(value)
	position := findBit(value, from, to, byte(bit))
	// Unless the range has an end, a string goes on with zeros.
	if position == to && (bit == 1 || e.Exists() && (from == to || len(c.Args) > 4)) {
		position = -1
	}
	c.Reply.Count(position)
	return err
}

// findBit returns the first offset in [from, to) that holds a bit, or else to.
func findBit(value []byte, from, to int, bit byte) int {
	other := uint64(bit) - 1
	for from < to && bitAt(value, from) != bit {
		if from++; from%8 != 0 {
			continue
		}
		rest := value[from/8 : to/8]
		for len(rest) >= 32 && (word(rest)^other)|(word(rest[8:])^other)|(word(rest[16:])^other)|(word(rest[24:])^other) == 0 {
			rest = rest[32:]
		}
		for len(rest) > 0 && rest[0] == byte(other) {
			rest = rest[1:]
		}
		from = 8 * (to/8 - len(rest))
	}
	return from
}
