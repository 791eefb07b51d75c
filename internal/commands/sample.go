package commands

import "math"

// A sample is the arguments of SRANDMEMBER, HRANDFIELD or ZRANDMEMBER, and the
// frame of its reply.
type sample struct {
	count    int
	counted  bool // the reply is an array
	distinct bool
	paired   bool // with values or scores
	maxReply int
}

// parseSample reads an optional count, and after it pairWord unless that is empty.
func parseSample(c *call, pairWord string) (s sample, err error) {
	if len(c.Args) == 2 {
		return sample{count: 1, distinct: true}, nil
	}
	if len(c.Args) > 3 && pairWord == "" {
		return s, errSyntax
	}
	count, err := signedCount(c, 2)
	s = sample{count: max(count, -count), counted: true, distinct: count >= 0, paired: len(c.Args) > 3}
	switch {
	case err != nil:
	case len(c.Args) > 4 || s.paired && !c.Is(3, pairWord):
		err = errSyntax
	case s.paired && s.count > math.MaxInt64/2:
		err = errOutOfRange
	}
	return s, err
}

// reply writes a sample of a collection. With repeats allowed, the size of the
// reply is the client's to name, so it is held to the limit on one value.
// draw writes up to count picks, for as long as s.fits says so.
func (s *sample) reply(c *call, length int, draw func(count int)) error {
	const minPickBytes = len("$0\r\n\r\n")
	s.maxReply = math.MaxInt
	if s.distinct || length == 0 {
		s.count = min(s.count, length)
	} else if s.maxReply = c.Reply.Len() + c.Engine.MaxValueBytes(); s.count > c.Engine.MaxValueBytes()/minPickBytes {
		return errOutOfRange
	}
	switch {
	case s.paired:
		c.Reply.Pairs(s.count)
	case s.counted:
		c.Reply.Array(s.count)
	case length == 0:
		c.Reply.Null()
	}
	if s.count > 0 {
		draw(s.count)
	}
	if !s.fits(c) {
		return errOutOfRange
	}
	return nil
}

func (s *sample) fits(c *call) bool { return c.Reply.Len() <= s.maxReply && !c.Reply.Overflowed() }
