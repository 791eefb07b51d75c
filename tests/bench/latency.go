//go:build linux

package main

import (
	"bufio"
	"cmp"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"time"
)

// each measures one figure, for which lower is better, on a filled server of each kind.
func each(r row, unit string, binaries []string, measure func(*server) (float64, error)) ([]figure, error) {
	f := figure{name: r.name, unit: unit, lowerIsBetter: true}
	for _, binary := range binaries {
		s, err := startFilled(binary, r)
		if err != nil {
			return nil, err
		}
		value, err := measure(s)
		s.discard()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", binary, err)
		}
		f.values = append(f.values, value)
	}
	return []figure{f}, nil
}

// measureStall sends the row's command once, among a stream of PINGs, and reports the slowest reply.
func measureStall(r row, binaries []string) ([]figure, error) {
	return each(r, "ms", binaries, func(s *server) (float64, error) {
		command, more := r.commands[0]+"\r\n", until(time.Now().Add(3*time.Second))
		res, err := drive(s.port, 1, func(dst []byte) ([]byte, int) {
			if dst, command = append(dst, command...), "PING\r\n"; !more() {
				return dst, 0
			}
			return dst, 1
		})
		return milliseconds(res.slowest), err
	})
}

// measureExpiryDelay spreads deadlines over an hour, and reports how late the
// last of the events for its first seconds comes. It waits 10 s at most.
func measureExpiryDelay(r row, binaries []string) ([]figure, error) {
	const watched, patience = 5 * time.Second, 10 * time.Second
	return each(r, "ms", binaries, func(s *server) (float64, error) {
		start, made := time.Now().Add(time.Duration(r.keys)*2*time.Microsecond+time.Second), 0
		deadline := func(key int) time.Time { return start.Add(time.Hour / time.Duration(r.keys) * time.Duration(key)) }
		_, err := drive(s.port, 4, func(dst []byte) (_ []byte, n int) {
			for ; n < 256 && made < r.keys; n, made = n+1, made+1 {
				dst = fmt.Appendf(dst, "SET %d v PXAT %d\r\n", made, deadline(made).UnixMilli())
			}
			return dst, n
		})
		if err != nil {
			return 0, err
		}
		if _, err := s.ask("CONFIG SET notify-keyspace-events Ex"); err != nil {
			return 0, err
		}
		conn, err := net.Dial("tcp", "127.0.0.1:"+strconv.Itoa(s.port))
		if err != nil {
			return 0, err
		}
		defer func() { _ = conn.Close() }()
		if _, err := fmt.Fprint(conn, "SUBSCRIBE __keyevent@0__:expired\r\n"); err != nil || time.Now().After(start) {
			return 0, fmt.Errorf("not subscribed before the first deadline: %w", cmp.Or(err, os.ErrDeadlineExceeded))
		}
		_ = conn.SetDeadline(start.Add(watched + patience))
		var latest time.Duration
		keys := int(watched / (time.Hour / time.Duration(r.keys)))
		for lines, seen := bufio.NewScanner(conn), 0; seen < keys; {
			if !lines.Scan() {
				return milliseconds(patience), nil
			}
			if key, err := strconv.Atoi(strings.TrimSpace(lines.Text())); err == nil && key < keys {
				latest, seen = max(latest, time.Since(deadline(key))), seen+1
			}
		}
		return milliseconds(latest), nil
	})
}
