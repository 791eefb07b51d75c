package commands

import (
	"bytes"

	"github.com/redpoll/redpoll/datatypes/stream"
	"github.com/redpoll/redpoll/internal/engine"
)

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
		switch rest := len(c.Args) - 1 - i; {
		case adds && string(c.Args[i]) == "*":
			o.pairs = c.Args[i+1:]
		case rest > 0 && (c.Is(i, "maxlen") || c.Is(i, "minid")):
			i, err = o.parseThreshold(c, i)
		case rest > 0 && c.Is(i, "limit"):
			i, o.limitGiven = i+1, true
			o.trim.Limit, err = notNegative(c, i, "ERR The LIMIT argument must be >= 0.")
		case o.policy.parse(c, i):
		case !adds:
			err = errSyntax
		case c.Is(i, "nomkstream"):
			o.noCreate = true
		case rest > 0 && c.Is(i, "idmpauto"):
			err = o.setProducer("IDMPAUTO", c.Args[i+1], nil)
			i++
		case rest > 1 && c.Is(i, "idmp"):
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

// parseThreshold returns the position of the last argument that it read.
func (o *addOptions) parseThreshold(c *call, i int) (_ int, err error) {
	if o.trims {
		return i, errSyntaxBecause + "MAXLEN and MINID options at the same time are not compatible"
	}
	o.trims, o.trim.ByID = true, c.Is(i, "minid")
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
