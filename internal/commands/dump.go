package commands

import (
	"errors"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/rdb"
)

const restoreSyntax = "key:key ttl:int serialized-value [REPLACE] [ABSTTL] [IDLETIME seconds:int] [FREQ frequency:int]"

var dumpCommands = []command{
	{Name: "dump", Arity: 2, Flags: reads, Keys: key(access), Run: dump, Categories: onKeys, Tips: engine.TipVaries,
		Since: "2.6.0", Syntax: "key:key", Summary: "Encodes a value for RESTORE, here or on Redis or Valkey."},
	{Name: "restore", Arity: -4, Flags: grows, Keys: key(overwrite), Run: restore, Categories: onKeysDangerous,
		Since: "2.6.0", Syntax: restoreSyntax, Summary: "Creates a key from what DUMP gave."},
}

var restoreAskingCommands = []command{
	{Name: "restore-asking", Arity: -4, Flags: grows, Keys: key(overwrite), Run: restore, Categories: onKeysDangerous,
		Since: "3.0.0", Syntax: restoreSyntax, Summary: "Is RESTORE, as the MIGRATE of a cluster node sends it."},
}

func dump(c *call) error {
	if e := c.Read(1); e.Exists() {
		c.Reply.Bulk(rdb.Dump(e))
	} else {
		c.Reply.Null()
	}
	return nil
}

type restoreOptions struct {
	replace, absolute      bool
	idleSeconds, frequency int64
	hasFrequency           bool
}

func parseRestoreOptions(c *call) (o restoreOptions, err error) {
	var hasIdle bool
	for i := 4; i < len(c.Args) && err == nil; i++ {
		switch hasValue := i+1 < len(c.Args); {
		case c.Is(i, "replace"):
			o.replace = true
		case c.Is(i, "absttl"):
			o.absolute = true
		case c.Is(i, "idletime") && hasValue && !o.hasFrequency:
			i, hasIdle = i+1, true
			if o.idleSeconds, err = c.Int(i); o.idleSeconds < 0 {
				err = engine.Error("ERR Invalid IDLETIME value, must be >= 0")
			}
		case c.Is(i, "freq") && hasValue && !hasIdle:
			i, o.hasFrequency = i+1, true
			if o.frequency, err = c.Int(i); o.frequency < 0 || o.frequency > 255 {
				err = engine.Error("ERR Invalid FREQ value, must be >= 0 and <= 255")
			}
		default:
			err = errSyntax
		}
	}
	return o, err
}

func restore(c *call) error {
	o, err := parseRestoreOptions(c)
	if err != nil {
		return err
	}
	e := c.Write(1)
	if e.Exists() && !o.replace {
		return engine.Error("BUSYKEY Target key name already exists.")
	}
	deadline, err := c.Int(2)
	if err != nil {
		return err
	}
	if deadline < 0 {
		return engine.Error("ERR Invalid TTL value, must be >= 0")
	}
	draft := c.DB.Draft()
	if err := rdb.Restore(c.Args[3], draft); err != nil {
		return payloadError(err)
	}
	c.Reply.OK()
	if deadline != keyspace.NoDeadline {
		if !o.absolute {
			deadline += c.Now() // an overflow lands in the past, as in Redis
		}
		if hasPassed(c, deadline) {
			draft.Delete()
			deleteAndLog(c, e)
			return nil
		}
		draft.SetDeadline(deadline)
	}
	old := e.Kind()
	e.Delete()
	e.Take(draft)
	if e.SetIdleSeconds(o.idleSeconds); o.hasFrequency {
		e.SetUseCount(int(o.frequency))
	}
	e.Changed(genericEvent("restore"))
	e.NotifyReplaced(old)
	if c.Logging() {
		// The client's payload may be of a version that whoever reads the log refuses.
		c.LogAs("RESTORE", c.Args[1], c.Digits(deadline), rdb.DumpUntimed(e), []byte("REPLACE"), []byte("ABSTTL"))
		if e.Timed() {
			logFieldDeadlines(c, e)
		}
	}
	return nil
}

func payloadError(err error) error {
	switch e, inValue := errors.AsType[*rdb.Error](err); {
	case !inValue:
		return engine.Error("ERR DUMP payload version or checksum are wrong")
	case e.Unsupported:
		return engine.Error("ERR Bad data format: " + e.Cause)
	}
	return engine.Error("ERR Bad data format")
}
