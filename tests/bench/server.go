//go:build linux

package main

import (
	"bufio"
	"crypto/tls"
	"errors"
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

	"golang.org/x/sys/unix"
)

const loadCPU = "1"

// pinSelf moves every thread of this process to the load's CPU.
func pinSelf() error {
	if out, err := exec.Command("taskset", "-apc", loadCPU, strconv.Itoa(os.Getpid())).CombinedOutput(); err != nil {
		return fmt.Errorf("pin the load to CPU %s: %w: %s", loadCPU, err, out)
	}
	return nil
}

func allowedCPUs() (list string) {
	status, _ := os.ReadFile("/proc/self/status")
	_, after, _ := strings.Cut(string(status), "Cpus_allowed_list:")
	_, _ = fmt.Sscan(after, &list)
	return list
}

type server struct {
	data
	binary, dir   string
	port, tlsPort int
	trust         *tls.Config // for its clients, if it speaks TLS
	emptyBytes    int         // the memory that it held before it was filled
	sequence      int         // the next number for {i}
	process       *exec.Cmd
	follower      *server
}

// startFilled starts a server in a new folder and fills it.
func startFilled(binary string, d data) (*server, error) {
	dir, err := os.MkdirTemp("", "redpoll-bench")
	if err != nil {
		return nil, err
	}
	s := &server{data: d, binary: binary, dir: dir}
	if err = s.start(); err == nil {
		s.emptyBytes = s.memory()
		err = s.runForAll(d.fill, d)
	}
	if d.members = d.extraMembers; err == nil {
		err = s.runForAll(d.extra, d)
	}
	if err == nil && d.replica {
		// It shares its master's CPU, since the load keeps the other busy.
		s.follower, _, err = startReplica(s, d.cpus)
	}
	if err != nil {
		s.discard()
		return nil, s.blame(err)
	}
	return s, nil
}

func startAll(binaries []string, d data) (servers []*server, err error) {
	for _, binary := range binaries {
		s, err := startFilled(binary, d)
		if err != nil {
			discardAll(servers)
			return nil, err
		}
		servers = append(servers, s)
	}
	return servers, nil
}

func discardAll(servers []*server) {
	for _, s := range servers {
		s.discard()
	}
}

// blame adds the server's name to an error.
func (s *server) blame(err error) error { return fmt.Errorf("%s: %w", filepath.Base(s.binary), err) }

// choosePorts holds the first until it has the second, so that they differ.
func (s *server) choosePorts() error {
	for _, port := range []*int{&s.port, &s.tlsPort} {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		defer func() { _ = free.Close() }()
		*port = free.Addr().(*net.TCPAddr).Port
	}
	return nil
}

// start returns once the server has loaded its data and answers PING.
func (s *server) start() error {
	if err := s.choosePorts(); err != nil {
		return err
	}
	args := []string{"-c", s.cpus, s.binary, "--bind", "127.0.0.1", "--port", strconv.Itoa(s.port),
		"--dir", s.dir, "--save", "", "--auto-aof-rewrite-percentage", "0"}
	if !s.asShipped && !strings.Contains(s.config, "--appendonly") {
		args = append(args, "--appendonly", "no")
	}
	if s.tls {
		path := filepath.Join(s.dir, "identity.pem")
		var err error
		if s.trust, err = writeIdentity(path); err != nil {
			return err
		}
		args = append(args, "--tls-port", strconv.Itoa(s.tlsPort), "--tls-cert-file", path, "--tls-key-file", path, "--tls-auth-clients", "no")
	}
	s.process = exec.Command("taskset", append(args, strings.Fields(s.config)...)...)
	s.process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := s.process.Start(); err != nil {
		return err
	}
	for waiting := until(time.Now().Add(30 * time.Second)); waiting(); time.Sleep(2 * time.Millisecond) {
		if reply, _ := s.ask("PING"); reply == "PONG" {
			return nil
		}
		if strings.Contains(s.proc("status"), "(zombie)") {
			return fmt.Errorf("it would not start with %q", s.process.Args[4:])
		}
	}
	return errors.New("no PONG within 30 s of starting")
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
	if s.follower != nil {
		s.follower.discard()
	}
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

// cpuTime reads the process's CPU clock, since the ticks in /proc are too coarse for a short round.
func (s *server) cpuTime() time.Duration {
	const schedulerClock = 2
	var t unix.Timespec
	_ = unix.ClockGettime(int32(^s.process.Process.Pid<<3|schedulerClock), &t)
	return time.Duration(t.Nano())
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
