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

// A commandReader cuts an AOF into commands, by Redis's rules.
type commandReader struct {
	path string
	in   io.Reader
	// offset is that of buffer's first byte in the file, and size is where the file ends.
	offset, size int64
	buffer       []byte
	// vet returns why a command cannot be run, if it cannot.
	vet func(args [][]byte) error
	// run is given commands as engine.Replayer takes them.
	run func(commands []byte) error
}

const (
	readBytes          = 256 << 10
	maxAnnotationBytes = 64 << 10
)

// readAll reads to the end. Running out inside a command or a transaction is torn Damage.
func (r *commandReader) readAll() error {
	parser := resp.Parser{MaxBulk: keyspace.MaxValueBytes}
	var args [][]byte
	at, ran, openedAt := 0, 0, int64(-1) // where the open transaction starts
	flush := func() (err error) {
		if ran < at {
			err = r.run(r.buffer[ran:at])
		}
		ran = at
		return err
	}
	damage := func(cause string) error {
		if openedAt >= 0 {
			return &Damage{Path: r.path, Offset: openedAt, Cause: fmt.Sprintf("in the transaction that starts here, at offset %d, %s", r.offset+int64(at), cause)}
		}
		return &Damage{Path: r.path, Offset: r.offset + int64(at), Cause: cause}
	}
	for {
		rest, size := r.buffer[at:], 0
		var err error
		switch {
		case len(rest) == 0:
		case rest[0] == '#':
			if size = bytes.IndexByte(rest, '\n') + 1; size == 0 && len(rest) > maxAnnotationBytes {
				return damage("an annotation has no end")
			}
			err = flush()
			ran += size
		case rest[0] != '*':
			return damage(fmt.Sprintf("expected a command, but found %.16q", rest))
		default:
			if args, size, err = parser.Parse(rest, args[:0]); err != nil || size > 0 && (!parser.Verbatim || len(args) == 0) {
				return damage("a command is malformed")
			}
			if size == 0 {
				break
			}
			if err := r.vet(args); err != nil {
				return fmt.Errorf("%s, offset %d: %w", r.path, r.offset+int64(at), err)
			}
			if engine.Is(args[0], "multi") {
				openedAt = r.offset + int64(at)
			} else if engine.Is(args[0], "exec") {
				openedAt = -1
			}
			if at-ran+size > engine.MaxFeedBytes {
				err = flush()
			}
		}
		if at += size; err == nil && size == 0 {
			if err = flush(); err == nil {
				err = r.refill(at, parser.Needed())
				at, ran = 0, 0
			}
		}
		switch {
		case err == nil:
		case !errors.Is(err, io.EOF):
			return err
		case openedAt >= 0:
			return &Damage{Path: r.path, Offset: openedAt, Cause: "the last transaction is unfinished", Torn: true}
		case r.offset < r.size:
			return &Damage{Path: r.path, Offset: r.offset, Cause: "the last command is unfinished", Torn: true}
		default:
			return nil
		}
	}
}

// refill drops the bytes that are done with and reads more. It returns io.EOF if
// the file has no more, or fewer than a command needs.
func (r *commandReader) refill(done, needed int) error {
	if done > 0 {
		r.offset, r.buffer = r.offset+int64(done), r.buffer[:copy(r.buffer, r.buffer[done:])]
	}
	held, left := len(r.buffer), r.size-r.offset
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
