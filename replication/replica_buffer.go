package replication

import "io"

const streamReadBytes = 128 << 10

// A streamBuffer holds what has come from the master and is not yet in the backlog.
type streamBuffer struct {
	bytes []byte
	// These are the ends in bytes of what was applied, of the last whole command or transaction, and of what was parsed.
	applied, whole, parsed int
}

// fill drops what was applied, which is all that is whole, and reads once. needed is
// how long the command after those parsed is known to be.
func (b *streamBuffer) fill(in io.Reader, needed int) error {
	const maxKeptBytes = 4 << 20
	if b.applied > 0 {
		rest := b.bytes[b.applied:]
		if cap(b.bytes) > maxKeptBytes {
			b.bytes = nil
		}
		*b = streamBuffer{bytes: append(b.bytes[:0], rest...), parsed: b.parsed - b.applied}
	}
	held := len(b.bytes)
	if cap(b.bytes)-held < streamReadBytes/2 {
		b.bytes = append(make([]byte, 0, grownSize(held, b.parsed+needed)), b.bytes...)
	}
	n, err := in.Read(b.bytes[held:min(cap(b.bytes), held+streamReadBytes)])
	b.bytes = b.bytes[:held+n]
	return err
}

// grownSize returns the next size of a full buffer whose last command is said to end at needed.
// It follows the bytes that came, by steps that end just there, so that a large command is seldom copied.
func grownSize(held, needed int) int {
	const step = 8
	size := needed
	for size > 2*step*max(held, streamReadBytes) {
		size /= step
	}
	return max(size, 2*held) + streamReadBytes
}
