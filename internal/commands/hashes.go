package commands

import (
	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/numeric"
)

var hashCommands = []command{
	{Name: "hset", Arity: -4, Flags: grows | fast, Keys: key(update), Member: 2, Run: hset,
		Since: "2.0.0", Syntax: "key:key <field value> ...", Summary: "Writes fields of a hash, and counts the new ones."},
	{Name: "hmset", Arity: -4, Flags: grows | fast, Keys: key(update), Member: 2, Run: hmset, ReplacedBy: "HSET",
		Since: "2.0.0", Syntax: "key:key <field value> ...", Summary: "Writes fields of a hash."},
	{Name: "hsetnx", Arity: 4, Flags: grows | fast, Keys: key(insert), Member: 2, Run: hsetnx,
		Since: "2.0.0", Syntax: "key:key field value", Summary: "Writes a field unless it exists."},
	{Name: "hget", Arity: 3, Flags: reads | fast, Keys: key(access), Member: 2, Run: hget,
		Since: "2.0.0", Syntax: "key:key field", Summary: "Reads a field."},
	{Name: "hmget", Arity: -3, Flags: reads | fast, Keys: key(access), Member: 2, Run: hmget,
		Since: "2.0.0", Syntax: "key:key field ...", Summary: "Reads several fields."},
	{Name: "hexists", Arity: 3, Flags: reads | fast, Keys: key(inspect), Member: 2, Run: hexists,
		Since: "2.0.0", Syntax: "key:key field", Summary: "Tells whether a hash has a field."},
	{Name: "hstrlen", Arity: 3, Flags: reads | fast, Keys: key(inspect), Member: 2, Run: hstrlen,
		Since: "3.2.0", Syntax: "key:key field", Summary: "Counts the bytes of a field's value."},
	{Name: "hlen", Arity: 2, Flags: reads | fast, Keys: key(inspect), Run: hlen,
		Since: "2.0.0", Syntax: "key:key", Summary: "Counts the fields of a hash."},
	{Name: "hdel", Arity: -3, Flags: writes | fast, Keys: key(remove), Member: 2, Run: hdel,
		Since: "2.0.0", Syntax: "key:key field ...", Summary: "Removes fields."},
	{Name: "hgetdel", Arity: -5, Flags: writes | fast, Keys: key(take), Member: 4, Run: hgetdel,
		Since: "8.0.0", Syntax: "key:key" + fieldsSyntax, Summary: "Reads fields and removes them."},
	{Name: "hgetall", Arity: 2, Flags: reads | brief, Keys: key(access), Run: listHash(true, true), Tips: engine.TipUnordered,
		Since: "2.0.0", Syntax: "key:key", Summary: "Reads a whole hash."},
	{Name: "hkeys", Arity: 2, Flags: reads | brief, Keys: key(access), Run: listHash(true, false), Tips: engine.TipUnordered,
		Since: "2.0.0", Syntax: "key:key", Summary: "Lists the fields of a hash."},
	{Name: "hvals", Arity: 2, Flags: reads | brief, Keys: key(access), Run: listHash(false, true), Tips: engine.TipUnordered,
		Since: "2.0.0", Syntax: "key:key", Summary: "Lists the values of a hash."},
	{Name: "hincrby", Arity: 4, Flags: grows | fast, Keys: key(modify), Member: 2, Run: hincrby,
		Since: "2.0.0", Syntax: "key:key field increment:int", Summary: "Adds to an integer in a field."},
	{Name: "hincrbyfloat", Arity: 4, Flags: grows | fast, Keys: key(modify), Member: 2, Run: hincrbyfloat,
		Since: "2.6.0", Syntax: "key:key field increment:double", Summary: "Adds to a number in a field, which may have a fraction."},
	{Name: "hrandfield", Arity: -2, Flags: reads | brief, Keys: key(access), Run: hrandfield, Tips: engine.TipVaries,
		Since: "6.2.0", Syntax: "key:key [count:int [WITHVALUES]]", Summary: "Picks fields at random."},
	{Name: "hscan", Arity: -3, Flags: reads, Keys: key(access), Run: hscan, Tips: engine.TipVaries,
		Since: "2.8.0", Syntax: "key:key " + scanSyntax + " [NOVALUES]", Summary: "Walks a hash a few fields at a time."},
}

var (
	eventHashSet    = event(config.EventsHash, "hset")
	eventHashDelete = event(config.EventsHash, "hdel")
)

// fieldEvents reports whether notifications name fields, which must then be listed.
func fieldEvents(c *call) bool { return c.Engine.Keyspace.Events&config.EventsOfFields != 0 }

func setFields(c *call) (added int, err error) {
	if len(c.Args)%2 == 1 {
		return 0, c.ArityError()
	}
	e := c.Write(1)
	h, err := e.HashToWrite(c.Args[2:], 2)
	if err != nil {
		return 0, err
	}
	var fields [][]byte
	for i := 2; i < len(c.Args); i += 2 {
		if h.Set(c.Args[i], c.Args[i+1]) {
			added++
		}
		if fieldEvents(c) {
			fields = append(fields, c.Args[i])
		}
	}
	e.ChangedFields(eventHashSet, fields)
	return added, nil
}

func hset(c *call) error {
	added, err := setFields(c)
	return replyCount(c, added, err)
}

func hmset(c *call) error {
	_, err := setFields(c)
	c.Reply.OK()
	return err
}

func hsetnx(c *call) error {
	e := c.Write(1)
	h, err := e.HashToWrite(c.Args[2:3], 1)
	if err != nil {
		return err
	}
	var f datatypes.Field
	h.Find(&f, c.Args[2])
	if c.Reply.Flag(!f.Exists()); !f.Exists() {
		h.Put(&f, c.Args[3])
		e.ChangedFields(eventHashSet, c.Args[2:3])
	}
	return nil
}

func readField(c *call) (value []byte, found bool, err error) {
	h, err := c.Read(1).Hash()
	if err != nil {
		return nil, false, err
	}
	value, found = h.Get(c.Args[2])
	return value, found, nil
}

func hget(c *call) error {
	value, found, err := readField(c)
	c.Reply.BulkOrNull(value, found)
	return err
}

func hexists(c *call) error {
	_, found, err := readField(c)
	c.Reply.Flag(found)
	return err
}

func hstrlen(c *call) error {
	value, _, err := readField(c)
	return replyCount(c, len(value), err)
}

func hmget(c *call) error {
	h, err := c.Read(1).Hash()
	if err != nil {
		return err
	}
	c.Reply.Array(len(c.Args) - 2)
	for _, name := range c.Args[2:] {
		c.Reply.BulkOrNull(h.Get(name))
	}
	return nil
}

func hlen(c *call) error {
	h, err := c.Read(1).Hash()
	if h.Small() {
		return replyCount(c, h.Visible(h.Len()), err)
	}
	// Like DBSIZE, this counts what has expired but is not swept yet.
	return replyCount(c, h.Len(), err)
}

// deleteFields removes fields, having passed each name to before.
func deleteFields(c *call, e *keyspace.Entry, h *datatypes.Hash, names [][]byte, before func(name []byte)) (deleted int) {
	var fields [][]byte
	for _, name := range names {
		if before(name); !h.Delete(name) {
			continue
		}
		if deleted++; fieldEvents(c) {
			fields = append(fields, name)
		}
	}
	if deleted > 0 {
		e.ChangedFields(eventHashDelete, fields)
	}
	return deleted
}

func hdel(c *call) error {
	e := c.Write(1)
	h, err := e.HashToWrite(c.Args[2:], 1)
	if err != nil {
		return err
	}
	return replyCount(c, deleteFields(c, e, &h, c.Args[2:], func([]byte) {}), nil)
}

func hgetdel(c *call) error {
	e, names, err := writeTrailingFields(c)
	if err != nil {
		return err
	}
	h, err := e.HashToWrite(names, 1)
	c.Reply.Array(len(names))
	if deleteFields(c, e, &h, names, func(name []byte) { c.Reply.BulkOrNull(h.Get(name)) }) > 0 {
		logOnKey(c, "HDEL", names)
	}
	return err
}

func listHash(names, values bool) handler {
	return func(c *call) error {
		h, err := c.Read(1).Hash()
		if err != nil {
			return err
		}
		if count := h.Visible(h.Len()); names && values {
			c.Reply.Map(count)
		} else {
			c.Reply.Array(count)
		}
		for name, value := range h.All {
			if names {
				c.Reply.Bulk(name)
			}
			if values {
				c.Reply.Bulk(value)
			}
		}
		return nil
	}
}

func hincrby(c *call) error {
	amount, err := c.Int(3)
	if err != nil {
		return err
	}
	e := c.Write(1)
	h, err := e.HashToWrite(c.Args[2:3], 1)
	if err != nil {
		return err
	}
	var f datatypes.Field
	n, ok := int64(0), true
	if h.Find(&f, c.Args[2]); f.Exists() {
		n, ok = numeric.ParseInt(h.Value(&f))
	}
	if !ok {
		return engine.Error("ERR hash value is not an integer")
	}
	if n, err = addInts(n, amount); err != nil {
		return err
	}
	h.Put(&f, c.Digits(n))
	e.ChangedFields(event(config.EventsHash, "hincrby"), c.Args[2:3])
	c.Reply.Int(n)
	return nil
}

func hincrbyfloat(c *call) error {
	amount, err := parseExtended(c.Args[3], errNotFloat)
	if err != nil {
		return err
	}
	if !amount.IsFinite() {
		return engine.Error("ERR value is NaN or Infinity")
	}
	e := c.Write(1)
	h, err := e.HashToWrite(c.Args[2:3], 1)
	if err != nil {
		return err
	}
	var f datatypes.Field
	var x numeric.Extended
	if h.Find(&f, c.Args[2]); f.Exists() {
		if x, err = parseExtended(h.Value(&f), "ERR hash value is not a float"); err != nil {
			return err
		}
	}
	var buffer [64]byte
	sum, err := addFloats(x, amount, buffer[:0])
	if err != nil {
		return err
	}
	h.Put(&f, sum)
	e.ChangedFields(event(config.EventsHash, "hincrbyfloat"), c.Args[2:3])
	logValues(c, [][]byte{c.Args[2], sum}, f.Deadline() != keyspace.NoDeadline)
	c.Reply.Bulk(sum)
	return nil
}

func hrandfield(c *call) error {
	s, err := parseSample(c, "withvalues")
	if err != nil {
		return err
	}
	h, err := c.Read(1).Hash()
	if err != nil {
		return err
	}
	return s.reply(c, h.Visible(s.count), func(count int) {
		h.Sample(count, s.distinct, func(name, value []byte) bool {
			if s.paired {
				c.Reply.Pair()
			}
			if c.Reply.Bulk(name); s.paired {
				c.Reply.Bulk(value)
			}
			return s.fits(c)
		})
	})
}
