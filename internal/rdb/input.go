package rdb

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/numeric"
)

const readBytes = 256 << 10

// An input reads numbers and strings. The first error sticks, and from then on
// all it returns is zero or empty, so only loops need to look at err. A slice
// that it returns is valid until the next call.
type input struct {
	source io.Reader // nil if buffer holds everything
	buffer []byte
	at     int   // in buffer
	base   int64 // the offset of buffer
	size   int64
	crc    uint64 // of what precedes base
	err    error

	digits [32]byte
	plain  []byte // the last string that was decompressed
}

func newInput(source io.Reader, size int64, bufferBytes int64) input {
	return input{source: source, size: size, buffer: make([]byte, 0, max(0, min(size, bufferBytes)))}
}

func (in *input) offset() int64    { return in.base + int64(in.at) }
func (in *input) remaining() int64 { return max(0, in.size-in.offset()) }
func (in *input) checksum() uint64 { return Checksum(in.crc, in.buffer[:in.at]) }

func (in *input) stop(err error) {
	if in.err == nil {
		in.err, in.size, in.buffer = err, in.offset(), in.buffer[:in.at]
	}
}

func (in *input) fail(cause string) { in.failAt(in.offset(), cause) }

func (in *input) failAt(offset int64, cause string) {
	if in.err == nil {
		in.stop(&Error{Offset: offset, Cause: cause})
	}
}

const causeCutShort = "the data ends too soon"

// refill drops what has been consumed and reads until n bytes are ready, which must fit the buffer.
func (in *input) refill(n int) {
	in.crc, in.base = in.checksum(), in.offset()
	in.buffer, in.at = in.buffer[:copy(in.buffer, in.buffer[in.at:])], 0
	ready := len(in.buffer)
	read, err := io.ReadAtLeast(in.source, in.buffer[ready:min(int64(cap(in.buffer)), in.remaining())], n-ready)
	switch in.buffer = in.buffer[:ready+read]; {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		in.fail(causeCutShort)
	case err != nil:
		in.stop(fmt.Errorf("read at offset %d: %w", in.base+int64(len(in.buffer)), err))
	}
}

// take returns the next n bytes.
func (in *input) take(n int) []byte {
	if n > len(in.buffer)-in.at {
		return in.takeUnread(n)
	}
	in.at += n
	return in.buffer[in.at-n : in.at]
}

func (in *input) takeUnread(n int) []byte {
	switch {
	case int64(n) > in.remaining():
		in.fail(causeCutShort)
	case n <= cap(in.buffer):
		if in.refill(n); in.err == nil {
			return in.take(n)
		}
	default:
		long := make([]byte, 0, n)
		if in.stream(n, func(part []byte) { long = append(long, part...) }); in.err == nil {
			return long
		}
	}
	return nil
}

// stream passes on n bytes that are known to remain, a buffer at a time.
func (in *input) stream(n int, use func(part []byte)) {
	for n > 0 && in.err == nil {
		if in.at == len(in.buffer) {
			in.refill(1)
		}
		part := in.take(min(n, len(in.buffer)-in.at))
		use(part)
		n -= len(part)
	}
}

func (in *input) byte() byte {
	if in.at < len(in.buffer) {
		in.at++
		return in.buffer[in.at-1]
	}
	return byte(in.integer(1))
}

// integer reads a signed little-endian integer of some bytes.
func (in *input) integer(width int) int64 { return signed(in.take(width)) }

func signed(b []byte) (n int64) {
	if len(b) == 8 {
		return int64(binary.LittleEndian.Uint64(b))
	}
	for i, part := range b {
		n |= int64(part) << (8 * i)
	}
	unused := 64 - 8*len(b)
	return n << unused >> unused
}

func bigEndian(b []byte) (n uint64) {
	for _, part := range b {
		n = n<<8 | uint64(part)
	}
	return n
}

// number reads the form that lengths have.
func (in *input) number() uint64 { return in.numberAfter(in.byte()) }

func (in *input) numberAfter(head byte) uint64 {
	switch {
	case head < 0x40:
		return uint64(head)
	case head < 0x80:
		return uint64(head&0x3F)<<8 | uint64(in.byte())
	case head == 0x80:
		return bigEndian(in.take(4))
	case head == 0x81:
		return bigEndian(in.take(8))
	}
	in.failAt(in.offset()-1, fmt.Sprintf("no length starts with the byte %#x", head))
	return 0
}

func (in *input) skipNumbers(n int) {
	for range n {
		in.number()
	}
}

// count reads the number of things to come, each of which takes at least a byte.
func (in *input) count() int {
	start := in.offset()
	return in.backed(start, in.number())
}

func (in *input) backed(start int64, n uint64) int {
	if n > uint64(in.remaining()) {
		in.failAt(start, fmt.Sprintf("a length of %d, where only %d bytes remain", n, in.remaining()))
		return 0
	}
	return int(n)
}

// each reads a count and yields that many times, unless there is an error.
func (in *input) each(yield func() bool) {
	for n := in.count(); n > 0 && in.err == nil; n-- {
		if !yield() {
			return
		}
	}
}

const (
	headInt8 = 0xC0 + iota
	headInt16
	headInt32
	headCompressed
)

// text reads a string in any of its forms.
func (in *input) text() []byte {
	if rest := in.buffer[in.at:]; len(rest) > 0x40 && rest[0] < 0x40 {
		size := 1 + int(rest[0])
		in.at += size
		return rest[1:size]
	}
	return in.textAfter(in.byte())
}

func (in *input) textAfter(head byte) []byte {
	switch head {
	case headInt8, headInt16, headInt32:
		return numeric.AppendInt(in.digits[:0], in.integer(1<<(head-headInt8)))
	case headCompressed:
		return in.compressed()
	}
	return in.take(in.textSize(head))
}

func (in *input) textSize(head byte) int {
	start := in.offset() - 1
	return in.holdable(start, in.backed(start, in.numberAfter(head)))
}

func (in *input) holdable(start int64, size int) int {
	if size > keyspace.MaxValueBytes {
		in.failAt(start, fmt.Sprintf("a string of %d bytes, over the limit of %d", size, keyspace.MaxValueBytes))
		return 0
	}
	return size
}

// skipText verifies a string, without holding all of it if that can be avoided.
func (in *input) skipText() {
	if head := in.byte(); head >= headInt8 {
		in.textAfter(head)
	} else {
		in.stream(in.textSize(head), func([]byte) {})
	}
}

func (in *input) compressed() []byte {
	start := in.offset() - 1
	packedSize, size := in.count(), in.number()
	if size > uint64(packedSize)*maxLZFRatio {
		in.failAt(start, fmt.Sprintf("%d compressed bytes cannot hold %d", packedSize, size))
		return nil
	}
	in.holdable(start, int(size))
	packed := in.take(packedSize)
	if in.err != nil {
		return nil
	}
	if int(size) > cap(in.plain) {
		// A dry run keeps damage from claiming many times the memory that it takes.
		if size > readBytes && lzfSize(packed) != int(size) {
			in.failAt(start, causeBadLZF)
			return nil
		}
		in.plain = make([]byte, size)
	}
	if !decompress(in.plain[:size], packed) {
		in.failAt(start, causeBadLZF)
		return nil
	}
	return in.plain[:size]
}
