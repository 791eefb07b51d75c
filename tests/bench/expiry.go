//go:build linux

package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"time"
)

// measureExpiryStorm gives every key the same deadline, and reports how long
// they take to go and the slowest reply meanwhile.
func measureExpiryStorm(r row, binaries []string) ([]figure, error) {
	figures := []figure{cost(r.name+"/until-empty", "ms"), cost(r.name+"/worst-reply", "ms")}
	return eachOf(figures, r.data, binaries, func(s *server) ([]float64, error) {
		deadline := time.Now().Add(time.Duration(r.keys)*3*time.Microsecond + 200*time.Millisecond).Truncate(time.Millisecond)
		if err := s.runForAll(fmt.Sprint("PEXPIREAT key:{k} ", deadline.UnixMilli()), r.data); err != nil {
			return nil, err
		}
		c, err := dial(s, nil)
		if err != nil {
			return nil, err
		}
		defer c.close()
		if time.Now().After(deadline) {
			return nil, errors.New("the deadline came before every key had it")
		}
		time.Sleep(time.Until(deadline))
		var slowest time.Duration
		for waiting := until(deadline.Add(patience)); waiting(); time.Sleep(200 * time.Microsecond) {
			sent := time.Now()
			size, err := c.exchange([]byte("DBSIZE\r\n"), 1)
			if slowest = max(slowest, time.Since(sent)); err != nil || string(size) == ":0\r\n" {
				return []float64{milliseconds(time.Since(deadline)), milliseconds(slowest)}, err
			}
		}
		return nil, errors.New("the keys did not expire")
	})
}

// measureExpiryDelay spreads deadlines over an hour, and reports how late the
// last of the events for its first seconds comes. It waits 10 s at most.
func measureExpiryDelay(r row, binaries []string) ([]figure, error) {
	const watched, grace = 5 * time.Second, 10 * time.Second
	return each(r, "ms", binaries, func(s *server) (float64, error) {
		start := time.Now().Add(time.Duration(r.keys)*2*time.Microsecond + time.Second)
		deadline := func(key int) time.Time { return start.Add(time.Hour / time.Duration(r.keys) * time.Duration(key)) }
		err := s.pour(r.keys, 1, func(dst []byte, key int) []byte {
			return fmt.Appendf(dst, "SET %d v PXAT %d\r\n", key, deadline(key).UnixMilli())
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
		_ = conn.SetDeadline(start.Add(watched + grace))
		var latest time.Duration
		keys := int(watched / (time.Hour / time.Duration(r.keys)))
		for lines, seen := bufio.NewScanner(conn), 0; seen < keys; {
			if !lines.Scan() {
				return milliseconds(grace), nil
			}
			if key, err := strconv.Atoi(strings.TrimSpace(lines.Text())); err == nil && key < keys {
				latest, seen = max(latest, time.Since(deadline(key))), seen+1
			}
		}
		return milliseconds(latest), nil
	})
}
