package commands

import (
	"slices"

	"github.com/redpoll/redpoll/datatypes/stream"
)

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
		return replyCount(c, 0, err)
	}
	t := trimStream(c, s, &o)
	if t.removed > 0 {
		e.Changed(streamEvent("xtrim"))
		t.log(c)
	}
	return replyCount(c, t.removed, nil)
}
