//go:build linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"
)

// measureProducer times one client that pushes a job at a time, while the row's
// connections wait for jobs. It blocks on its socket, since polling would starve them.
func measureProducer(r row, binaries []string) ([]figure, error) {
	return each(r, "us/job", binaries, func(s *server) (float64, error) {
		var conn net.Conn
		for i := range r.conns + 1 {
			var err error
			if conn, err = net.Dial("tcp", "127.0.0.1:"+strconv.Itoa(s.port)); err != nil {
				return 0, err
			}
			defer func(conn net.Conn) { _ = conn.Close() }(conn)
			if i < r.conns {
				go repeat(conn, "BRPOP jobs 0", 5, func() bool { return true })
			}
		}
		start := time.Now()
		jobs := repeat(conn, "LPUSH jobs resize", 1, until(start.Add(r.span*time.Duration(r.rounds))))
		if jobs == 0 {
			return 0, errors.New("no job was taken")
		}
		return float64(time.Since(start).Microseconds()) / float64(jobs), nil
	})
}

// repeat sends a command and reads its reply until more says no or something fails, and returns how often.
func repeat(conn net.Conn, command string, replyLines int, more func() bool) (times int) {
	for lines := bufio.NewScanner(conn); more(); times++ {
		if _, err := fmt.Fprint(conn, command+"\r\n"); err != nil {
			return times
		}
		for range replyLines {
			if !lines.Scan() || strings.HasPrefix(lines.Text(), "-") {
				return times
			}
		}
	}
	return times
}

// startReplica returns a replica of the same kind as its master, and how long it
// took to come online.
func startReplica(master *server, cpus string) (*server, time.Duration, error) {
	replica, err := startFilled(master.binary, data{cpus: cpus})
	if err != nil {
		return nil, 0, err
	}
	_, delayErr := master.ask("CONFIG SET repl-diskless-sync-delay 0")
	start := time.Now()
	_, err = replica.ask(fmt.Sprint("REPLICAOF 127.0.0.1 ", master.port))
	for waiting := until(start.Add(time.Minute)); err == nil && delayErr == nil && waiting(); time.Sleep(10 * time.Millisecond) {
		if info, _ := replica.ask("INFO replication"); strings.Contains(info, "master_link_status:up") {
			return replica, time.Since(start), nil
		}
	}
	replica.discard()
	return nil, 0, errors.Join(errors.New("the replica did not come online"), delayErr, err)
}

func measureFullSync(r row, binaries []string) ([]figure, error) {
	return each(r, "ms", binaries, func(master *server) (float64, error) {
		replica, took, err := startReplica(master, loadCPU)
		if err != nil {
			return 0, err
		}
		defer replica.discard()
		return milliseconds(took), replica.holds(r.keys)
	})
}
