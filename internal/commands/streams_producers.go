package commands

import (
	"cmp"
	"strconv"

	"github.com/redpoll/redpoll/datatypes/stream"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
)

var streamProducerCommands = []command{
	{Name: "xcfgset", Arity: -2, Flags: writes | fast, Keys: key(update), Run: xcfgset, Since: "8.6.0",
		Syntax:  "key:key [IDMP-DURATION idmp-duration:int] [IDMP-MAXSIZE idmp-maxsize:int]",
		Summary: "Sets how long a stream remembers its producers' message ids, and how many."},
	{Name: "xidmprecord", Arity: 5, Flags: grows | fast, Keys: key(update), Run: xidmprecord,
		Since: "8.6.2", Syntax: "key:key pid iid stream-id", Summary: "Gives an entry a producer's message id, as logs do."},
}

// retentionOf falls back on the settings, for a stream that is new or came from an old file.
func retentionOf(c *call, s *stream.Stream) stream.Retention {
	if r := s.Retention(); r != (stream.Retention{}) {
		return r
	}
	settings := c.Engine.Config()
	return stream.Retention{Seconds: int32(settings.StreamIdmpSeconds), Tokens: int32(settings.StreamIdmpMaxSize)}
}

// recall returns the entry that a producer's token names, if that is remembered.
func recall(c *call, s *stream.Stream, producer, token []byte) (stream.ID, bool) {
	if r := retentionOf(c, s); r != s.Retention() {
		s.Retain(r)
	}
	s.ForgetTokens(producer, c.Now())
	return s.Recall(producer, token)
}

// addOnce is XADD for a producer.
func addOnce(c *call, e *keyspace.Entry, s *stream.Stream, o *addOptions) error {
	token := o.token
	if token == nil {
		derived := s.ContentToken(o.pairs)
		token = derived[:]
	}
	id, repeated := recall(c, s, o.producer, token)
	if c.Replaying() {
		// Tokens age by each server's own clock, so the master's choice stands.
		id, repeated = o.id, !s.LastID.Less(o.id)
	}
	if !repeated {
		id, err := addEntry(c, e, s, o)
		if err == nil {
			s.Record(o.producer, token, id)
		}
		return err
	}
	s.CountRepeat()
	e.Amended(unannounced)
	replyID(c, id)
	// With the old id it can count as a repeat, and can never add an entry.
	if c.Logging() && !id.IsZero() {
		logAdd(c, o, trimmed{}, idText(c, id))
	}
	return nil
}

func xidmprecord(c *call) error {
	id, err := parseID(c.Args[4], 0)
	switch {
	case err != nil:
		return err
	case len(c.Args[2]) == 0:
		return engine.Error("ERR producer ID must be non-empty")
	case len(c.Args[3]) == 0:
		return engine.Error("ERR idempotent ID must be non-empty")
	}
	e := c.Write(1)
	s, err := existingStream(e)
	if err != nil {
		return err
	}
	switch known, found := recall(c, s, c.Args[2], c.Args[3]); {
	case !s.Has(id):
		return engine.Error("ERR No such message in stream")
	case found && known == id:
	case found && !c.Replaying():
		return engine.Error("ERR IID already exists for this producer with a different stream ID")
	default:
		s.Record(c.Args[2], c.Args[3], id)
		e.Amended(unannounced)
	}
	c.Reply.OK()
	return nil
}

// parseRetained reads the value of the option at a position, unless it has one already.
func parseRetained(c *call, i int, value *int32, option engine.Error, most int, unit engine.Error) error {
	if *value != 0 {
		return "ERR " + option + " specified multiple times"
	}
	n, err := c.Int(i + 1)
	if err == nil && (n < 1 || n > int64(most)) {
		return "ERR " + option + " must be between 1 and " + engine.Error(strconv.Itoa(most)) + " " + unit
	}
	*value = int32(n)
	return err
}

func xcfgset(c *call) error {
	e := c.Write(1)
	s, err := existingStream(e)
	var next stream.Retention
	for i := 2; i < len(c.Args) && err == nil; i += 2 {
		switch hasValue := i+1 < len(c.Args); {
		case c.Is(i, "idmp-duration") && hasValue:
			err = parseRetained(c, i, &next.Seconds, "IDMP-DURATION", stream.MaxRetainedSeconds, "seconds")
		case c.Is(i, "idmp-maxsize") && hasValue:
			err = parseRetained(c, i, &next.Tokens, "IDMP-MAXSIZE", stream.MaxRetainedTokens, "entries")
		default:
			err = errSyntax
		}
	}
	if err != nil {
		return err
	} else if len(c.Args) == 2 {
		return engine.Error("ERR At least one parameter must be specified")
	}
	old := retentionOf(c, s)
	if next.Seconds, next.Tokens = cmp.Or(next.Seconds, old.Seconds), cmp.Or(next.Tokens, old.Tokens); next != old {
		s.Retain(next)
		e.Amended(unannounced)
	}
	c.Reply.OK()
	return nil
}
