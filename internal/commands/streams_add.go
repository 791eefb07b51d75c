package commands

import (
	"bytes"
	"math"
	"slices"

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

const errSyntaxBecause = errSyntax + ", "

// addOptions are the arguments of XADD before its fields, of which XTRIM takes some.
type addOptions struct {
	trim              stream.Trim
	trims, limitGiven bool
	policy            deletePolicy
	noCreate          bool
	producer, token   []byte // The token is nil for IDMPAUTO.
	id                stream.ID
	msGiven, seqGiven bool
	pairs             [][]byte
}

func (o *addOptions) parse(c *call, adds bool) (err error) {
	for i := 2; i < len(c.Args) && err == nil && o.pairs == nil; i++ {
		switch left := len(c.Args) - 1 - i; {
		case adds && string(c.Args[i]) == "*":
			o.pairs = c.Args[i+1:]
		case left > 0 && (c.Is(i, "maxlen") || c.Is(i, "minid")):
			i, err = o.parseThreshold(c, i)
		case left > 0 && c.Is(i, "limit"):
			i, o.limitGiven = i+1, true
			o.trim.Limit, err = notNegative(c, i, "ERR The LIMIT argument must be >= 0.")
		case o.policy.parse(c, i):
		case !adds:
			err = errSyntax
		case c.Is(i, "nomkstream"):
			o.noCreate = true
		case left > 0 && c.Is(i, "idmpauto"):
			err = o.setProducer("IDMPAUTO", c.Args[i+1], nil)
			i++
		case left > 1 && c.Is(i, "idmp"):
			err = o.setProducer("IDMP", c.Args[i+1], c.Args[i+2:i+3])
			i += 2
		default:
			o.pairs, err = c.Args[i+1:], o.parseID(c, c.Args[i])
		}
	}
	if err != nil {
		return err
	}
	return o.settleLimit(c, adds)
}

func notNegative(c *call, i int, otherwise engine.Error) (int, error) {
	n, err := c.Int(i)
	if n < 0 {
		return 0, otherwise
	}
	return int(n), err
}

// parseThreshold returns the position of the last argument that it read.
func (o *addOptions) parseThreshold(c *call, i int) (_ int, err error) {
	if o.trims {
		return i, errSyntaxBecause + "MAXLEN and MINID options at the same time are not compatible"
	}
	o.trims, o.trim.ByID = true, len(c.Args[i]) == len("minid")
	if i++; i+1 < len(c.Args) && (string(c.Args[i]) == "~" || string(c.Args[i]) == "=") {
		o.trim.Roughly = c.Args[i][0] == '~'
		i++
	}
	if o.trim.ByID {
		o.trim.MinID, err = parseID(c.Args[i], 0)
	} else {
		o.trim.MaxLen, err = notNegative(c, i, "ERR The MAXLEN argument must be >= 0.")
	}
	return i, err
}

func (o *addOptions) setProducer(option engine.Error, producer []byte, token [][]byte) error {
	switch {
	case o.producer != nil:
		return errSyntaxBecause + "IDMP/IDMPAUTO specified multiple times"
	case len(producer) == 0:
		return errSyntaxBecause + option + " requires a non-empty producer ID"
	case len(token) > 0 && len(token[0]) == 0:
		return errSyntaxBecause + option + " requires a non-empty idempotent ID"
	case len(token) > 0:
		o.token = token[0]
	}
	o.producer = producer
	return nil
}

func (o *addOptions) parseID(c *call, text []byte) (err error) {
	ms, open := bytes.CutSuffix(text, []byte("-*"))
	if open && bytes.IndexByte(ms, '-') >= 0 {
		return errStreamID
	}
	o.msGiven, o.seqGiven = true, !open
	if o.id, err = parseID(ms, 0); err == nil && o.producer != nil && !c.Replaying() {
		return errSyntaxBecause + "IDMP/IDMPAUTO can be used only with auto-generated IDs"
	}
	return err
}

func (o *addOptions) settleLimit(c *call, adds bool) error {
	const blocksAtOnce, usualLimit, maxLimit = 100, 10_000, 1_000_000
	switch {
	case o.trim.Limit != 0 && !o.trims:
		return errSyntaxBecause + "LIMIT cannot be used without specifying a trimming strategy"
	case !adds && !o.trims:
		return errSyntaxBecause + "XTRIM must be called with a trimming strategy"
	case c.Replaying(): // The threshold is what the master reached.
		o.trim.Limit = 0
	case o.limitGiven && !o.trim.Roughly:
		return errSyntaxBecause + "LIMIT cannot be used without the special ~ option"
	case !o.limitGiven && o.trim.Roughly:
		if o.trim.Limit = int(min(c.Engine.Config().StreamNodeEntries, maxLimit/blocksAtOnce) * blocksAtOnce); o.trim.Limit == 0 {
			o.trim.Limit = usualLimit
		}
	}
	return nil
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

// trimmed is what a trim did. It is logged as an exact one to the length that it
// left, since a replica's blocks may end elsewhere.
type trimmed struct {
	removed, left int
	beyond        []stream.ID // those that ACKED removed after one that it kept
}

// log adds two commands to a trim that left a gap. They do nothing where ACKED is known, and
// its work where it is passed over, except that XDEL moves max-deleted-entry-id.
func (t trimmed) log(c *call) {
	key, maxLen, left := c.Args[1], logWord(c, "MAXLEN"), c.Digits(int64(t.left))
	if t.beyond != nil {
		c.LogAs("XTRIM", key, maxLen, left, logWord(c, "ACKED"))
	}
	const idsAtOnce = 100
	for ids := range slices.Chunk(t.beyond, idsAtOnce) {
		args, texts := [][]byte{key}, make([]stream.IDText, len(ids))
		for i, id := range ids {
			args = append(args, id.Text(&texts[i]))
		}
		c.LogAs("XDEL", args...)
	}
	c.LogAs("XTRIM", key, maxLen, left)
}

func trimStream(c *call, s *stream.Stream, o *addOptions) (t trimmed) {
	if o.policy <= keepRefs {
		t.removed = s.Trim(&o.trim, nil)
	} else {
		policy, refused := o.policy, false
		t.removed = s.Trim(&o.trim, func(id stream.ID) bool {
			approved, _ := policy.prepare(c, s, id)
			if refused = refused || !approved; refused && approved && c.Logging() {
				t.beyond = append(t.beyond, id)
			}
			return approved
		})
	}
	t.left = s.Count()
	return t
}

func xtrim(c *call) error {
	var o addOptions
	if err := o.parse(c, false); err != nil {
		return err
	}
	e := c.Write(1)
	s, err := e.Stream()
	if s == nil {
		return replyLength(c, 0, err)
	}
	t := trimStream(c, s, &o)
	if t.removed > 0 {
		e.Changed(streamEvent("xtrim"))
		t.log(c)
	}
	return replyLength(c, t.removed, nil)
}
