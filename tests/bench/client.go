//go:build linux

package main

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"syscall"
	"time"
)

const bufferBytes = 256 << 10

// A client is one connection. It counts RESP2 replies as they pass, and fails at an error reply.
type client struct {
	*socket
	stream    io.ReadWriter // the socket, or TLS over it
	encrypted bool
	number    int
	due       time.Time // when its batch was sent, or should have been

	buffer   []byte // shared with others, so it keeps nothing between reads
	line     []byte // the start of a line that the last read cut off
	bodyLeft int
	pending  int // elements still to come

	recording bool
	record    []byte
	tally
}

type tally struct{ replyBytes, strings, nulls int }

// dial connects. Without a buffer to share, the client gets its own.
func dial(s *server, buffer []byte) (*client, error) {
	port := s.port
	if s.tls {
		port = s.tlsPort
	}
	sock, err := connect(port)
	if err != nil {
		return nil, err
	}
	c := &client{socket: sock, stream: sock, buffer: buffer, encrypted: s.tls}
	if s.tls {
		c.stream = tls.Client(sock, s.trust)
	}
	if buffer == nil {
		c.buffer = make([]byte, bufferBytes)
	}
	return c, nil
}

func (c *client) send(wire []byte, commands int) error {
	c.pending += commands
	c.flags = 0 // the first write of TLS reads its handshake
	_, err := c.stream.Write(wire)
	return err
}

// await blocks until no more than so many elements are still to come.
func (c *client) await(left int) error {
	for c.flags = 0; c.pending > left; {
		if err := c.receive(); errors.Is(err, syscall.EAGAIN) {
			return fmt.Errorf("no reply for %v", patience)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// exchange sends commands and returns their replies, which last until its next call.
func (c *client) exchange(wire []byte, commands int) ([]byte, error) {
	c.recording, c.record = true, c.record[:0]
	defer func() { c.recording = false }()
	if err := c.send(wire, commands); err != nil {
		return nil, err
	}
	err := c.await(0)
	return c.record, err
}

// receiveReady takes what has arrived. TLS may hold records that epoll knows nothing of.
func (c *client) receiveReady() error {
	c.flags = syscall.MSG_DONTWAIT
	err := c.receive()
	for err == nil && c.encrypted && c.pending > 0 {
		err = c.receive()
	}
	if errors.Is(err, syscall.EAGAIN) {
		return nil
	}
	return err
}

func (c *client) receive() error {
	kept := copy(c.buffer, c.line)
	read, err := c.stream.Read(c.buffer[kept:])
	if read == 0 {
		return err
	}
	if c.replyBytes += read; c.recording {
		c.record = append(c.record, c.buffer[kept:kept+read]...)
	}
	return c.count(c.buffer[:kept+read])
}

func (c *client) count(b []byte) error {
	for {
		if c.bodyLeft > 0 {
			skipped := min(c.bodyLeft, len(b))
			if b, c.bodyLeft = b[skipped:], c.bodyLeft-skipped; c.bodyLeft > 0 {
				break
			}
			c.pending--
			c.strings++
		}
		size, end := 0, 1
		for ; end < len(b) && b[end] != '\r'; end++ {
			size = size*10 + int(b[end]-'0')
		}
		if end += 2; end > len(b) {
			break
		}
		switch {
		case b[0] == '$' && b[1] != '-':
			c.bodyLeft = size + 2
		case b[0] == '*' && b[1] != '-':
			c.pending += size - 1
		case b[0] == '-':
			return fmt.Errorf("error reply %q", bytes.TrimSpace(b[:end]))
		case b[0] == '$':
			c.nulls++
			fallthrough
		default:
			c.pending--
		}
		b = b[end:]
	}
	c.line = append(c.line[:0], b...)
	return nil
}

// runForAll runs commands once for every key and member.
func (s *server) runForAll(commands string, d data) error {
	if commands == "" {
		return nil
	}
	t, rng := newTemplate(commands, d), rand.NewPCG(3, 4)
	return s.pour(d.items(), t.commands, func(dst []byte, index int) []byte {
		return t.render(dst, rng, place{index: index, filling: true})
	})
}

// pour sends copies of some commands down one connection, so that every server
// takes them in the same order. Two batches are in flight, so that it never idles.
func (s *server) pour(copies, commandsEach int, render func(dst []byte, index int) []byte) error {
	c, err := dial(s, nil)
	if err != nil {
		return err
	}
	defer c.close()
	var wire []byte
	for index := 0; index < copies; {
		commands := 0
		for wire = wire[:0]; index < copies && len(wire) < 32<<10; index++ {
			wire, commands = render(wire, index), commands+commandsEach
		}
		if err := c.send(wire, commands); err != nil {
			return err
		}
		if err := c.await(commands); err != nil {
			return err
		}
	}
	return c.await(0)
}
