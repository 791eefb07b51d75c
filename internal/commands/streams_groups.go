package commands

import (
	"github.com/redpoll/redpoll/datatypes/stream"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
)

const entriesReadSyntax = "[ENTRIESREAD entries-read:int]"

var streamGroupCommands = []command{
	{Name: "xgroup", Arity: -2, Since: "5.0.0", Summary: "Manages the consumer groups of a stream.", Subcommands: []command{
		{Name: "create", Arity: -5, Flags: grows, Keys: engine.Key(2, insert), Run: xgroupCreate,
			Since: "5.0.0", Syntax: "key:key group <id | $> [MKSTREAM] " + entriesReadSyntax, Summary: "Adds a group that will read the entries after an id."},
		{Name: "createconsumer", Arity: 5, Flags: grows, Keys: engine.Key(2, insert), Run: xgroupCreateConsumer,
			Since: "6.2.0", Syntax: "key:key group consumer", Summary: "Adds a consumer to a group."},
		{Name: "delconsumer", Arity: 5, Flags: writes, Keys: engine.Key(2, remove), Run: xgroupDelConsumer,
			Since: "5.0.0", Syntax: "key:key group consumer", Summary: "Removes a consumer, and forgets what was pending for it."},
		{Name: "destroy", Arity: 4, Flags: writes, Keys: engine.Key(2, remove), Run: xgroupDestroy,
			Since: "5.0.0", Syntax: "key:key group", Summary: "Removes a group."},
		{Name: "setid", Arity: -5, Flags: writes, Keys: engine.Key(2, update), Run: xgroupSetID,
			Since: "5.0.0", Syntax: "key:key group <id | $> " + entriesReadSyntax, Summary: "Has a group go on from after an id."},
	}},
}

const errGroupNeedsKey engine.Error = "ERR The XGROUP subcommand requires the key to exist. " +
	"Note that for CREATE you may want to use the MKSTREAM option to create an empty stream automatically."

func noKeyOrGroup(key, group []byte) engine.Error {
	return "NOGROUP No such key " + quoted(key) + " or consumer group " + quoted(group)
}

// A groupView is a group, with the stream and the key that it belongs to.
type groupView struct {
	entry  *keyspace.Entry
	stream *stream.Stream
	*stream.Group
}

// viewGroup leaves Group nil if there is no such key or group.
func viewGroup(e *keyspace.Entry, name []byte) (groupView, error) {
	s, err := e.Stream()
	return groupView{e, s, s.Group(name)}, err
}

// writeGroups looks a key up to change its groups, which Redis counts as reading it.
func writeGroups(c *call, i int) *keyspace.Entry {
	e := c.Write(i)
	e.CountRead()
	return e
}

// namedGroup is for commands that take a key and then a group, which must exist.
func namedGroup(c *call, e *keyspace.Entry) (groupView, error) {
	g, err := viewGroup(e, c.Args[2])
	if err == nil && g.Group == nil {
		err = noKeyOrGroup(c.Args[1], c.Args[2])
	}
	return g, err
}

// subcommandGroup is namedGroup for subcommands.
func subcommandGroup(c *call, e *keyspace.Entry, noKey engine.Error) (groupView, error) {
	g, err := viewGroup(e, c.Args[3])
	switch {
	case !e.Exists():
		err = noKey
	case err == nil && g.Group == nil:
		err = "NOGROUP No such consumer group " + quoted(c.Args[3]) + " for key name " + quoted(c.Args[2])
	}
	return g, err
}

// attend returns a consumer that is asking for entries, and creates it if need be.
func (g groupView) attend(c *call, name []byte) *stream.Consumer {
	consumer := g.Consumer(name)
	if consumer == nil {
		consumer = g.AddConsumer(string(name), stream.Times{Active: stream.Unknown})
		g.entry.Amended(streamEvent("xgroup-createconsumer"))
		c.LogAs("XGROUP", []byte("CREATECONSUMER"), g.entry.Name(), []byte(g.Name), name)
	}
	consumer.Seen = c.Now()
	return consumer
}

// advanced announces and logs that the group has read on.
func (g groupView) advanced(c *call) {
	if g.entry.Amended(unannounced); c.Logging() {
		c.LogAs("XGROUP", []byte("SETID"), g.entry.Name(), []byte(g.Name), idText(c, g.LastID), []byte("ENTRIESREAD"), c.Digits(g.Read))
	}
}

func parseGroupOptions(c *call, creates bool) (read int64, makeStream bool, err error) {
	read = stream.Unknown
	for i := 5; i < len(c.Args) && err == nil; i++ {
		switch {
		case creates && c.Is(i, "mkstream"):
			makeStream = true
		case c.Is(i, "entriesread") && i+1 < len(c.Args):
			i++
			if read, err = c.Int(i); read < stream.Unknown {
				err = engine.Error("ERR value for ENTRIESREAD must be positive or -1")
			}
		default:
			err = c.SubcommandError()
		}
	}
	return read, makeStream, err
}

// parseProgress reads where a group is to stand in a stream, which may be nil.
func parseProgress(c *call, s *stream.Stream, read int64, parse func([]byte, uint64) (stream.ID, error)) (p stream.Progress, err error) {
	var counters stream.Counters
	if s != nil {
		counters = s.Counters
	}
	if p.LastID, p.Read = counters.LastID, read; read != stream.Unknown && uint64(read) > counters.Added {
		p.Read = int64(counters.Added)
	}
	if string(c.Args[4]) != "$" {
		p.LastID, err = parse(c.Args[4], 0)
	}
	return p, err
}

func xgroupCreate(c *call) error {
	const mostArgs = 8
	read, makeStream, err := parseGroupOptions(c, true)
	if err != nil {
		return err
	}
	e := c.Write(2)
	s, err := e.Stream()
	switch {
	case err != nil:
		return err
	case s == nil && !makeStream:
		return errGroupNeedsKey
	case len(c.Args) > mostArgs:
		return c.SubcommandError()
	}
	progress, err := parseProgress(c, s, read, parseID)
	switch {
	case err != nil:
		return err
	case s.Group(c.Args[3]) != nil:
		return engine.Error("BUSYGROUP Consumer Group name already exists")
	case s == nil:
		s = newStream(c, e)
		e.Changed(unannounced)
	}
	s.AddGroup(string(c.Args[3]), progress)
	e.Amended(streamEvent("xgroup-create"))
	c.Reply.OK()
	return nil
}

func xgroupSetID(c *call) error {
	const mostArgs = 7
	read, _, err := parseGroupOptions(c, false)
	if err != nil {
		return err
	}
	g, err := subcommandGroup(c, c.Write(2), errGroupNeedsKey)
	if err != nil {
		return err
	} else if len(c.Args) > mostArgs {
		return c.SubcommandError()
	}
	progress, err := parseProgress(c, g.stream, read, parseIDOrEnd)
	if err != nil {
		return err
	}
	g.Progress = progress
	g.entry.Amended(streamEvent("xgroup-setid"))
	c.Reply.OK()
	return nil
}

func xgroupDestroy(c *call) error {
	g, err := viewGroup(c.Write(2), c.Args[3])
	if !g.entry.Exists() {
		return errGroupNeedsKey
	}
	if c.Reply.Flag(g.Group != nil); g.Group != nil {
		c.Engine.Keyspace.DestroyGroup(g.stream, g.Group)
		g.entry.Amended(streamEvent("xgroup-destroy"))
		c.Wake(c.Args[2])
	}
	return err
}

func xgroupCreateConsumer(c *call) error {
	g, err := subcommandGroup(c, c.Write(2), errGroupNeedsKey)
	if err != nil {
		return err
	}
	isNew := g.Consumer(c.Args[4]) == nil
	if c.Reply.Flag(isNew); isNew {
		g.attend(c, c.Args[4])
	}
	return nil
}

func xgroupDelConsumer(c *call) error {
	g, err := subcommandGroup(c, c.Write(2), errGroupNeedsKey)
	if err != nil {
		return err
	}
	before := g.PendingCount()
	if consumer := g.Consumer(c.Args[4]); consumer != nil {
		g.RemoveConsumer(consumer)
		g.entry.Amended(streamEvent("xgroup-delconsumer"))
	}
	return replyCount(c, before-g.PendingCount(), nil)
}
