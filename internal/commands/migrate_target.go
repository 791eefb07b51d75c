package commands

import (
	"bufio"
	"net"
	"slices"
	"time"

	"github.com/tidwall/redcon"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/resp"
)

// A migrationTarget is the connection to the other server. The timeout is for
// each step, so a large value may take longer as long as it keeps moving.
type migrationTarget struct {
	conn    net.Conn
	in      *bufio.Reader
	out     []byte
	timeout time.Duration
	broken  bool
	err     error // the first refusal or failure
}

const migrationStepBytes = 64 << 10

func (t *migrationTarget) fail(err engine.Error, broken bool) {
	if t.broken = t.broken || broken; t.err == nil {
		t.err = err
	}
}

func (t *migrationTarget) send(args ...[]byte) {
	if t.out = resp.AppendRequest(t.out, args...); len(t.out) >= migrationStepBytes {
		t.flush()
	}
}

func (t *migrationTarget) flush() {
	for part := range slices.Chunk(t.out, migrationStepBytes) {
		if t.broken {
			break
		}
		_ = t.conn.SetDeadline(time.Now().Add(t.timeout))
		if _, err := t.conn.Write(part); err != nil {
			t.fail(writeFailure, true)
		}
	}
	t.out = t.out[:0]
}

// accepted reads the next reply, and reports whether it is OK.
func (t *migrationTarget) accepted() bool {
	if t.flush(); t.broken {
		return false
	}
	_ = t.conn.SetDeadline(time.Now().Add(t.timeout))
	var reply redcon.RESP
	if line, err := t.in.ReadSlice('\n'); err == nil && (line[0] == redcon.String || line[0] == redcon.Error) {
		_, reply = redcon.ReadNextRESP(line)
	}
	switch {
	case reply.Type == redcon.Error:
		t.fail(engine.Error("ERR Target instance replied with error: "+reply.String()), false)
	case reply.String() != "OK":
		t.fail("IOERR error or timeout reading to target instance", true)
	default:
		return true
	}
	return false
}
