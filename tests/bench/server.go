//go:build linux

package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// pinSelf moves every thread of this process to CPU 1.
func pinSelf() {
	if out, err := exec.Command("taskset", "-apc", "1", strconv.Itoa(os.Getpid())).CombinedOutput(); err != nil {
		fmt.Printf("cannot pin the load to CPU 1: %v: %s\n", err, out)
		os.Exit(1)
	}
}

type server struct {
	binary, dir string
	config      []string
	cpus        string // "": the -cpus flag
	port        int
	emptyBytes  int // the memory that it held before it was filled
	process     *exec.Cmd
}

// startFilled starts a server in a new folder and runs the row's fill on it.
func startFilled(binary string, r row) (s *server, err error) {
	dir, err := os.MkdirTemp("", "redpoll-bench")
	if err != nil {
		return nil, err
	}
	s = &server{binary: binary, dir: dir, config: r.config, cpus: r.cpus}
	if err = s.start(); err == nil {
		s.emptyBytes = s.memory()
		err = fill(s, r)
	}
	if err != nil {
		s.discard()
		return nil, fmt.Errorf("%s: %w", filepath.Base(binary), err)
	}
	return s, nil
}

// start returns once the server has loaded its data and answers PING.
func (s *server) start() error {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.port = free.Addr().(*net.TCPAddr).Port
	_ = free.Close()
	args := []string{"-c", cmp.Or(s.cpus, *cpus), s.binary, "--bind", "127.0.0.1", "--port", strconv.Itoa(s.port),
		"--dir", s.dir, "--save", "", "--auto-aof-rewrite-percentage", "0"}
	if s.config == nil {
		args = append(args, "--appendonly", "no")
	}
	s.process = exec.Command("taskset", append(args, s.config...)...)
	s.process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := s.process.Start(); err != nil {
		return err
	}
	for waiting := until(time.Now().Add(30 * time.Second)); waiting(); time.Sleep(2 * time.Millisecond) {
		if reply, _ := s.ask("PING"); reply == "PONG" {
			return nil
		}
	}
	return fmt.Errorf("no PONG within 30 s of starting")
}

// restart kills the server, and times its next start.
func (s *server) restart(keys int) (time.Duration, error) {
	s.kill()
	start := time.Now()
	if err := s.start(); err != nil {
		return 0, err
	}
	return time.Since(start), s.holds(keys)
}

func (s *server) holds(keys int) error {
	if size, _ := s.ask("DBSIZE"); size != strconv.Itoa(keys) {
		return fmt.Errorf("it holds %q keys, not %d", size, keys)
	}
	return nil
}

func (s *server) kill() {
	if s.process != nil && s.process.Process != nil {
		_ = s.process.Process.Kill()
		_ = s.process.Wait()
	}
}

func (s *server) discard() {
	s.kill()
	_ = os.RemoveAll(s.dir)
}

// ask sends one inline command and returns its simple, integer or bulk reply.
func (s *server) ask(command string) (string, error) {
	conn, err := net.Dial("tcp", "127.0.0.1:"+strconv.Itoa(s.port))
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close() }()
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	if _, err := fmt.Fprintf(conn, "%s\r\n", command); err != nil {
		return "", err
	}
	in := bufio.NewReader(conn)
	line, err := in.ReadString('\n')
	if err != nil {
		return "", err
	}
	text := strings.TrimSpace(line[1:])
	switch line[0] {
	case '-':
		return "", fmt.Errorf("%s: %s", command, text)
	case '$':
		size, _ := strconv.Atoi(text)
		body := make([]byte, max(size, 0))
		_, err = io.ReadFull(in, body)
		return string(body), err
	}
	return text, nil
}

func (s *server) proc(file string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", s.process.Process.Pid, file))
	return string(text)
}

func (s *server) cpuTime() time.Duration {
	_, after, _ := strings.Cut(s.proc("stat"), ") ")
	fields := strings.Fields(after)
	if len(fields) < 13 {
		return 0
	}
	user, _ := strconv.Atoi(fields[11])
	system, _ := strconv.Atoi(fields[12])
	return time.Duration(user+system) * 10 * time.Millisecond
}

func (s *server) memory() int { return kilobytesIn(s.proc("status"), "RssAnon:") }

// machineMemory is all anonymous memory in use, which counts a forked child's
// copied pages and costs the server nothing to read.
func machineMemory() int {
	text, _ := os.ReadFile("/proc/meminfo")
	return kilobytesIn(string(text), "AnonPages:")
}

func kilobytesIn(text, label string) (bytes int) {
	_, after, _ := strings.Cut(text, label)
	_, _ = fmt.Sscan(after, &bytes)
	return bytes << 10
}
