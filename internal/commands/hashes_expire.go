package commands

import (
	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
)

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

func parseHexpire(c *call) (when expireCondition, names [][]byte, err error) {
	for i := 3; i < len(c.Args) && err == nil; i++ {
		switch {
		case !c.Is(i, "fields"):
			if !when.add(c.Args[i]) {
				err = unknownArgument(c, i)
			}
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

func hexpire(unit option) handler {
	return func(c *call) error {
		e, err := writeKind(c, keyspace.Hash)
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
	e, names, err := writeTrailingFields(c)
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
