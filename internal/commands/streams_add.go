package commands

import (
	"math"

	"github.com/redpoll/redpoll/datatypes/stream"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
)

const (
	trimSyntax   = "<MAXLEN | MINID> [= | ~] threshold [LIMIT count:int]"
	policySyntax = "[KEEPREF | DELREF | ACKED]"
)

var streamAddCommands = []command{
	{Name: "xadd", Arity: -5, Flags: grows | fast, Keys: key(update), Run: xadd, Tips: engine.TipVaries, Since: "5.0.0",
		Syntax:  "key:key [NOMKSTREAM] " + policySyntax + " [IDMPAUTO pid | IDMP pid iid] [" + trimSyntax + "] <* | id> <field value> ...",
		Summary: "Appends an entry to a stream, and can trim it."},
	{Name: "xtrim", Arity: -4, Flags: writes, Keys: key(remove), Run: xtrim, Tips: engine.TipVaries,
		Since: "5.0.0", Syntax: "key:key <" + trimSyntax + " " + policySyntax + ">", Summary: "Removes the oldest entries of a stream."},
}

// nextID chooses the id of an entry that follows another.
func (o *addOptions) nextID(last stream.ID, now int64) (stream.ID, error) {
	id := o.id
	next, ok := last.Next()
	switch {
	case !ok:
		return id, engine.Error("ERR The stream has exhausted the last possible ID, unable to add more items")
	case !o.msGiven && uint64(now) > last.Ms:
		id = stream.ID{Ms: uint64(now)}
	case !o.msGiven || !o.seqGiven && id.Ms == last.Ms && last.Seq < math.MaxUint64:
		id = next
	case !last.Less(id):
		return id, engine.Error("ERR The ID specified in XADD is equal or smaller than the target stream top item")
	}
	return id, nil
}

// newStream creates a key.
func newStream(c *call, e *keyspace.Entry) *stream.Stream {
	s := e.NewStream()
	s.Retain(retentionOf(c, s))
	return s
}

func xadd(c *call) error {
	var o addOptions
	switch err := o.parse(c, true); {
	case err != nil:
		return err
	case len(o.pairs) == 0 || len(o.pairs)%2 != 0:
		return c.ArityError()
	case o.seqGiven && o.id.IsZero():
		return engine.Error("ERR The ID specified in XADD must be greater than 0-0")
	case !stream.Fits(o.pairs):
		return engine.Error("ERR Elements are too large to be stored")
	}
	e := c.Write(1)
	s, err := e.Stream()
	if s == nil && (err != nil || o.noCreate) {
		c.Reply.Null()
		return err
	} else if s == nil {
		s = newStream(c, e)
	}
	if o.producer != nil {
		return addOnce(c, e, s, &o)
	}
	_, err = addEntry(c, e, s, &o)
	return err
}

func addEntry(c *call, e *keyspace.Entry, s *stream.Stream, o *addOptions) (stream.ID, error) {
	id, err := o.nextID(s.LastID, c.Now())
	if err != nil {
		return id, err
	}
	settings := c.Engine.Config()
	s.Add(id, o.pairs, stream.Limits{Bytes: settings.StreamNodeBytes, Entries: settings.StreamNodeEntries})
	e.Changed(streamEvent("xadd"))
	var t trimmed
	if o.trims {
		if t = trimStream(c, s, o); t.removed > 0 {
			e.Notify(streamEvent("xtrim"))
		}
	}
	text := idText(c, id)
	if c.Reply.Bulk(text); c.Logging() {
		logAdd(c, o, t, text)
	}
	return id, nil
}

func logAdd(c *call, o *addOptions, t trimmed, id []byte) {
	var buffer [32][]byte
	args := append(buffer[:0], c.Args[1])
	if o.token != nil {
		args = append(args, logWord(c, "IDMP"), o.producer, o.token)
	} else if o.producer != nil {
		args = append(args, logWord(c, "IDMPAUTO"), o.producer)
	}
	if t.removed > 0 && t.beyond == nil {
		args = append(args, logWord(c, "MAXLEN"), c.Digits(int64(t.left)))
	}
	if c.LogAs("XADD", append(append(args, id), o.pairs...)...); t.beyond != nil {
		t.log(c)
	}
}
