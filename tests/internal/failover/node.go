package failover

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
)

const host = "127.0.0.1"

// A Node is a server or a Sentinel, run from a config file that it may rewrite.
type Node struct {
	*redis.Client
	// Address is where it listens, and Announced where the others reach it.
	Address, Announced string

	dir     string
	command []string
	process *exec.Cmd
}

var portsTried atomic.Uint32

func init() { portsTried.Store(rand.Uint32N(1 << 20)) }

// freeAddress stays below the ports that the kernel hands out. One of those could
// go to someone else while its server is dead.
func freeAddress() (address string, err error) {
	for range 100 {
		var listener net.Listener
		address = net.JoinHostPort(host, strconv.Itoa(20000+int(portsTried.Add(1)%12000)))
		if listener, err = net.Listen("tcp", address); err == nil {
			return address, listener.Close()
		}
	}
	return "", err
}

// Port returns the port of an address on loopback.
func Port(address string) string { return strings.TrimPrefix(address, host+":") }

func newNode(dir, program string, flags ...string) (*Node, error) {
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	return &Node{
		Client:  redis.NewClient(&redis.Options{Addr: address, Protocol: 2, DialerRetries: 1, ReadTimeout: patience}),
		Address: address, Announced: address,
		dir: dir, command: append([]string{program, filepath.Join(dir, "conf")}, flags...),
	}, os.Mkdir(dir, 0o700)
}

func (n *Node) configure(lines ...string) error {
	text := fmt.Sprintf("bind %s\nport %s\ndir %q\n%s\n", host, Port(n.Address), n.dir, strings.Join(lines, "\n"))
	return os.WriteFile(n.command[1], []byte(text), 0o600)
}

func (n *Node) start(ctx context.Context) error {
	before := len(n.log())
	log, err := os.OpenFile(filepath.Join(n.dir, "log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	process := exec.Command(n.command[0], n.command[1:]...)
	process.Stdout, process.Stderr = log, log
	if err = process.Start(); err == nil {
		n.process = process
	}
	if err := errors.Join(err, log.Close()); err != nil {
		return err
	}
	// The log tells of readiness, since whatever answers on the port may not be ours.
	return await(ctx, n.Address+" to start", func() bool {
		said := strings.ToLower(n.log()[before:])
		return strings.Contains(said, "ready to accept connections") || strings.Contains(said, "+monitor")
	})
}

func (n *Node) kill() {
	if n.process != nil {
		_ = n.process.Process.Kill()
		_ = n.process.Wait() // It reports the kill.
		n.process = nil
	}
}

func (n *Node) log() string {
	text, _ := os.ReadFile(filepath.Join(n.dir, "log"))
	return string(text)
}

// Replication returns the fields of that section of INFO, or none if the server does not answer.
func (n *Node) Replication(ctx context.Context) map[string]string {
	fields := map[string]string{}
	for line := range strings.SplitSeq(n.Info(ctx, "replication").Val(), "\r\n") {
		name, value, _ := strings.Cut(line, ":")
		fields[name] = value
	}
	return fields
}
