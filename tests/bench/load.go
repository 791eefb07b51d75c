//go:build linux

package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"syscall"
	"time"
)

// A client is one connection with one batch of commands in flight.
type client struct {
	fd      int
	in      []byte // replies read but not yet counted
	pending int    // RESP elements still to come
	sent    time.Time
}

type result struct {
	commands, replyBytes int
	elapsed, slowest     time.Duration
}

// drive keeps one batch in flight on each of n connections until next returns
// no commands. It polls from a single thread, so that it costs less than the
// server that it measures.
func drive(port, n int, next func(dst []byte) (wire []byte, commands int)) (res result, err error) {
	epoll, err := syscall.EpollCreate1(syscall.EPOLL_CLOEXEC)
	if err != nil {
		return res, err
	}
	defer closeFD(epoll)
	clients := make([]client, n)
	for i := range clients {
		fd, err := dial(port)
		if err != nil {
			return res, err
		}
		defer closeFD(fd)
		clients[i] = client{fd: fd, in: make([]byte, 0, 256<<10)}
		event := syscall.EpollEvent{Events: syscall.EPOLLIN, Fd: int32(i)}
		if err := syscall.EpollCtl(epoll, syscall.EPOLL_CTL_ADD, fd, &event); err != nil {
			return res, err
		}
	}

	var out []byte
	active := n
	send := func(c *client) error {
		if out, c.pending = next(out[:0]); c.pending == 0 {
			active--
			return nil
		}
		res.commands += c.pending
		c.sent = time.Now()
		return writeAll(c.fd, out)
	}
	start := time.Now()
	for i := range clients {
		if err := send(&clients[i]); err != nil {
			return res, err
		}
	}
	events := make([]syscall.EpollEvent, n)
	for heard := start; active > 0; {
		ready, err := syscall.EpollWait(epoll, events, 0)
		if ready <= 0 {
			if err != nil && !errors.Is(err, syscall.EINTR) {
				return res, err
			}
			if time.Since(heard) > 30*time.Second {
				return res, errors.New("no reply for 30 s")
			}
			continue
		}
		heard = time.Now()
		for _, event := range events[:ready] {
			c := &clients[event.Fd]
			read, err := c.receive()
			if err != nil {
				return res, err
			}
			res.replyBytes += read
			if c.pending == 0 {
				res.slowest = max(res.slowest, heard.Sub(c.sent))
				if err := send(c); err != nil {
					return res, err
				}
			}
		}
	}
	res.elapsed = time.Since(start)
	return res, nil
}

// receive reads once and counts the complete RESP2 elements that arrived.
func (c *client) receive() (int, error) {
	if len(c.in) == cap(c.in) {
		c.in = slices.Grow(c.in, len(c.in))
	}
	read, err := syscall.Read(c.fd, c.in[len(c.in):cap(c.in)])
	if errors.Is(err, syscall.EINTR) {
		return 0, nil
	}
	if read <= 0 {
		return 0, fmt.Errorf("connection lost: %w", cmp.Or(err, io.EOF))
	}
	b := c.in[:len(c.in)+read]
	for len(b) > 0 {
		size, end := 0, 1
		for ; end < len(b) && b[end] != '\r'; end++ {
			size = size*10 + int(b[end]-'0')
		}
		if end += 2; end > len(b) {
			break
		}
		if b[0] == '-' {
			return 0, fmt.Errorf("server replied %q", bytes.TrimSpace(b[:end]))
		}
		if b[0] == '$' && b[1] != '-' {
			if end += size + 2; end > len(b) {
				break
			}
		} else if b[0] == '*' && b[1] != '-' {
			c.pending += size
		}
		c.pending--
		b = b[end:]
	}
	if c.in = c.in[:len(b)]; len(b) > 0 && &b[0] != &c.in[0] {
		copy(c.in, b)
	}
	return read, nil
}

func closeFD(fd int) { _ = syscall.Close(fd) }

func dial(port int) (int, error) {
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	address := &syscall.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}}
	return fd, errors.Join(
		syscall.Connect(fd, address),
		syscall.SetsockoptInt(fd, syscall.IPPROTO_TCP, syscall.TCP_NODELAY, 1))
}

func writeAll(fd int, b []byte) error {
	for len(b) > 0 {
		n, err := syscall.Write(fd, b)
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return err
		}
		b = b[max(n, 0):]
	}
	return nil
}

// fill runs the row's fill command once for every key and member.
func fill(s *server, r row) error {
	if r.fill == "" {
		return nil
	}
	t, rng, done := newTemplate(r, r.fill), rand.NewPCG(3, 4), 0
	batch := min(256, 1+(64<<10)/len(t.wire))
	_, err := drive(s.port, 4, func(dst []byte) ([]byte, int) {
		n := min(batch, t.keys*t.members-done)
		for range n {
			dst = t.render(dst, rng, done)
			done++
		}
		return dst, n
	})
	return err
}

// load runs the row's commands on random keys for as long as more says so.
func load(s *server, r row, seed uint64, more func() bool) (result, error) {
	t, rng, inFlight := newTemplate(r, r.commands...), rand.NewPCG(seed, 5), r.depth
	if inFlight == 0 {
		inFlight = *depth
	}
	copies := max(1, inFlight/t.commands)
	return drive(s.port, cmp.Or(r.conns, *conns), func(dst []byte) ([]byte, int) {
		if !more() {
			return dst, 0
		}
		for range copies {
			dst = t.render(dst, rng, -1)
		}
		return dst, copies * t.commands
	})
}

func until(deadline time.Time) func() bool {
	return func() bool { return time.Now().Before(deadline) }
}
