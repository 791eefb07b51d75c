package commands

import (
	"math"

	"github.com/redpoll/redpoll/datatypes/stream"
	"github.com/redpoll/redpoll/internal/engine"
)

var streamClaimCommands = []command{
	{Name: "xclaim", Arity: -6, Flags: writes | fast, Keys: key(update), Run: xclaim, Tips: engine.TipVaries, Since: "5.0.0",
		Syntax: "key:key group consumer min-idle-time id ... [IDLE ms:int] [TIME unix-time-milliseconds:time] " +
			"[RETRYCOUNT count:int] [FORCE] [JUSTID] [LASTID lastid]",
		Summary: "Hands pending entries to a consumer, if they have been idle for long enough."},
	{Name: "xautoclaim", Arity: -6, Flags: writes | fast, Keys: key(remove), Run: xautoclaim, Tips: engine.TipVaries, Since: "6.2.0",
		Syntax:  "key:key group consumer min-idle-time start [COUNT count:int] [JUSTID]",
		Summary: "Looks through the pending entries, and hands the idle ones to a consumer."},
}

// idsPerClaim is the most ids in one XCLAIM of the log.
const idsPerClaim = 32

func oneMore(deliveries int64) int64 { return min(deliveries, math.MaxInt64-1) + 1 }

// logClaim logs that some entries are pending just as one is.
func (g groupView) logClaim(c *call, like stream.Pending, ids ...stream.ID) {
	var buffer [idsPerClaim + 12][]byte
	args := append(buffer[:0], g.entry.Name(), logWord(c, g.Name), logWord(c, like.Owner.Name), logWord(c, "0"))
	for _, id := range ids {
		args = append(args, idText(c, id))
	}
	c.LogAs("XCLAIM", append(args, logWord(c, "TIME"), c.Digits(like.Time), logWord(c, "RETRYCOUNT"), c.Digits(like.Deliveries),
		logWord(c, "FORCE"), logWord(c, "JUSTID"))...)
}

// redeliver changes a pending entry, and announces and logs that.
func (g groupView) redeliver(c *call, p stream.Pending) {
	g.Assign(p)
	if g.entry.Amended(unannounced); c.Logging() {
		g.logClaim(c, p, p.ID)
	}
}

// A claim is a run of XCLAIM or XAUTOCLAIM.
type claim struct {
	groupView
	consumer      *stream.Consumer
	minIdle, time int64
	deliveries    int64 // negative unless given
	force, justID bool
	lastID        stream.ID
}

// vanished reports whether a pending entry was deleted from the stream, and if so drops it.
func (k *claim) vanished(c *call, id stream.ID) bool {
	if k.stream.Has(id) {
		return false
	}
	if acknowledge(c, c.Args[1], k.Group, id) {
		k.entry.Amended(unannounced)
	}
	return true
}

// take hands an entry over, and replies with it.
func (k *claim) take(c *call, p stream.Pending) {
	if p.Owner, p.Time = k.consumer, k.time; k.deliveries >= 0 {
		p.Deliveries = k.deliveries
	} else if !k.justID {
		p.Deliveries = oneMore(p.Deliveries)
	}
	k.consumer.Active = c.Now()
	var cursor stream.Cursor
	if k.redeliver(c, p); k.justID {
		replyID(c, p.ID)
	} else if k.stream.Find(&cursor, p.ID) {
		replyEntry(c, &cursor.Entry, 0)
	}
}

func (k *claim) parseOptions(c *call, from int) (err error) {
	for i := from; i < len(c.Args) && err == nil; i++ {
		switch hasValue := i+1 < len(c.Args); {
		case c.Is(i, "force"):
			k.force = true
		case c.Is(i, "justid"):
			k.justID = true
		case c.Is(i, "idle") && hasValue:
			k.time, err = intOr(c, i+1, "ERR Invalid IDLE option argument for XCLAIM")
			k.time, i = c.Now()-k.time, i+1
		case c.Is(i, "time") && hasValue:
			i++
			k.time, err = intOr(c, i, "ERR Invalid TIME option argument for XCLAIM")
		case c.Is(i, "retrycount") && hasValue:
			i++
			k.deliveries, err = intOr(c, i, "ERR Invalid RETRYCOUNT option argument for XCLAIM")
		case c.Is(i, "lastid") && hasValue:
			i++
			k.lastID, err = parseID(c.Args[i], 0)
		default:
			err = "ERR Unrecognized XCLAIM option " + quoted(c.Args[i])
		}
	}
	// A master's clock may be ahead of this one.
	if k.time < 0 || k.time > c.Now() && !c.Replaying() {
		k.time = c.Now()
	}
	return err
}

func xclaim(c *call) (err error) {
	k := claim{time: c.Now(), deliveries: -1}
	if k.groupView, err = namedGroup(c, writeGroups(c, 1)); err != nil {
		return err
	}
	if k.minIdle, err = intOr(c, 4, "ERR Invalid min-idle-time argument for XCLAIM"); err != nil {
		return err
	}
	var buffer [idsPerClaim]stream.ID
	ids := buffer[:0]
	for _, arg := range c.Args[5:] {
		id, err := parseID(arg, 0)
		if err != nil {
			break
		}
		ids = append(ids, id)
	}
	if err := k.parseOptions(c, 5+len(ids)); err != nil {
		return err
	}
	if k.LastID.Less(k.lastID) {
		k.LastID = k.lastID
		k.advanced(c)
	}
	k.consumer = k.attend(c, c.Args[3])
	at, taken := c.Reply.Later(), 0
	for _, id := range ids {
		p, found := k.Pending(id)
		if !found {
			p = stream.Pending{ID: id, Deliveries: 1}
		}
		if !k.vanished(c, id) && (found || k.force) && idleFor(c, p, k.minIdle) {
			k.take(c, p)
			taken++
		}
	}
	if c.Reply.FillArray(at, taken); taken > 0 && (k.force || k.time < c.Now()) {
		c.Wake(c.Args[1]) // One who waits with CLAIM may now have less long to wait.
	}
	return nil
}

func (k *claim) parseAuto(c *call) (start stream.ID, count int, err error) {
	const usualCount, maxCount = 100, math.MaxInt64 / 16
	if k.minIdle, err = intOr(c, 4, "ERR Invalid min-idle-time argument for XAUTOCLAIM"); err == nil {
		start, err = parseBound(c.Args[5], false)
	}
	count = usualCount
	for i := 6; i < len(c.Args) && err == nil; i++ {
		switch {
		case c.Is(i, "count") && i+1 < len(c.Args):
			const errCount = "ERR COUNT must be > 0"
			i++
			if count, err = intAtLeast(c, i, 1, errCount); count > maxCount {
				err = engine.Error(errCount)
			}
		case c.Is(i, "justid"):
			k.justID = true
		default:
			err = errSyntax
		}
	}
	return start, count, err
}

func xautoclaim(c *call) (err error) {
	const looksPerEntry = 10
	k := claim{time: c.Now(), deliveries: -1}
	e := writeGroups(c, 1)
	start, count, err := k.parseAuto(c)
	if err != nil {
		return err
	}
	if k.groupView, err = namedGroup(c, e); err != nil {
		return err
	}
	k.consumer = k.attend(c, c.Args[3])
	// The reply starts with where the search ended, so the entries are chosen first.
	var chosen []stream.Pending
	var gone []stream.ID
	var next stream.ID
	looks := count * looksPerEntry
	k.EachPending(start, nil, func(p stream.Pending) bool {
		switch looks--; {
		case looks < 0 || len(chosen)+len(gone) == count:
			next = p.ID
			return false
		case k.vanished(c, p.ID):
			gone = append(gone, p.ID)
		case idleFor(c, p, k.minIdle):
			chosen = append(chosen, p)
		}
		return true
	})
	c.Reply.Array(3)
	replyID(c, next)
	c.Reply.Array(len(chosen))
	for _, p := range chosen {
		k.take(c, p)
	}
	c.Reply.Array(len(gone))
	for _, id := range gone {
		replyID(c, id)
	}
	return nil
}
