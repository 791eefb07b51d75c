package tests

import (
	"slices"
	"strconv"
	"strings"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

// match is a named way in which two replies of one kind may agree.
type match struct {
	name  string
	holds func(want, got harness.Reply) bool
}

var (
	exact          = match{"exact", harness.Reply.Equal}
	unordered      = match{"unordered", func(w, g harness.Reply) bool { return w.Sorted(1).Equal(g.Sorted(1)) }}
	unorderedPairs = match{"unordered pairs", func(w, g harness.Reply) bool { return w.Sorted(2).Equal(g.Sorted(2)) }}
	eitherZero     = match{"zero of either sign", func(w, g harness.Reply) bool { return w.UnsignedZeros().Equal(g.UnsignedZeros()) }}
	sameShape      = match{"shape", func(w, g harness.Reply) bool { return w.Shape().Equal(g.Shape()) }}
	sameLength     = match{"length", func(w, g harness.Reply) bool { return len(w.Elems) == len(g.Elems) }}
	helpText       = match{"help in our own words", func(_, g harness.Reply) bool {
		return len(g.Elems) > 0 && !slices.ContainsFunc(g.Elems, func(line harness.Reply) bool { return line.Kind != harness.Status })
	}}
	nearestEncoding = match{"an encoding of the same type", func(w, g harness.Reply) bool {
		return slices.ContainsFunc(encodingsByType, func(names []string) bool {
			return slices.Contains(names, w.Text) && slices.Contains(names, g.Text)
		})
	}}
)

var encodingsByType = [][]string{
	{"int", "embstr", "raw"},
	{"listpack", "quicklist"},
	{"intset", "listpack", "listpackex", "hashtable"},
	{"listpack", "skiplist"},
}

// orderFollowsEncoding reports whether c's reply is ordered only while Redis keeps its key packed.
func orderFollowsEncoding(c command) bool {
	return c.is("HGETALL", "HKEYS", "HVALS", "SMEMBERS") || c.is("SORT", "SORT_RO") && c.has("BY")
}

// matchFor chooses the strictest match that Redis allows. hashed says that c's key is a hash table there.
func matchFor(c command, hashed bool) match {
	switch c.name() {
	case "HGETALL":
		if hashed {
			return unorderedPairs
		}
	case "HKEYS", "HVALS", "SMEMBERS":
		if hashed {
			return unordered
		}
	case "KEYS", "SDIFF", "SINTER", "SUNION":
		return unordered
	case "SORT", "SORT_RO":
		switch unsorted := hashed && sortsByConstant(c); {
		case c.has("STORE") && !unsorted:
		case unsorted && c.has("LIMIT") && !c.has("STORE"):
			return sameLength
		case unsorted || c.has("BY") && c.has("ALPHA"):
			return unordered
		}
	case "DUMP":
		return sameShape
	case "TTL", "HTTL":
		return timeMatch(sameTimeLeft, 1)
	case "PTTL", "HPTTL":
		return timeMatch(sameTimeLeft, 1000)
	case "EXPIRETIME", "HEXPIRETIME":
		return timeMatch(sameDeadline, 1)
	case "PEXPIRETIME", "HPEXPIRETIME":
		return timeMatch(sameDeadline, 1000)
	case "XINFO", "XGROUP", "XPENDING", "XREADGROUP":
		if strings.EqualFold(c.arg(1), "HELP") {
			return helpText
		}
		return match{"all but times", func(w, g harness.Reply) bool { return timeless(w, !c.is("XINFO")).Equal(timeless(g, !c.is("XINFO"))) }}
	case "OBJECT", "PUBSUB":
		switch strings.ToUpper(c.arg(1)) {
		case "ENCODING":
			return nearestEncoding
		case "IDLETIME", "REFCOUNT":
			return sameShape
		case "HELP":
			return helpText
		case "CHANNELS", "SHARDCHANNELS":
			return unordered
		}
	}
	if strings.HasPrefix(c.name(), "Z") || strings.HasPrefix(c.name(), "BZ") {
		return eitherZero
	}
	return exact
}

func sortsByConstant(c command) bool {
	for i, arg := range c {
		if strings.EqualFold(arg, "BY") && !strings.Contains(c.arg(i+1), "*") {
			return true
		}
	}
	return false
}

func timeMatch(same func(want, got, perSecond int64) bool, perSecond int64) match {
	return match{"time, allowing for the clocks", func(w, g harness.Reply) bool {
		return w.Shape().Equal(g.Shape()) && slices.EqualFunc(w.Texts(), g.Texts(), sameTimeText(same, perSecond))
	}}
}

func sameTimeText(same func(want, got, perSecond int64) bool, perSecond int64) func(w, g string) bool {
	return func(w, g string) bool {
		want, errWant := strconv.ParseInt(w, 10, 64)
		got, errGot := strconv.ParseInt(g, 10, 64)
		return errWant == nil && errGot == nil && same(want, got, perSecond)
	}
}

// sameTimeLeft allows for the servers running a command at different moments.
func sameTimeLeft(want, got, perSecond int64) bool {
	return want == got || want >= 0 && got >= 0 && max(want-got, got-want) <= int64(harness.Patience.Seconds())*perSecond
}

func sameDeadline(want, got, perSecond int64) bool {
	return want == got || want < absoluteFromSeconds*perSecond && sameTimeLeft(want, got, perSecond)
}
