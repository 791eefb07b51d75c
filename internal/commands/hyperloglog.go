package commands

import (
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/hyperloglog"
	"github.com/redpoll/redpoll/internal/keyspace"
)

var hyperLogLogCommands = []command{
	{Name: "pfadd", Arity: -2, Flags: grows | fast, Keys: key(insert), Run: pfadd,
		Since: "2.8.9", Syntax: "key:key [element ...]", Summary: "Shows elements to a HyperLogLog."},
	{Name: "pfcount", Arity: -2, Flags: reads | brief | engine.Replicated, Keys: keysFrom(1, engine.RW|engine.Access), Run: pfcount,
		Since: "2.8.9", Syntax: "key:key ...", Summary: "Estimates how many distinct elements some HyperLogLogs have seen between them."},
	{Name: "pfmerge", Arity: -2, Flags: grows, Keys: append(key(insert|engine.Access), keysFrom(2, access)...), Run: pfmerge,
		Since: "2.8.9", Syntax: "destkey:key [sourcekey:key ...]", Summary: "Adds to a HyperLogLog all that others have seen."},
	{Name: "pfdebug", Arity: 3, Flags: grows | engine.Admin, Keys: engine.Key(2, engine.RW|engine.Access), Run: pfdebug,
		Since: "2.8.9", Syntax: "subcommand key:key", Summary: "Shows or converts the inner form of a HyperLogLog."},
	{Name: "pfselftest", Arity: 1, Flags: engine.Admin, Run: pfselftest,
		Since: "2.8.9", Summary: "Checks the HyperLogLog code on random data."},
}

const (
	errNotHyperLogLog     engine.Error = "WRONGTYPE Key is not a valid HyperLogLog string value."
	errCorruptHyperLogLog engine.Error = "INVALIDOBJ Corrupted HLL object detected"
)

var eventPfadd = event(config.EventsString, "pfadd")

// hyperLogLogOf returns a key's HyperLogLog, or nil if there is no key.
func hyperLogLogOf(e *keyspace.Entry) ([]byte, error) {
	value, err := e.Text()
	if err == nil && e.Exists() && !hyperloglog.Valid(value) {
		err = errNotHyperLogLog
	}
	return value, err
}

// openHyperLogLog returns the first key for writing, which it creates if need be.
func openHyperLogLog(c *call) (e *keyspace.Entry, created bool, err error) {
	e = c.Write(1)
	if _, err := hyperLogLogOf(e); err != nil || e.Exists() {
		return e, false, err
	}
	hyperloglog.Create(e)
	return e, true, nil
}

func maxSparseBytes(c *call) int { return int(c.Engine.Config().HLLSparseMaxBytes) }

func pfadd(c *call) error {
	e, changed, err := openHyperLogLog(c)
	for i := 2; i < len(c.Args) && err == nil; i++ {
		outcome := hyperloglog.Add(e, c.Args[i], maxSparseBytes(c))
		changed = changed || outcome == hyperloglog.Changed
		if outcome != hyperloglog.Corrupt {
			continue
		}
		if err = errCorruptHyperLogLog; changed {
			c.LogAs("PFADD", c.Args[1:i]...) // What was added before the damage was met stays.
		}
	}
	if c.Reply.Flag(changed); changed {
		e.Changed(eventPfadd)
	}
	return err
}

// mergeKeys merges all the keys of a request, and reports whether any is dense.
func mergeKeys(c *call, union *hyperloglog.Registers) (dense bool, err error) {
	first := true
	for i := 1; i < len(c.Args); i++ {
		e := c.Read(i)
		value, err := hyperLogLogOf(e)
		switch {
		case err != nil:
			return false, err
		case value == nil:
		case first && union.Load(value), !first && union.Merge(value):
			first, dense = false, dense || hyperloglog.Dense(value)
		default:
			return false, errCorruptHyperLogLog
		}
		e.Done()
	}
	return dense, nil
}

func pfcount(c *call) error {
	if len(c.Args) > 2 {
		return countUnion(c)
	}
	e := c.Read(1)
	value, err := hyperLogLogOf(e)
	if err != nil || value == nil {
		return replyCount(c, 0, err)
	}
	count, ok := hyperloglog.Cached(value)
	if !ok {
		if count, ok = hyperloglog.Count(value); !ok {
			return errCorruptHyperLogLog
		}
		if c.MayCache() {
			e.Done()
			e = c.Write(1) // A snapshot may yet want the old bytes.
			hyperloglog.Cache(e, count)
			e.Changed(unannounced)
		}
	}
	c.Reply.Int(count)
	return nil
}

func countUnion(c *call) error {
	var union hyperloglog.Registers
	_, err := mergeKeys(c, &union)
	c.Reply.Int(union.Count())
	return err
}

func pfmerge(c *call) error {
	var union hyperloglog.Registers
	dense, err := mergeKeys(c, &union)
	if err != nil {
		return err
	}
	e, _, err := openHyperLogLog(c)
	if err != nil {
		return err
	}
	union.Store(e, dense, maxSparseBytes(c))
	e.Changed(eventPfadd)
	c.Reply.OK()
	return nil
}
