package commands

import (
	"bufio"
	"context"
	"errors"
	"math"
	"net"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/rdb"
	"github.com/redpoll/redpoll/internal/tlsconf"
)

const writeFailure = "IOERR error or timeout writing to target instance"

var migrateCommands = []command{
	{Name: "migrate", Arity: -6, Flags: writes, Run: migrate, Categories: onKeysDangerous, Tips: engine.TipVaries,
		Keys: append(engine.Key(3, take), engine.KeysAfter("KEYS", -2, take|engine.Incomplete)...), FindKeys: migrateKeys, Secrets: migrateSecrets,
		Since: "2.6.0", Summary: "Moves keys to another server. All other clients wait until it is done.",
		Syntax: "host port:int key:key destination-db:int timeout:int [COPY] [REPLACE] [AUTH password | AUTH2 username password] [KEYS <keys:key ...>]"},
}

// A migration is the arguments of MIGRATE.
type migration struct {
	keep, replace     bool
	credentials       [][]byte
	firstKey, keysEnd int
}

func parseMigration(args [][]byte) (m migration, err error) {
	m.firstKey, m.keysEnd = 3, 4
	for i := 6; i < len(args); i++ {
		switch option := args[i]; {
		case engine.Is(option, "copy"):
			m.keep = true
		case engine.Is(option, "replace"):
			m.replace = true
		case engine.Is(option, "auth") && i+1 < len(args):
			m.credentials, i = args[i+1:i+2], i+1
		case engine.Is(option, "auth2") && i+2 < len(args):
			m.credentials, i = args[i+1:i+3], i+2
		case !engine.Is(option, "keys"):
			return m, errSyntax
		case len(args[3]) > 0:
			return migration{}, engine.Error("ERR When using MIGRATE KEYS option, the key argument must be set to the empty string")
		default:
			m.firstKey, m.keysEnd = i+1, len(args)
			return m, nil
		}
	}
	return m, nil
}

func migrateKeys(args [][]byte) (keys []engine.KeyUse) {
	m, _ := parseMigration(args)
	if m.firstKey == len(args) { // with nothing after KEYS, Redis names the empty key
		m.firstKey, m.keysEnd = 3, 4
	}
	for i := m.firstKey; i < m.keysEnd; i++ {
		keys = append(keys, engine.KeyUse{Index: i, Flags: take})
	}
	return keys
}

// migrateSecrets goes on past a bad option, since a request that fails is shown too.
func migrateSecrets(args [][]byte) (positions []int) {
	for i := 6; i < len(args) && !engine.Is(args[i], "keys"); i++ {
		last := i
		if engine.Is(args[i], "auth") {
			last++
		} else if engine.Is(args[i], "auth2") {
			last += 2
		}
		for i < min(last, len(args)-1) {
			i++
			positions = append(positions, i)
		}
	}
	return positions
}

// migrate is the one handler that uses a socket. It holds the lock throughout,
// so that no client finds a key on both servers or on neither.
func migrate(c *call) error {
	m, err := parseMigration(c.Args)
	if err != nil {
		return err
	}
	_, timeoutMs, err := twoInts(c, 4)
	if err != nil {
		return err
	}
	if timeoutMs <= 0 {
		timeoutMs = 1000
	}
	var positions []int
	for i := m.firstKey; i < m.keysEnd; i++ {
		e := c.Read(i)
		if e.Exists() {
			positions = append(positions, i)
		}
		e.Done()
	}
	if len(positions) == 0 {
		c.Reply.Status("NOKEY")
		return nil
	}
	timeout := time.Duration(min(timeoutMs, math.MaxInt32)) * time.Millisecond
	address := net.JoinHostPort(string(c.Args[1]), string(c.Args[2]))
	conn, err := tlsconf.Dial(context.Background(), &net.Dialer{Timeout: timeout}, address, c.Engine.Config().ClusterTLS())
	if errors.Is(err, syscall.ECONNREFUSED) {
		return engine.Error(writeFailure) // Redis learns of a refusal only when it writes.
	} else if err != nil {
		return engine.Error("IOERR error or timeout connecting to the client")
	}
	defer func() { _ = conn.Close() }()
	t := &migrationTarget{conn: conn, in: bufio.NewReader(conn), timeout: timeout}

	// No key is sent before these succeed, or it could land in the wrong database.
	if m.credentials != nil {
		t.send(slices.Concat([][]byte{[]byte("AUTH")}, m.credentials)...)
	}
	t.send([]byte("SELECT"), c.Args[4])
	if m.credentials != nil && !t.accepted() || !t.accepted() {
		return t.err
	}
	for _, i := range positions {
		e := c.Peek(i)
		t.send(m.restoreRequest(c, e)...)
		e.Done()
	}
	m.removeAccepted(c, t, positions)
	c.Reply.OK()
	return t.err
}

func (m *migration) restoreRequest(c *call, e *keyspace.Entry) [][]byte {
	var ttl int64
	if e.Deadline() != keyspace.NoDeadline {
		ttl = max(e.Deadline()-c.Now(), 1)
	}
	request := [][]byte{[]byte("RESTORE"), e.Name(), c.Digits(ttl), rdb.Dump(e)}
	if m.replace {
		request = append(request, []byte("REPLACE"))
	}
	return request
}

// removeAccepted reads the answer for each key, and deletes those that arrived.
func (m *migration) removeAccepted(c *call, t *migrationTarget, positions []int) {
	var moved [][]byte
	for _, i := range positions {
		first, e := t.err == nil, c.Peek(i)
		switch accepted := t.accepted(); {
		case accepted && !m.keep && deleteKey(e):
			moved = append(moved, c.Args[i])
		case !accepted && first && e.Timed() && strings.Contains(t.err.Error(), "payload version"):
			t.err = engine.Error(t.err.Error() + " (only Redis 7.4 or later takes a hash with field deadlines)")
		}
		e.Done()
	}
	if len(moved) > 0 {
		c.LogAs("DEL", moved...)
	}
}
