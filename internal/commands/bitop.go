package commands

import (
	"bytes"
	"crypto/subtle"
	"encoding/binary"
	"strings"

	"github.com/redpoll/redpoll/internal/engine"
)

type bitOperation int

const (
	bitAnd bitOperation = iota
	bitOr
	bitXor
	bitNot
	bitOne // From here on they are new in Redis 8, so the log gets their result.
	// These three set the first source against the rest.
	bitDiff
	bitDiff1
	bitAndOr
)

func bitop(c *call) error {
	n, err := choice(c, 1, "and", "or", "xor", "not", "one", "diff", "diff1", "andor")
	op := bitOperation(n)
	switch {
	case err != nil:
		return err
	case op == bitNot && len(c.Args) != 4:
		return engine.Error("ERR BITOP NOT must be called with a single source key.")
	case op >= bitDiff && len(c.Args) < 5:
		return engine.Error("ERR BITOP " + strings.ToUpper(string(c.Args[1])) + " must be called with at least two source keys.")
	}
	sources, size := make([][]byte, 0, 4), 0
	for i := 3; i < len(c.Args); i++ {
		e := c.Read(i)
		source, err := e.Text()
		if err != nil {
			return err
		}
		sources, size = append(sources, source), max(size, len(source))
		e.Done()
	}
	draft := c.DB.Draft()
	if _, err := draft.Text(); size > 0 && err == nil {
		op.apply(draft.Splice(0, 0, size), sources)
	}
	if store(c, 2, draft, eventSet); op >= bitOne {
		logString(c, c.Peek(2))
	}
	return replyCount(c, size, nil)
}

// bitBlockBytes is small enough that a pass over a block for each source stays in the cache.
const bitBlockBytes = 4 << 10

var allOnes = bytes.Repeat([]byte{0xff}, bitBlockBytes)

// apply fills result a block at a time. Throughout, a slice shorter than the
// block stands for one that goes on with zeros.
func (op bitOperation) apply(result []byte, sources [][]byte) {
	var spare []byte
	if op == bitOne {
		spare = make([]byte, 2*min(len(result), bitBlockBytes))
	}
	for at := 0; at < len(result); at += bitBlockBytes {
		block := result[at:min(at+bitBlockBytes, len(result))]
		sum := op.combine(block, spare, sources, at)
		if len(sum) > 0 && &sum[0] != &block[0] {
			copy(block, sum)
		}
		clear(block[len(sum):])
	}
}

// combine returns the block at an offset of the result, in dst or in a source.
func (op bitOperation) combine(dst, spare []byte, sources [][]byte, at int) []byte {
	share := func(i int) []byte { return sources[i][min(at, len(sources[i])):min(at+len(dst), len(sources[i]))] }
	first, fold := 0, op
	if op >= bitDiff {
		first = 1
	}
	if op >= bitOne {
		fold = bitOr
	}
	sum, twice := share(first), spare[:0]
	for i := first + 1; i < len(sources); i++ {
		if op == bitOne {
			twice = bitOr.mix(spare, twice, bitAnd.mix(spare[len(spare)/2:], sum, share(i)))
		}
		sum = fold.mix(dst, sum, share(i))
	}
	switch op {
	case bitNot:
		return bitXor.mix(dst, sum, allOnes[:len(dst)])
	case bitOne:
		return bitDiff.mix(dst, sum, twice)
	case bitDiff:
		return bitDiff.mix(dst, share(0), sum)
	case bitDiff1:
		return bitDiff.mix(dst, sum, share(0))
	case bitAndOr:
		return bitAnd.mix(dst, sum, share(0))
	}
	return sum
}

// mix puts the AND, OR, XOR or DIFF of a and b in dst, which may be either of them.
func (op bitOperation) mix(dst, a, b []byte) []byte {
	n := min(len(a), len(b))
	if op == bitXor {
		subtle.XORBytes(dst, a, b)
	} else {
		for i := op.mixWords(dst[:n], a, b); i < n; i++ {
			dst[i] = byte(op.of(uint64(a[i]), uint64(b[i])))
		}
	}
	switch {
	case op == bitAnd:
	case len(a) > n:
		n += copy(dst[n:], a[n:])
	case op != bitDiff:
		n += copy(dst[n:], b[n:])
	}
	return dst[:n]
}

func (op bitOperation) of(x, y uint64) uint64 {
	switch op {
	case bitAnd:
		return x & y
	case bitOr:
		return x | y
	}
	return x &^ y
}

// mixWords chooses the operation once for four words. It returns how many bytes it did.
func (op bitOperation) mixWords(dst, a, b []byte) (done int) {
	a, b = a[:len(dst):len(dst)], b[:len(dst):len(dst)]
	for ; done+32 <= len(dst); done += 32 {
		d, x, y := (*[32]byte)(dst[done:done+32]), (*[32]byte)(a[done:done+32]), (*[32]byte)(b[done:done+32])
		var w0, w1, w2, w3 uint64
		switch op {
		case bitAnd:
			w0, w1, w2, w3 = word(x[:])&word(y[:]), word(x[8:])&word(y[8:]), word(x[16:])&word(y[16:]), word(x[24:])&word(y[24:])
		case bitOr:
			w0, w1, w2, w3 = word(x[:])|word(y[:]), word(x[8:])|word(y[8:]), word(x[16:])|word(y[16:]), word(x[24:])|word(y[24:])
		default:
			w0, w1, w2, w3 = word(x[:])&^word(y[:]), word(x[8:])&^word(y[8:]), word(x[16:])&^word(y[16:]), word(x[24:])&^word(y[24:])
		}
		binary.LittleEndian.PutUint64(d[:], w0)
		binary.LittleEndian.PutUint64(d[8:], w1)
		binary.LittleEndian.PutUint64(d[16:], w2)
		binary.LittleEndian.PutUint64(d[24:], w3)
	}
	return done
}
