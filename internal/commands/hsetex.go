package commands

import (
	"math"

	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/numeric"
)

// Fields have no deadlines here, but Redis logs HINCRBYFLOAT as HSETEX, so its AOF needs this much.
var hsetexCommands = []command{
	{Name: "hsetex", Arity: -6, Flags: grows | fast, Keys: key(update), Run: hsetex,
		Since: "8.0.0", Syntax: "key:key [FNX | FXX] [KEEPTTL] <FIELDS numfields:int <field value> ...>",
		Summary: "Writes fields of a hash, if none or all of them exist. EX, PX, EXAT and PXAT are not supported."},
}

type hsetexOptions struct {
	onlyNew, onlyExisting bool
	keepsDeadlines, timed bool
	pairs                 [][]byte
}

func parseHsetex(c *call) (o hsetexOptions, err error) {
	for i := 2; i < len(c.Args) && err == nil; i++ {
		_, notTimed := choice(c, i, "ex", "px", "exat", "pxat")
		switch {
		case c.Is(i, "fields") && o.pairs != nil:
			err = engine.Error("ERR FIELDS keyword specified multiple times")
		case c.Is(i, "fields"):
			o.pairs, err = countedPairs(c, i+1)
			i += 1 + len(o.pairs)
		case c.Is(i, "fnx") || c.Is(i, "fxx"):
			if o.onlyNew || o.onlyExisting {
				err = engine.Error("ERR Only one of FXX or FNX arguments can be specified")
			}
			o.onlyNew, o.onlyExisting = c.Is(i, "fnx"), c.Is(i, "fxx")
		case notTimed != nil && !c.Is(i, "keepttl"):
			err = engine.Error("ERR unknown argument: " + string(c.Args[i]))
		case o.keepsDeadlines || o.timed:
			err = engine.Error("ERR Only one of EX, PX, EXAT, PXAT or KEEPTTL arguments can be specified")
		case notTimed != nil:
			o.keepsDeadlines = true
		case i+1 == len(c.Args):
			err = engine.Error("ERR missing expire time")
		default:
			i, o.timed = i+1, true
		}
	}
	if err == nil && o.timed {
		err = engine.Error("ERR deadlines on hash fields are not supported")
	}
	return o, err
}

func countedPairs(c *call, countAt int) ([][]byte, error) {
	if countAt == len(c.Args) {
		return nil, c.ArityError()
	}
	count, ok := numeric.ParseInt(c.Args[countAt])
	if !ok || count < 1 || count > math.MaxInt32 {
		return nil, engine.Error("ERR invalid number of fields")
	}
	if rest := c.Args[countAt+1:]; int(2*count) <= len(rest) {
		return rest[:2*count], nil
	}
	return nil, engine.Error("ERR wrong number of arguments")
}

func (o *hsetexOptions) allow(h *datatypes.Hash) bool {
	for i := 0; i < len(o.pairs) && (o.onlyNew || o.onlyExisting); i += 2 {
		if _, found := h.Get(o.pairs[i]); found != o.onlyExisting {
			return false
		}
	}
	return true
}

func hsetex(c *call) error {
	o, err := parseHsetex(c)
	if err != nil {
		return err
	}
	e := c.Write(1)
	h, err := e.Hash()
	if err != nil || !o.allow(&h) {
		return replyLength(c, 0, err)
	}
	var fields [][]byte
	for i := 0; i < len(o.pairs); i += 2 {
		if h.Set(o.pairs[i], o.pairs[i+1]); fieldEvents(c) {
			fields = append(fields, o.pairs[i])
		}
	}
	e.ChangedFields(eventHashSet, fields)
	if c.Logging() {
		c.LogAs("HSET", append([][]byte{c.Args[1]}, o.pairs...)...)
	}
	return replyLength(c, 1, nil)
}
