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
// nothing for a length that a sender merely states, and its time is linear in
// the input wherever that is cut.
type Parser struct {
	// MaxBulk is the most bytes in one argument.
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

// Reset forgets an incomplete request, so that the next Parse may start anywhere.
func (p *Parser) Reset() { p.checked, p.argsMissing, p.needed = 0, 0, 0 }

// Parse appends the arguments of the first request in data, as slices of it, and
// returns the request's size. If that is 0 the request is incomplete, and the
// next call must pass the same bytes and more. A blank request has no arguments.
func (p *Parser) Parse(data []byte, args [][]byte) (_ [][]byte, size int, err error) {
	if len(data) == 0 || len(data) < p.needed {
		return args, 0, nil
	}
	if data[0] != '*' {
		return p.parseInline(data, args)
	}
	if p.argsMissing > 0 {
		// Arguments are collected only once all are there, since data may move.
		if _, size, err = p.parseBulks(data, p.checked, p.argsMissing, nil, false); size == 0 {
			return args, 0, err
		}
	}
	p.Verbatim = true
	count, at := shortLength(data, 0)
	if at == 0 {
		if count, at, err = p.longLength(data, 0, protocolError+"too big mbulk count string", errInvalidCount); at == 0 {
			return args, 0, err
		}
		if count < 0 {
			p.Verbatim = false // a blank request, which AppendRequest writes as *0
		}
	}
	switch {
	case count > math.MaxInt32:
		return args, 0, errInvalidCount
	case count > maxGuestArgs && p.Guest:
		return args, 0, protocolError + "unauthenticated multibulk length"
	}
	more, size, err := p.parseBulks(data, at, count, args, true)
	if size == 0 {
		return more[:len(args)], 0, err
	}
	return more, size, nil
}

func (p *Parser) parseBulks(data []byte, at, count int, args [][]byte, collect bool) (_ [][]byte, size int, err error) {
	for ; count > 0; count-- {
		length, start := shortLength(data, at)
		if start == 0 || data[at] != '$' {
			if length, start, err = p.bulkLength(data, at); start == 0 {
				p.checked, p.argsMissing = at, count
				return args, 0, err
			}
		}
		if length > p.MaxBulk {
			return args, 0, errInvalidBulkLength
		}
		if length > maxGuestBulkBytes && p.Guest {
			return args, 0, protocolError + "unauthenticated bulk length"
		}
		end := start + length
		if end+2 > len(data) {
			p.checked, p.argsMissing, p.needed = at, count, end+2
			return args, 0, nil
		}
		if binary.LittleEndian.Uint16(data[end:]) != crlf {
			p.Verbatim = false // Redis does not look at these bytes
		}
		if collect {
			args = append(args, data[start:end:end])
		}
		at = end + 2
	}
	p.Reset()
	return args, at, nil
}

// shortLength reads a well-formed line with a length of one or two digits, which
// nearly all are. next is 0 for any other.
func shortLength(data []byte, at int) (length, next int) {
	if at+5 > len(data) {
		return 0, 0
	}
	line := data[at+1 : at+5]
	first, second := line[0]-'0', line[1]-'0'
	if first <= 9 && line[1] == '\r' && line[2] == '\n' {
		return int(first), at + 4
	}
	if first-1 < 9 && second <= 9 && line[2] == '\r' && line[3] == '\n' {
		return int(first*10 + second), at + 5
	}
	return 0, 0
}

func (p *Parser) bulkLength(data []byte, at int) (length, next int, err error) {
	length, next, err = p.longLength(data, at, protocolError+"too big bulk count string", errInvalidBulkLength)
	switch {
	case (next != 0 || errors.Is(err, errInvalidBulkLength)) && data[at] != '$':
		return 0, 0, protocolError + "expected '$', got '" + Error(data[at:at+1]) + "'"
	case length < 0:
		return 0, 0, errInvalidBulkLength
	}
	return length, next, err
}

// longLength reads any line that states a length. next is 0 if it cannot.
func (p *Parser) longLength(data []byte, at int, tooLong, invalid error) (length, next int, err error) {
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
