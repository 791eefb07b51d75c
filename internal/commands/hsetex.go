package commands

import (
	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
)

var hsetexCommands = []command{
	{Name: "hsetex", Arity: -6, Flags: grows | fast, Keys: key(update), Member: 6, Run: hsetex,
		Since: "8.0.0", Syntax: "key:key [FNX | FXX] [" + deadlineSyntax + " | KEEPTTL] <FIELDS numfields:int <field value> ...>",
		Summary: "Writes fields of a hash with a deadline, always or if none or all of them exist."},
	{Name: "hgetex", Arity: -5, Flags: writes | fast, Keys: key(modify), Member: 6, Run: hgetex,
		Since: "8.0.0", Syntax: "key:key [" + deadlineSyntax + " | PERSIST]" + fieldsSyntax,
		Summary: "Reads fields, and sets or removes their deadlines."},
}

// fieldOptions are the arguments of HSETEX or HGETEX.
type fieldOptions struct {
	given    option // FNX and FXX count as NX and XX
	deadline int64
	fields   [][]byte // each with its value, for HSETEX
}

// parse takes the option that stands in for a deadline, which tells the two commands apart.
func (o *fieldOptions) parse(c *call, alternative option) (err error) {
	sets, groupSize := alternative == optKeepTTL, 1
	if sets {
		groupSize = 2
	}
	for i := 2; i < len(c.Args) && err == nil; i++ {
		switch last := i+1 == len(c.Args); {
		case c.Is(i, "fields") && o.fields != nil:
			err = errFieldsTwice
		case c.Is(i, "fields") && last:
			err = c.ArityError()
		case c.Is(i, "fields"):
			o.fields, err = countedFields(c, i+1, groupSize, "ERR invalid number of fields")
			i += 1 + len(o.fields)
		case sets && c.Is(i, "fnx"):
			err = o.setCondition(optNX)
		case sets && c.Is(i, "fxx"):
			err = o.setCondition(optXX)
		default:
			i, err = o.parseLifetime(c, i, alternative)
		}
	}
	if err == nil && o.fields == nil {
		err = engine.Error("ERR missing FIELDS argument")
	}
	return err
}

func (o *fieldOptions) setCondition(condition option) error {
	if o.given&optPresence != 0 {
		return engine.Error("ERR Only one of FXX or FNX arguments can be specified")
	}
	o.given |= condition
	return nil
}

// parseLifetime returns the position of the option's last argument.
func (o *fieldOptions) parseLifetime(c *call, i int, alternative option) (end int, err error) {
	opt := optionNamed(c.Args[i]) & (optDeadline | alternative)
	switch {
	case opt == 0:
		return i, unknownArgument(c, i)
	case o.given&optLifetime != 0 && alternative == optKeepTTL:
		return i, engine.Error("ERR Only one of EX, PX, EXAT, PXAT or KEEPTTL arguments can be specified")
	case o.given&optLifetime != 0:
		return i, engine.Error("ERR Only one of EX, PX, EXAT, PXAT or PERSIST arguments can be specified")
	}
	if o.given |= opt; opt == alternative {
		return i, nil
	} else if i+1 == len(c.Args) {
		return i, engine.Error("ERR missing expire time")
	}
	o.deadline, err = fieldDeadline(c, i+1, opt)
	return i + 1, err
}

func (o *fieldOptions) allow(h *datatypes.Hash) bool {
	for i := 0; i < len(o.fields) && o.given&optPresence != 0; i += 2 {
		if _, found := h.Get(o.fields[i]); found != (o.given&optXX != 0) {
			return false
		}
	}
	return true
}

func hsetex(c *call) error {
	var o fieldOptions
	if err := o.parse(c, optKeepTTL); err != nil {
		return err
	}
	e := c.Write(1)
	h, err := e.HashToWrite(o.fields, 2)
	if err != nil || !o.allow(&h) {
		return replyCount(c, 0, err)
	}
	r, kept := newRetiming(c, o.deadline), false
	for i := 0; i < len(o.fields); i += 2 {
		var f datatypes.Field
		if h.Find(&f, o.fields[i]); o.given&optKeepTTL != 0 {
			kept = kept || f.Deadline() != keyspace.NoDeadline
			h.Put(&f, o.fields[i+1])
		} else {
			h.PutUntil(&f, o.fields[i+1], o.deadline)
		}
		if r.count++; r.deletes || fieldEvents(c) {
			r.fields = append(r.fields, o.fields[i])
		}
	}
	switch e.ChangedFields(eventHashSet, r.fields); {
	case r.deletes:
		for _, name := range r.fields {
			h.Delete(name)
		}
		r.announce(c, e)
	case o.deadline != keyspace.NoDeadline:
		if e.NotifyFields(eventHashExpire, r.fields); c.Logging() {
			logCounted(c, "HSETEX", o.fields, 2, wordPXAT, c.Digits(o.deadline))
		}
	default:
		logValues(c, o.fields, kept)
	}
	return replyCount(c, 1, nil)
}

func hgetex(c *call) error {
	e, err := writeKind(c, keyspace.Hash)
	if err != nil {
		return err
	}
	var o fieldOptions
	if err := o.parse(c, optPersist); err != nil {
		return err
	}
	h, err := e.HashToWrite(o.fields, 1)
	if o.given != 0 {
		h.AllowDeadlines()
	}
	r := newRetiming(c, o.deadline)
	c.Reply.Array(len(o.fields))
	for i, name := range o.fields {
		var f datatypes.Field
		if h.Find(&f, name); !f.Exists() {
			c.Reply.Null()
		} else if c.Reply.Bulk(h.Value(&f)); o.given != 0 && r.apply(&h, &f) > 0 {
			r.add(c, o.fields, i)
		}
	}
	r.announce(c, e)
	return err
}
