package commands

import "github.com/redpoll/redpoll/internal/keyspace"

// loggedArgs is how many arguments a logged command can have without an allocation.
const loggedArgs = 16

var wordFields, wordPXAT, wordKeepTTL = []byte("FIELDS"), []byte("PXAT"), []byte("KEEPTTL")

// logOnKey logs a command of the request's key and some arguments.
func logOnKey(c *call, name string, args [][]byte) {
	if c.Logging() {
		c.LogAs(name, append(append(make([][]byte, 0, loggedArgs), c.Args[1]), args...)...)
	}
}

// logCounted is logOnKey with options and FIELDS first, the one order that Valkey takes too.
func logCounted(c *call, name string, args [][]byte, groupSize int, options ...[]byte) {
	if c.Logging() {
		all := append(append(make([][]byte, 0, loggedArgs), c.Args[1]), options...)
		c.LogAs(name, append(append(all, wordFields, c.Digits(int64(len(args)/groupSize))), args...)...)
	}
}

// logFieldDeadlines logs those of a hash, which has been logged without them.
func logFieldDeadlines(c *call, e *keyspace.Entry) {
	var names [][]byte
	var current int64
	flush := func() {
		if len(names) > 0 {
			logCounted(c, "HPEXPIREAT", names, 1, c.Digits(current))
		}
		names = names[:0]
	}
	e.Pieces(func(p *keyspace.Piece) {
		p.Body.Fields(&c.Engine.Keyspace.Store.Scratch, func(name, _ []byte, deadline int64) {
			if deadline != current {
				flush()
			}
			if current = deadline; deadline != keyspace.NoDeadline {
				names = append(names, name)
			}
		})
		flush()
	})
}

// logValues logs the writing of fields, in a form that Redis 7.0 knows unless some keep a deadline.
func logValues(c *call, pairs [][]byte, keepDeadlines bool) {
	if keepDeadlines {
		logCounted(c, "HSETEX", pairs, 2, wordKeepTTL)
	} else {
		logOnKey(c, "HSET", pairs)
	}
}
