package engine

import (
	"math"

	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/numeric"
	"github.com/redpoll/redpoll/internal/resp"
)

// A Call is one run of a command. Its handler reads Args, works on DB and writes
// to Reply. If it returns an error, that replaces whatever it wrote.
//
// Dispatch logs the request if the handler changed a key.
type Call struct {
	// Args starts with the command's name. They are valid until the handler returns.
	Args    [][]byte
	Command *Command
	Client  *Client
	Engine  *Engine
	DB      *keyspace.DB
	Reply   *resp.Writer

	hints  hintRange
	logged bool // the handler has seen to the log itself
}

// Read looks up the key at a position in order to read it.
func (c *Call) Read(i int) *keyspace.Entry { return c.DB.Find(c.Args[i], c.hint(i), keyspace.ToRead) }

// Write looks up the key at a position in order to change it.
func (c *Call) Write(i int) *keyspace.Entry { return c.DB.Find(c.Args[i], c.hint(i), keyspace.ToWrite) }

// Peek looks up the key at a position, which does not count as using it.
func (c *Call) Peek(i int) *keyspace.Entry { return c.DB.Find(c.Args[i], c.hint(i), keyspace.ToPeek) }

// Is reports whether the argument at a position is a word, given in lower case.
func (c *Call) Is(i int, word string) bool { return Is(c.Args[i], word) }

// Int returns the argument at a position as an integer.
func (c *Call) Int(i int) (int64, error) {
	n, ok := numeric.ParseInt(c.Args[i])
	if !ok {
		return 0, ErrNotInteger
	}
	return n, nil
}

// Deadline reads a timeout in milliseconds, and returns when it ends, or 0 if it is 0.
func (c *Call) Deadline(i int) (int64, error) {
	switch ms, ok := numeric.ParseInt(c.Args[i]); {
	case !ok:
		return 0, Error("ERR timeout is not an integer or out of range")
	case ms < 0:
		return 0, Error("ERR timeout is negative")
	case ms > math.MaxInt64-c.Now():
		return 0, Error("ERR timeout is out of range")
	case ms == 0:
		return 0, nil
	default:
		return c.Now() + ms, nil
	}
}

// Now returns the time by which deadlines are judged, in Unix milliseconds.
func (c *Call) Now() int64 { return c.Engine.Keyspace.Now() }

// Digits returns n in decimal, valid until the handler returns.
func (c *Call) Digits(n int64) []byte { return c.Engine.Keyspace.Store.Scratch.Int(n) }

// Logging reports whether effects are recorded, so that a handler can skip the
// work of preparing for LogAs.
func (c *Call) Logging() bool { return c.Engine.log.on }

// LogAs logs a command in place of the request, where running that again might
// not have the same effect. It may be called more than once.
func (c *Call) LogAs(name string, args ...[]byte) {
	c.logged = true
	c.Engine.log.addNamed(c.DB.Index, name, args)
}

// MayCache reports whether a read may also store what it has worked out, which is
// a change like any other. A replica leaves that to its master, and while writes
// are refused or held the read goes ahead without.
func (c *Call) MayCache() bool {
	a := &c.Engine.admission
	return c.Engine.replaying || !a.follower && a.refusal == nil && a.pauses == 0
}

// Replaying reports whether the request comes from a log or a master.
func (c *Call) Replaying() bool { return c.Client.internal }
