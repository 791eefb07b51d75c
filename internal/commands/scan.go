package commands

import (
	"math"
	"strconv"
	"strings"

	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/glob"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/numeric"
	"github.com/redpoll/redpoll/internal/resp"
)

const scanSyntax = "cursor:int [MATCH pattern:pattern] [COUNT count:int]"

var scanCommands = []command{
	{Name: "scan", Arity: -2, Flags: reads, Run: scan, Categories: onKeys,
		Tips:  engine.TipVaries + " request_policy:special response_policy:special",
		Since: "2.8.0", Syntax: scanSyntax + " [TYPE type]", Summary: "Walks the keys a few at a time."},
	{Name: "keys", Arity: 2, Flags: reads, Run: listKeys, Categories: onKeysDangerous,
		Tips:  "request_policy:all_shards " + engine.TipUnordered,
		Since: "1.0.0", Syntax: "pattern:pattern", Summary: "Lists all the keys that match a pattern, however long that takes."},
}

// A scanner is the arguments of one step of a scan, and its reply so far.
type scanner struct {
	reply    *resp.Writer
	cursor   uint64
	count    int
	pattern  []byte
	typeName []byte // nil for all types
	noValues bool

	head    resp.Placeholder
	written int
}

// begin reads the arguments of a scan of the keys, or of the key at position 1 if
// kind is not None, and starts the reply.
func (s *scanner) begin(c *call, kind keyspace.Kind) (e *keyspace.Entry, err error) {
	*s = scanner{reply: c.Reply, count: 10, pattern: []byte("*"), head: c.Reply.Later()}
	at := 1
	if kind != keyspace.None {
		at++
	}
	// Redis leaves odd spellings to C's strtoull.
	digits := strings.TrimPrefix(strings.TrimLeft(string(c.Args[at]), " \t\n\v\f\r"), "+")
	if digits == "-0" {
		digits = "0"
	}
	if s.cursor, err = strconv.ParseUint(digits, 10, 64); err != nil {
		return nil, engine.Error("ERR invalid cursor")
	}
	if kind != keyspace.None {
		if e = c.Read(1); !e.Exists() {
			return e, nil
		} else if e.Kind() != kind {
			return nil, keyspace.ErrWrongType
		}
	}
	return e, s.parseOptions(c, at+1, kind)
}

func (s *scanner) parseOptions(c *call, from int, kind keyspace.Kind) error {
	for i := from; i < len(c.Args); i += 2 {
		switch valued := i+1 < len(c.Args); {
		case valued && c.Is(i, "count"):
			count, err := c.Int(i + 1)
			if err != nil {
				return err
			}
			if s.count = int(count); count < 1 {
				return errSyntax
			}
		case valued && c.Is(i, "match"):
			s.pattern = c.Args[i+1]
		case valued && c.Is(i, "type") && kind == keyspace.None:
			s.typeName = append([]byte{}, c.Args[i+1]...)
		case !c.Is(i, "novalues"):
			return errSyntax
		case kind != keyspace.Hash:
			return engine.Error("ERR NOVALUES option can only be used in HSCAN")
		default:
			s.noValues = true
			i--
		}
	}
	return nil
}

// offer writes a name if it matches, and reports whether it did.
func (s *scanner) offer(name []byte) bool {
	// The matcher, like Redis's, does not match "*" to the empty name.
	if string(s.pattern) != "*" && !glob.Match(s.pattern, name) {
		return false
	}
	s.write(name)
	return true
}

func (s *scanner) write(item []byte) {
	s.reply.Bulk(item)
	s.written++
}

func (s *scanner) end(cursor uint64) { s.reply.FillScan(s.head, cursor, s.written) }

func scan(c *call) error {
	var s scanner
	if _, err := s.begin(c, keyspace.None); err != nil {
		return err
	}
	s.end(c.DB.Scan(s.cursor, s.count, func(name []byte, kind keyspace.Kind) {
		if s.typeName == nil || engine.Is(s.typeName, kind.String()) {
			s.offer(name)
		}
	}))
	c.LogApart()
	return nil
}

func listKeys(c *call) error {
	s := scanner{reply: c.Reply, pattern: c.Args[1], head: c.Reply.Later()}
	c.DB.Scan(0, math.MaxInt, func(name []byte, _ keyspace.Kind) { s.offer(name) })
	c.Reply.FillArray(s.head, s.written)
	c.LogApart()
	return nil
}

func hscan(c *call) error {
	var s scanner
	e, err := s.begin(c, keyspace.Hash)
	if err != nil {
		return err
	}
	h, err := e.Hash()
	s.end(h.Scan(s.cursor, s.count, func(name, value []byte) {
		if s.offer(name) && !s.noValues {
			s.write(value)
		}
	}))
	return err
}

func sscan(c *call) error {
	var s scanner
	e, err := s.begin(c, keyspace.Set)
	if err != nil {
		return err
	}
	members, err := e.Set()
	s.end(members.Scan(s.cursor, s.count, func(member []byte) { s.offer(member) }))
	return err
}

func zscan(c *call) error {
	var s scanner
	e, err := s.begin(c, keyspace.SortedSet)
	if err != nil {
		return err
	}
	z, err := e.SortedSet()
	compact := z.Compact()
	s.end(z.Scan(s.cursor, s.count, func(scored datatypes.Scored) {
		var digits [48]byte
		switch score := scored.Score; {
		case !s.offer(scored.Member):
		case compact || math.IsInf(score, 0) || score == float64(int32(score)):
			s.write(numeric.AppendFloat(digits[:0], score))
		default: // Here alone, Redis gives 17 digits instead of the fewest.
			s.write(strconv.AppendFloat(digits[:0], score, 'g', 17, 64))
		}
	}))
	return err
}
