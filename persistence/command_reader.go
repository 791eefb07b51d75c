package persistence

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/resp"
)

// A commandSink takes an AOF's commands as engine.Replayer does.
type commandSink interface {
	Add(wire []byte, args [][]byte) error
	Full() bool
	Run(ran func()) error
}

// A commandReader cuts an AOF into commands, by Redis's rules.
type commandReader struct {
	path string
	in   io.Reader
	// offset is that of buffer's first byte in the file, and size is where the file ends.
	offset, size int64
	buffer       []byte
	at           int // in buffer

	parser        resp.Parser
	args          [][]byte
	inTransaction bool
	openedAt      int64 // the offset of its MULTI
}

const (
	readBytes          = 256 << 10
	maxAnnotationBytes = 64 << 10
)

// readAll reads to the end. Running out inside a command or a transaction is torn Damage.
func (r *commandReader) readAll(sink commandSink) error {
	r.parser.MaxBulk = keyspace.MaxValueBytes
	for {
		size, err := r.next(sink)
		if err != nil {
			return err
		}
		if r.at += size; size == 0 || sink.Full() {
			if err := sink.Run(nil); err != nil {
				return fmt.Errorf("%s: %w", r.path, err)
			}
		}
		if size == 0 {
			if err := r.refill(); errors.Is(err, io.EOF) {
				return r.tornEnd()
			} else if err != nil {
				return err
			}
		}
	}
}

// next adds a command to the sink or passes over an annotation, and returns its size.
// That is 0 if the buffer does not hold all of it.
func (r *commandReader) next(sink commandSink) (size int, err error) {
	rest, offset := r.buffer[r.at:], r.offset+int64(r.at)
	switch {
	case len(rest) == 0:
		return 0, nil
	case rest[0] == '#':
		if size = bytes.IndexByte(rest, '\n') + 1; size == 0 && len(rest) > maxAnnotationBytes {
			return 0, r.damage(offset, "an annotation has no end")
		}
		return size, nil
	case rest[0] != '*':
		return 0, r.damage(offset, fmt.Sprintf("expected a command, but found %.16q", rest))
	}
	if r.args, size, err = r.parser.Parse(rest, r.args[:0]); err != nil || size > 0 && (!r.parser.Verbatim || len(r.args) == 0) {
		return 0, r.damage(offset, "a command is malformed")
	} else if size == 0 {
		return 0, nil
	}
	if err := sink.Add(rest[:size], r.args); err != nil {
		return 0, fmt.Errorf("%s, offset %d: %w", r.path, offset, err)
	}
	if engine.Is(r.args[0], "multi") {
		r.inTransaction, r.openedAt = true, offset
	} else if engine.Is(r.args[0], "exec") {
		r.inTransaction = false
	}
	return size, nil
}

// damage starts with the open transaction, if there is one, since a cut must not leave half of that.
func (r *commandReader) damage(offset int64, cause string) error {
	if r.inTransaction {
		offset, cause = r.openedAt, fmt.Sprintf("in the transaction that starts here, at offset %d, %s", offset, cause)
	}
	return &Damage{Path: r.path, Offset: offset, Cause: cause}
}

// tornEnd returns what the file leaves unfinished, if anything.
func (r *commandReader) tornEnd() error {
	switch {
	case r.inTransaction:
		return &Damage{Path: r.path, Offset: r.openedAt, Cause: "the last transaction is unfinished", Torn: true}
	case r.offset < r.size:
		return &Damage{Path: r.path, Offset: r.offset, Cause: "the last command is unfinished", Torn: true}
	}
	return nil
}

// refill drops the bytes that are done with and reads more. It returns io.EOF if
// the file has no more, or fewer than a command needs.
func (r *commandReader) refill() error {
	if r.at > 0 {
		r.offset, r.buffer, r.at = r.offset+int64(r.at), r.buffer[:copy(r.buffer, r.buffer[r.at:])], 0
	}
	held, needed, left := len(r.buffer), r.parser.Needed(), r.size-r.offset
	if int64(max(needed, held+1)) > left {
		return io.EOF
	}
	size := int(min(int64(max(needed, held)+readBytes), left))
	r.buffer = slices.Grow(r.buffer, size-held)[:size]
	_, err := io.ReadFull(r.in, r.buffer[held:])
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF // The file has shrunk.
	}
	return err
}
