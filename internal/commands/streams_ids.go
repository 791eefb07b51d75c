package commands

import (
	"bytes"
	"math"
	"strconv"

	"github.com/redpoll/redpoll/datatypes/stream"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/numeric"
)

const errStreamID engine.Error = "ERR Invalid stream ID specified as stream command argument"

// parseIDPart takes what C's strtoull does, as Redis does, but no plain negative number.
func parseIDPart(text []byte) (uint64, bool) {
	if n, ok := numeric.ParseInt(text); ok {
		return uint64(n), n >= 0
	}
	digits, negative := bytes.CutPrefix(bytes.TrimLeft(text, " \t\n\v\f\r"), []byte("-"))
	if !negative {
		digits = bytes.TrimPrefix(digits, []byte("+"))
	}
	n, err := strconv.ParseUint(string(digits), 10, 64)
	if negative {
		n = -n
	}
	return n, err == nil
}

// parseID reads an id, which has a given sequence number unless it states one.
func parseID(text []byte, seq uint64) (id stream.ID, err error) {
	const maxIDBytes = 127
	if len(text) > maxIDBytes {
		return id, errStreamID
	}
	seqOK := true
	if dash := bytes.IndexByte(text, '-'); dash >= 0 {
		seq, seqOK = parseIDPart(text[dash+1:])
		text = text[:dash]
	}
	ms, msOK := parseIDPart(text)
	if !msOK || !seqOK {
		return id, errStreamID
	}
	return stream.ID{Ms: ms, Seq: seq}, nil
}

// parseIDOrEnd also takes - and + for the lowest and highest ids.
func parseIDOrEnd(text []byte, seq uint64) (stream.ID, error) {
	switch string(text) {
	case "-":
		return stream.ID{}, nil
	case "+":
		return stream.MaxID(), nil
	}
	return parseID(text, seq)
}

// parseIDs appends the ids that some arguments spell.
func parseIDs(ids []stream.ID, args [][]byte) ([]stream.ID, error) {
	for _, arg := range args {
		id, err := parseID(arg, 0)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// fewIDs is how many ids a command can take before it must allocate.
const fewIDs = 16

// parseBound reads an end of a range, which a leading ( makes exclusive.
func parseBound(text []byte, upper bool) (id stream.ID, err error) {
	seq, inward, invalid := uint64(0), stream.ID.Next, engine.Error("ERR invalid start ID for the interval")
	if upper {
		seq, inward, invalid = math.MaxUint64, stream.ID.Previous, "ERR invalid end ID for the interval"
	}
	if len(text) < 2 || text[0] != '(' {
		return parseIDOrEnd(text, seq)
	}
	if id, err = parseID(text[1:], seq); err != nil {
		return id, err
	}
	if id, ok := inward(id); ok {
		return id, nil
	}
	return id, invalid
}

func parseIDRange(lower, upper []byte) (start, end stream.ID, err error) {
	if start, err = parseBound(lower, false); err == nil {
		end, err = parseBound(upper, true)
	}
	return start, end, err
}

// idText returns an id as text, valid until the handler returns.
func idText(c *call, id stream.ID) []byte {
	var text stream.IDText
	return c.Engine.Keyspace.Store.Scratch.Copy(id.Text(&text))
}

func replyID(c *call, id stream.ID) {
	var text stream.IDText
	c.Reply.Bulk(id.Text(&text))
}
