package commands

import (
	"math"

	"github.com/redpoll/redpoll/datatypes/stream"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/numeric"
)

const (
	readSyntax    = "[COUNT count:int] [BLOCK milliseconds:int] "
	streamsSyntax = "<STREAMS key:key ... id ...>"
)

var streamReadCommands = []command{
	{Name: "xread", Arity: -4, Flags: reads | blocks | brief, Keys: streamKeys(1), FindKeys: findStreamKeys, Run: xread(false),
		Since: "5.0.0", Syntax: readSyntax + streamsSyntax, Summary: "Gives the entries after an id in each of some streams, and can wait for one."},
	{Name: "xreadgroup", Arity: -7, Flags: writes | blocks | brief, Keys: streamKeys(4), FindKeys: findStreamKeys, Run: xread(true), Since: "5.0.0",
		Syntax:  "<GROUP group consumer> " + readSyntax + "[CLAIM min-idle-time:int] [NOACK] " + streamsSyntax,
		Summary: "Gives a consumer entries that its group has not read, or those pending for it."},
}

func streamKeys(searchFrom int) []engine.KeySpec {
	keys := engine.KeysAfter("STREAMS", searchFrom, access)
	keys[0].Limit = 2
	return keys
}

func findStreamKeys(args [][]byte) (keys []engine.KeyUse) {
	for i := 1; i < len(args); i++ {
		switch word := args[i]; {
		case engine.Is(word, "group"):
			i += 2
		case engine.Is(word, "block") || engine.Is(word, "count") || engine.Is(word, "claim"):
			i++
		case engine.Is(word, "streams"):
			for n := range (len(args) - i - 1) / 2 {
				keys = append(keys, engine.KeyUse{Index: i + 1 + n, Flags: access})
			}
			return keys
		case !engine.Is(word, "noack"):
			return nil
		}
	}
	return nil
}

// A streamRead is a run of XREAD or XREADGROUP.
type streamRead struct {
	grouped, waits, noAck, claims bool
	count                         int
	deadline, minIdle             int64
	groupAt, firstKey, keys       int
	// nextClaim is when a pending entry will have been idle for long enough, or 0.
	nextClaim int64
}

func onlyForGroups(option engine.Error) error {
	return "ERR The " + option + " option is only supported by XREADGROUP. You called XREAD instead."
}

func (r *streamRead) parse(c *call) (err error) {
	for i := 1; i < len(c.Args) && err == nil && r.firstKey == 0; i++ {
		switch rest := len(c.Args) - 1 - i; {
		case rest > 0 && c.Is(i, "streams"):
			r.firstKey, r.keys = i+1, rest/2
		case rest > 0 && c.Is(i, "count"):
			var count int64
			count, err = c.Int(i + 1)
			r.count, i = int(count), i+1
		case rest > 0 && c.Is(i, "block"):
			r.deadline, err = c.Deadline(i + 1)
			r.waits, i = true, i+1
		default:
			i, err = r.parseGroupOption(c, i)
		}
	}
	if r.count <= 0 {
		r.count = math.MaxInt
	}
	switch unbalanced := r.firstKey+2*r.keys != len(c.Args); {
	case err != nil:
		return err
	case r.firstKey == 0:
		return errSyntax
	case unbalanced && r.grouped:
		return engine.Error("ERR Unbalanced 'xreadgroup' list of streams: for each stream key an ID or '>' must be specified.")
	case unbalanced:
		return engine.Error("ERR Unbalanced 'xread' list of streams: for each stream key an ID, '+', or '$' must be specified.")
	case r.grouped && r.groupAt == 0:
		return engine.Error("ERR Missing GROUP option for XREADGROUP")
	}
	return nil
}

// parseGroupOption returns the position of the last argument that it read.
func (r *streamRead) parseGroupOption(c *call, i int) (_ int, err error) {
	var option engine.Error
	switch rest := len(c.Args) - 1 - i; {
	case rest > 1 && c.Is(i, "group"):
		option, r.groupAt, i = "GROUP", i+1, i+2
	case c.Is(i, "noack"):
		option, r.noAck = "NOACK", true
	case rest > 0 && c.Is(i, "claim"):
		option, r.claims, i = "CLAIM", true, i+1
		var ok bool
		if r.minIdle, ok = numeric.ParseInt(c.Args[i]); !ok {
			err = engine.Error("ERR min-idle-time is not an integer or out of range")
		} else if r.minIdle < 0 {
			err = engine.Error("ERR min-idle-time must be a positive integer")
		}
	default:
		return i, errSyntax
	}
	if !r.grouped {
		return i, onlyForGroups(option)
	}
	return i, err
}

func (r *streamRead) view(c *call, keyAt int) (groupView, error) {
	if r.grouped {
		return viewGroup(writeGroups(c, keyAt), c.Args[r.groupAt])
	}
	e := c.Read(keyAt)
	s, err := e.Stream()
	return groupView{entry: e, stream: s}, err
}

// start returns the id after which to read a key. For > it is the highest id.
func (r *streamRead) start(c *call, keyAt int) (after stream.ID, err error) {
	g, err := r.view(c, keyAt)
	defer g.entry.Done()
	switch text := c.Args[keyAt+r.keys]; {
	case err != nil:
	case r.grouped && g.Group == nil:
		err = noKeyOrGroup(c.Args[keyAt], c.Args[r.groupAt]) + " in XREADGROUP with GROUP option"
	case string(text) == ">" && r.grouped:
		after = stream.MaxID()
	case string(text) == ">":
		err = engine.Error("ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.")
	case string(text) != "$" && string(text) != "+":
		return parseID(text, 0)
	case r.grouped:
		err = engine.Error("ERR The " + string(text) + " ID is meaningless in the context of XREADGROUP: you want to read the history of this " +
			"consumer by specifying a proper ID, or use the > ID to get new messages. The " + string(text) + " ID would just return an empty result set.")
	case text[0] == '$' && g.stream != nil:
		after = g.stream.LastID
	case g.stream.Count() > 0:
		after, _ = g.stream.TopID().Previous()
	}
	return after, err
}

func xread(grouped bool) handler {
	return func(c *call) error {
		r := streamRead{grouped: grouped}
		if err := r.parse(c); err != nil {
			return err
		}
		var buffer [fewIDs]stream.ID
		starts := buffer[:0]
		for n := range r.keys {
			after, err := r.start(c, r.firstKey+n)
			if err != nil {
				return err
			}
			starts = append(starts, after)
		}
		mark, served := c.Reply.Len(), 0
		at := c.Reply.Later()
		for n, after := range starts {
			if r.serve(c, r.firstKey+n, after) {
				served++
			}
		}
		if served > 0 {
			c.Reply.FillKeyed(at, served)
			return nil
		}
		c.Reply.Truncate(mark)
		return r.wait(c, starts)
	}
}

func (r *streamRead) wait(c *call, starts []stream.ID) error {
	if !r.waits || !c.MayBlock() {
		c.Reply.NullArray()
		return nil
	}
	// When the command is run again, $ must still mean what it does now.
	for n, id := range c.Args[r.firstKey+r.keys:] {
		if string(id) == "$" {
			c.Args[r.firstKey+r.keys+n] = idText(c, starts[n])
		}
	}
	err := c.Block(keyspace.Stream, c.Args[r.firstKey:][:r.keys], r.deadline)
	if r.nextClaim != 0 {
		c.RetryAfter(r.nextClaim)
	}
	return err
}

// serve writes a key and its entries, and reports whether there was anything to write.
func (r *streamRead) serve(c *call, keyAt int, after stream.ID) bool {
	g, _ := r.view(c, keyAt)
	defer g.entry.Done()
	if g.stream == nil {
		return false
	}
	mark := c.Reply.Len()
	c.Reply.Keyed()
	c.Reply.Bulk(c.Args[keyAt])
	at, n, history := c.Reply.Later(), 0, r.grouped && after != stream.MaxID()
	switch {
	case history:
		n = r.reread(c, g, g.attend(c, c.Args[r.groupAt+1]), after)
	case r.grouped:
		consumer := g.attend(c, c.Args[r.groupAt+1])
		if r.claims {
			n = r.claimIdle(c, g, consumer)
		}
		n += r.deliver(c, g, consumer, r.count-n)
	default:
		var cursor stream.Cursor
		for g.stream.SeekAfter(&cursor, after); n < r.count && cursor.Next(); n++ {
			replyEntry(c, &cursor.Entry, 0)
		}
	}
	if n == 0 && !history {
		c.Reply.Truncate(mark)
		return false
	}
	c.Reply.FillArray(at, n)
	return true
}
