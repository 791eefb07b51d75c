// Package resp reads requests and writes replies in the Redis protocol.
package resp

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"

	"github.com/redpoll/redpoll/internal/numeric"
)

// An Error is the text of an error reply, starting with its code word.
type Error string

func (e Error) Error() string { return string(e) }

const (
	protocolError        Error = "ERR Protocol error: "
	errInvalidCount            = protocolError + "invalid multibulk length"
	errInvalidBulkLength       = protocolError + "invalid bulk length"
)

const (
	maxLineBytes = 64 << 10
	// What a client may send before it has authenticated.
	maxGuestArgs      = 10
	maxGuestBulkBytes = 16 << 10

	crlf = '\r' | '\n'<<8
)

// A Parser reads requests from a stream that arrives in pieces. It allocates
// nothing for a length that a sender merely states, and it does not start a request
// over with each piece.
type Parser struct {
	// MaxBulk is the most bytes in one argument, and at least 100.
	MaxBulk int
	// Guest applies the small limits of a client that has not authenticated.
	Guest bool
	// Verbatim reports whether the last request was in the exact form in which
	// AppendRequest would write it.
	Verbatim bool

	// How far an incomplete request was checked.
	checked, argsMissing int
	needed               int
}

// Needed returns how long an incomplete request is known to be, at least.
func (p *Parser) Needed() int { return p.needed }

// Checked returns how much of an incomplete request lies before the argument that is still coming.
func (p *Parser) Checked() int { return p.checked }

// Reset forgets an incomplete request, so that the next Parse may start anywhere.
func (p *Parser) Reset() { p.checked, p.argsMissing, p.needed = 0, 0, 0 }

// Parse appends the arguments of the first request in data, as slices of it, and
// returns the request's size. If that is 0 the request is incomplete, and the
// next call must pass the same bytes and more. A blank request has no arguments.
func (p *Parser) Parse(data []byte, args [][]byte) (_ [][]byte, size int, err error) {
	// Nearly every request is whole, and has a few short arguments.
	if len(data) > 4 && p.checked == 0 {
		head, room := binary.LittleEndian.Uint32(data), args[len(args):cap(args)]
		if count := int(byte(head>>8) - '0'); head&0xFFFF00FF == '*'|crlf<<16 && count <= 9 && count <= len(room) {
			if n, size := shortBulks(data, 4, room[:count]); n == count {
				p.Verbatim = true
				return args[:len(args)+count], size, nil
			}
		}
	}
	return p.parseAny(data, args)
}

// shortBulks fills args with well-formed arguments of under 100 bytes, for as
// long as such come. It returns how many it found, and where they end.
func shortBulks(data []byte, at int, args [][]byte) (n, end int) {
	// Within an array that any such argument fits, no index needs a check.
	const window = 1<<7 + 2
	for n = range args {
		if at+len("$0\r\n\r\n") > len(data) || at+window > cap(data) {
			return n, at
		}
		w := (*[window]byte)(data[at : at+window])
		head := binary.LittleEndian.Uint32(w[:])
		length, start := uint(w[1]-'0'), uint(4)
		if head&0xFFFF00FF != '$'|crlf<<16 {
			second := uint(w[2] - '0')
			if head&0xFF0000FF != '$'|'\r'<<24 || w[4] != '\n' || length-1 > 8 || second > 9 {
				return n, at
			}
			length, start = length*10+second, 5
		} else if length > 9 {
			return n, at
		}
		stop := (start + length) % (1 << 7)
		next := at + int(stop) + 2
		if next > len(data) || uint16(w[stop])|uint16(w[stop+1])<<8 != crlf {
			return n, at
		}
		args[n], at = w[start%8:stop], next
	}
	return len(args), at
}

func (p *Parser) parseAny(data []byte, args [][]byte) (_ [][]byte, size int, err error) {
	if len(data) == 0 || len(data) < p.needed {
		return args, 0, nil
	}
	if data[0] != '*' {
		return p.parseInline(data, args)
	}
	// The data may have moved, so once the rest has come it is all read again.
	if p.argsMissing > 0 {
		if _, size, err = p.parseBulks(data, p.checked, p.argsMissing, args); size == 0 {
			return args, 0, err
		}
	}
	p.Verbatim = true
	count, at, err := p.length(data, 0, protocolError+"too big mbulk count string", errInvalidCount)
	switch {
	case at == 0:
		return args, 0, err
	case count > math.MaxInt32:
		return args, 0, errInvalidCount
	case count > maxGuestArgs && p.Guest:
		return args, 0, protocolError + "unauthenticated multibulk length"
	case count < 0:
		p.Verbatim = false
	}
	more, size, err := p.parseBulks(data, at, count, args)
	if size == 0 {
		clear(more[len(args):])
		return more[:len(args)], 0, err
	}
	return more, size, nil
}

func (p *Parser) parseBulks(data []byte, at, count int, args [][]byte) (_ [][]byte, size int, err error) {
	for ; count > 0; count-- {
		var n int
		n, at = shortBulks(data, at, args[len(args):min(len(args)+count, cap(args))])
		if args, count = args[:len(args)+n], count-n; count == 0 {
			break
		}
		length, start, err := p.bulkLength(data, at)
		end := start + length
		if start == 0 || end+2 > len(data) {
			p.checked, p.argsMissing, p.needed = at, count, end+2
			return args, 0, err
		}
		if binary.LittleEndian.Uint16(data[end:]) != crlf {
			p.Verbatim = false // Redis does not look at these bytes.
		}
		args, at = append(args, data[start:end]), end+2
	}
	p.Reset()
	return args, at, nil
}

func (p *Parser) bulkLength(data []byte, at int) (length, next int, err error) {
	length, next, err = p.length(data, at, protocolError+"too big bulk count string", errInvalidBulkLength)
	switch {
	case (next != 0 || errors.Is(err, errInvalidBulkLength)) && data[at] != '$':
		return 0, 0, protocolError + "expected '$', got '" + Error(data[at:at+1]) + "'"
	case length < 0 || length > p.MaxBulk:
		return 0, 0, errInvalidBulkLength
	case length > maxGuestBulkBytes && p.Guest:
		return 0, 0, protocolError + "unauthenticated bulk length"
	}
	return length, next, err
}

// length reads a line that states a length. next is 0 if it cannot.
func (p *Parser) length(data []byte, at int, tooLong, invalid error) (length, next int, err error) {
	line := data[at:min(len(data), at+maxLineBytes+1)]
	end := bytes.IndexByte(line, '\r')
	switch {
	case end < 0 && len(line) > maxLineBytes:
		return 0, 0, tooLong
	case end < 0 || at+end+2 > len(data):
		return 0, 0, nil
	}
	n, ok := numeric.ParseInt(line[min(1, end):end])
	if !ok {
		return 0, 0, invalid
	}
	if data[at+end+1] != '\n' {
		p.Verbatim = false
	}
	return int(n), at + end + 2, nil
}
