package commands

import (
	"math"

	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/numeric"
)

const fieldsSyntax = " <FIELDS numfields:int field ...>"

var fieldDeadlineCommands = []command{
	{Name: "hexpire", Arity: -6, Flags: writes | fast, Keys: key(update), Member: 5, Run: hexpire(optEX), Since: "7.4.0",
		Syntax: "key:key seconds:int" + expireConditions + fieldsSyntax, Summary: "Has fields expire after some seconds."},
	{Name: "hpexpire", Arity: -6, Flags: writes | fast, Keys: key(update), Member: 5, Run: hexpire(optPX), Since: "7.4.0",
		Syntax: "key:key milliseconds:int" + expireConditions + fieldsSyntax, Summary: "Has fields expire after some milliseconds."},
	{Name: "hexpireat", Arity: -6, Flags: writes | fast, Keys: key(update), Member: 5, Run: hexpire(optEXAT), Since: "7.4.0",
		Syntax: "key:key unix-time-seconds:time" + expireConditions + fieldsSyntax, Summary: "Has fields expire at a time in Unix seconds."},
	{Name: "hpexpireat", Arity: -6, Flags: writes | fast, Keys: key(update), Member: 5, Run: hexpire(optPXAT), Since: "7.4.0",
		Syntax: "key:key unix-time-milliseconds:time" + expireConditions + fieldsSyntax, Summary: "Has fields expire at a time in Unix milliseconds."},
	{Name: "hpersist", Arity: -5, Flags: writes | fast, Keys: key(update), Member: 4, Run: hpersist,
		Since: "7.4.0", Syntax: "key:key" + fieldsSyntax, Summary: "Removes the deadlines of fields."},
	{Name: "httl", Arity: -5, Flags: reads | fast, Keys: key(access), Member: 4, Run: httl(optEX), Tips: engine.TipVaries,
		Since: "7.4.0", Syntax: "key:key" + fieldsSyntax, Summary: "Gives the seconds that fields have left."},
	{Name: "hpttl", Arity: -5, Flags: reads | fast, Keys: key(access), Member: 4, Run: httl(optPX), Tips: engine.TipVaries,
		Since: "7.4.0", Syntax: "key:key" + fieldsSyntax, Summary: "Gives the milliseconds that fields have left."},
	{Name: "hexpiretime", Arity: -5, Flags: reads | fast, Keys: key(access), Member: 4, Run: httl(optEXAT),
		Since: "7.4.0", Syntax: "key:key" + fieldsSyntax, Summary: "Gives the deadlines of fields in Unix seconds."},
	{Name: "hpexpiretime", Arity: -5, Flags: reads | fast, Keys: key(access), Member: 4, Run: httl(optPXAT),
		Since: "7.4.0", Syntax: "key:key" + fieldsSyntax, Summary: "Gives the deadlines of fields in Unix milliseconds."},
}

var (
	eventHashExpire  = event(config.EventsHash, "hexpire")
	eventHashPersist = event(config.EventsHash, "hpersist")
)

// What these commands reply for each field.
const (
	fieldMissing = -2
	fieldUntimed = -1
	fieldRefused = 0
	fieldChanged = 1
	fieldDeleted = 2
)

const (
	errFieldsTwice  engine.Error = "ERR FIELDS keyword specified multiple times"
	errFewArguments engine.Error = "ERR wrong number of arguments"
)

// fieldDeadline reads a time in the unit of EX, PX, EXAT or PXAT. The result is above 0.
func fieldDeadline(c *call, i int, unit option) (int64, error) {
	n, err := c.Int(i)
	if err != nil {
		return 0, err
	} else if n < 0 {
		return 0, engine.Error("ERR invalid expire time, must be >= 0")
	}
	// Valkey, as a master or in its log, may give a later one.
	if n, err = toDeadline(c, n, unit); n > datatypes.MaxFieldDeadline && !c.Engine.Keyspace.Repeating() {
		err = invalidDeadline(c)
	}
	return min(max(n, 1), datatypes.MaxFieldDeadline), err
}

// countedFields reads a count, and returns that many groups of arguments after it.
func countedFields(c *call, countAt, groupSize int, badCount engine.Error) ([][]byte, error) {
	count, ok := numeric.ParseInt(c.Args[countAt])
	if !ok || count < 1 || count > math.MaxInt32 {
		return nil, badCount
	}
	if rest := c.Args[countAt+1:]; int(count)*groupSize <= len(rest) {
		return rest[:int(count)*groupSize], nil
	}
	return nil, errFewArguments
}

// A fieldChange gathers the fields that a command changes, for its event and the log.
type fieldChange struct {
	count  int
	fields [][]byte // while none was passed over, a part of the arguments
}

// add notes the i'th of names.
func (ch *fieldChange) add(c *call, names [][]byte, i int) {
	if ch.count++; ch.count == i+1 {
		ch.fields = names[: i+1 : i+1]
	} else if c.Logging() || fieldEvents(c) {
		ch.fields = append(ch.fields, names[i])
	}
}

// A retiming gives fields one deadline. That removes theirs if it is NoDeadline,
// and removes the fields if it has passed.
type retiming struct {
	fieldChange
	deadline int64
	deletes  bool
}

func newRetiming(c *call, deadline int64) retiming {
	return retiming{deadline: deadline, deletes: deadline != keyspace.NoDeadline && hasPassed(c, deadline)}
}

// apply changes a field that exists, and returns the reply for it.
func (r *retiming) apply(h *datatypes.Hash, f *datatypes.Field) int64 {
	switch {
	case r.deletes:
		h.Remove(f)
		return fieldDeleted
	case r.deadline == keyspace.NoDeadline && f.Deadline() == keyspace.NoDeadline:
		return fieldUntimed
	}
	h.SetDeadline(f, r.deadline)
	return fieldChanged
}

func (r *retiming) announce(c *call, e *keyspace.Entry) {
	switch {
	case r.count == 0:
	case r.deletes:
		e.ChangedFields(eventHashDelete, r.fields)
		logOnKey(c, "HDEL", r.fields)
	case r.deadline == keyspace.NoDeadline:
		e.ChangedFields(eventHashPersist, r.fields)
		logCounted(c, "HPERSIST", r.fields, 1)
	default:
		if e.ChangedFields(eventHashExpire, r.fields); c.Logging() {
			logCounted(c, "HPEXPIREAT", r.fields, 1, c.Digits(r.deadline))
		}
	}
}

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

func parseHexpire(c *call) (when expireCondition, names [][]byte, err error) {
	for i := 3; i < len(c.Args) && err == nil; i++ {
		switch {
		case !c.Is(i, "fields"):
			err = when.parseOne(c, i)
		case names != nil:
			err = errFieldsTwice
		case i+2 >= len(c.Args):
			err = engine.Error("ERR FIELDS requires at least numfields and one field argument")
		default:
			names, err = countedFields(c, i+1, 1, "ERR Parameter `numFields` should be greater than 0")
			i += 1 + len(names)
		}
	}
	switch {
	case err != nil:
	case names == nil:
		err = engine.Error("ERR missing FIELDS argument")
	case when.nx && (when.xx || when.gt || when.lt) || when.xx && (when.gt || when.lt) || when.gt && when.lt:
		err = engine.Error("ERR Multiple condition flags specified")
	}
	return when, names, err
}

func (w *expireCondition) parseOne(c *call, i int) error {
	n, err := choice(c, i, "nx", "xx", "gt", "lt")
	if err != nil {
		return unknownArgument(c, i)
	}
	*[...]*bool{&w.nx, &w.xx, &w.gt, &w.lt}[n] = true
	return nil
}

func unknownArgument(c *call, i int) error {
	return engine.Error("ERR unknown argument: " + engine.Quote(c.Args[i], len(c.Args[i])))
}

// writeHashKey looks up the key of a command that checks its type before its arguments.
func writeHashKey(c *call) (*keyspace.Entry, error) {
	e := c.Write(1)
	if e.Exists() && e.Kind() != keyspace.Hash {
		return nil, keyspace.ErrWrongType
	}
	return e, nil
}

func hexpire(unit option) handler {
	return func(c *call) error {
		e, err := writeHashKey(c)
		if err != nil {
			return err
		}
		deadline, err := fieldDeadline(c, 2, unit)
		if err != nil {
			return err
		}
		when, names, err := parseHexpire(c)
		if err != nil {
			return err
		}
		return retimeFields(c, e, names, deadline, when)
	}
}

func hpersist(c *call) error {
	e, err := writeHashKey(c)
	if err != nil {
		return err
	}
	names, err := trailingFields(c)
	if err != nil {
		return err
	}
	return retimeFields(c, e, names, keyspace.NoDeadline, expireCondition{})
}

func retimeFields(c *call, e *keyspace.Entry, names [][]byte, deadline int64, when expireCondition) error {
	h, err := e.HashToWrite(names, 1)
	if deadline != keyspace.NoDeadline {
		h.AllowDeadlines()
	}
	r := newRetiming(c, deadline)
	c.Reply.Array(len(names))
	for i, name := range names {
		var f datatypes.Field
		var result int64
		switch h.Find(&f, name); {
		case !f.Exists():
			result = fieldMissing
		case !when.permits(f.Deadline(), deadline):
			result = fieldRefused
		default:
			result = r.apply(&h, &f)
		}
		if c.Reply.Int(result); result > 0 {
			r.add(c, names, i)
		}
	}
	r.announce(c, e)
	return err
}

func httl(unit option) handler {
	return func(c *call) error {
		h, err := c.Read(1).Hash()
		if err != nil {
			return err
		}
		names, err := trailingFields(c)
		if err != nil {
			return err
		}
		c.Reply.Array(len(names))
		for _, name := range names {
			var f datatypes.Field
			h.Find(&f, name)
			c.Reply.Int(fieldTime(&f, unit, c.Now()))
		}
		return nil
	}
}

func fieldTime(f *datatypes.Field, unit option, now int64) int64 {
	n := f.Deadline()
	switch {
	case f.Exists() && n == keyspace.NoDeadline:
		return fieldUntimed
	case n <= now:
		return fieldMissing
	case unit&(optEX|optPX) != 0:
		n -= now
	}
	if unit&(optEX|optEXAT) != 0 {
		return (n + 999) / 1000
	}
	return n
}
