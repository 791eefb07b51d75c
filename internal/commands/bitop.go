package commands

import (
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
	sources, size := make([][]byte, len(c.Args)-3), 0
	for i := range sources {
		e := c.Read(3 + i)
		if sources[i], err = e.Text(); err != nil {
			return err
		}
		size = max(size, len(sources[i]))
		e.Done()
	}
	draft := c.DB.Draft()
	if _, err := draft.Text(); size > 0 && err == nil {
		op.apply(draft.Splice(0, 0, size), sources)
	}
	if store(c, 2, draft, eventSet); op >= bitOne {
		logString(c, c.Peek(2))
	}
	return replyLength(c, size, nil)
}

// A bitBlock is small enough that a pass over it for each source stays in the cache.
type bitBlock [4 << 10]byte

func (op bitOperation) apply(result []byte, sources [][]byte) {
	var padding, sum, twice bitBlock
	for at := 0; at < len(result); at += len(sum) {
		size := (min(len(result)-at, len(sum)) + 31) &^ 31
		// block returns a source's share, with zeros past its end.
		block := func(source []byte) []byte {
			if source = source[min(at, len(source)):]; len(source) >= size {
				return source[:size]
			}
			clear(padding[copy(padding[:size], source):size])
			return padding[:size]
		}
		op.combine(sum[:size], twice[:size], sources, block)
		copy(result[at:], sum[:size])
	}
}

func (op bitOperation) combine(sum, twice []byte, sources [][]byte, block func([]byte) []byte) {
	first := sources[0]
	if op >= bitDiff {
		sources = sources[1:]
	}
	copy(sum, block(sources[0]))
	if op == bitOne {
		clear(twice)
	}
	for _, source := range sources[1:] {
		switch b := block(source); op {
		case bitAnd:
			mix(sum, sum, b, func(x, y uint64) uint64 { return x & y })
		case bitXor:
			subtle.XORBytes(sum, sum, b)
		case bitOne:
			for i := 0; i < len(b); i += 8 {
				binary.LittleEndian.PutUint64(twice[i:], word(twice[i:])|word(sum[i:])&word(b[i:]))
			}
			fallthrough
		default:
			mix(sum, sum, b, func(x, y uint64) uint64 { return x | y })
		}
	}
	switch op {
	case bitNot:
		mix(sum, sum, sum, func(x, _ uint64) uint64 { return ^x })
	case bitOne:
		mix(sum, sum, twice, func(x, y uint64) uint64 { return x &^ y })
	case bitDiff:
		mix(sum, block(first), sum, func(x, y uint64) uint64 { return x &^ y })
	case bitDiff1:
		mix(sum, sum, block(first), func(x, y uint64) uint64 { return x &^ y })
	case bitAndOr:
		mix(sum, sum, block(first), func(x, y uint64) uint64 { return x & y })
	}
}

// mix is small enough to inline, and f with it.
func mix(dst, a, b []byte, f func(x, y uint64) uint64) {
	for i := 0; i+8 <= len(dst); i += 8 {
		binary.LittleEndian.PutUint64(dst[i:], f(word(a[i:]), word(b[i:])))
	}
}
