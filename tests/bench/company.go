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

// addWorkers blocks n connections on the queue "jobs". Each asks again as soon as it has a job.
func addWorkers(n int) func(*server) (func(), error) {
	return func(s *server) (undo func(), err error) {
		var workers []net.Conn
		undo = func() {
			for _, conn := range workers {
				_ = conn.Close()
			}
		}
		for range n {
			conn, err := net.Dial("tcp", "127.0.0.1:"+strconv.Itoa(s.port))
			if err != nil {
				undo()
				return nil, err
			}
			workers = append(workers, conn)
			go work(conn)
		}
		return undo, nil
	}
}

func work(conn net.Conn) {
	const linesPerJob = 5
	for lines := bufio.NewScanner(conn); ; {
		if _, err := fmt.Fprint(conn, "BRPOP jobs 0\r\n"); err != nil {
			return
		}
		for range linesPerJob {
			lines.Scan()
		}
	}
}

// startReplica returns a replica of the same kind as its master, on the load's
// CPU, and how long it took to come online.
func startReplica(master *server) (*server, time.Duration, error) {
	replica, err := startFilled(master.binary, row{cpus: "1"})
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

func addReplica(master *server) (undo func(), err error) {
	replica, _, err := startReplica(master)
	return replica.discard, err
}

func measureFullSync(r row, binaries []string) ([]figure, error) {
	return each(r, "ms", binaries, func(master *server) (float64, error) {
		replica, took, err := startReplica(master)
		if err != nil {
			return 0, err
		}
		defer replica.discard()
		return milliseconds(took), replica.holds(r.keys)
	})
}
