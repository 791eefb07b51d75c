package tests

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

// soloCheck returns the check for a command that cannot be judged from its reply alone, or nil.
// Such commands run outside pipelines and transactions.
func soloCheck(c command) func(*duel, command) {
	if c.storesDistances() {
		return (*duel).checkDistances
	}
	switch c.name() {
	case "SCAN", "HSCAN", "SSCAN", "ZSCAN":
		return (*duel).checkScan
	case "SRANDMEMBER", "HRANDFIELD", "ZRANDMEMBER", "RANDOMKEY":
		return func(d *duel, c command) { d.checkPicks(c) }
	case "SPOP":
		return (*duel).checkPop
	case "SDIFFSTORE", "SINTERSTORE", "SUNIONSTORE":
		return func(d *duel, c command) {
			d.pipeline(c)
			d.settleOrder(c.arg(1))
		}
	case "SUBSCRIBE", "PSUBSCRIBE", "SSUBSCRIBE", "UNSUBSCRIBE", "PUNSUBSCRIBE", "SUNSUBSCRIBE":
		return (*duel).checkSubscription
	default:
		return nil
	}
}

func (c command) storesDistances() bool {
	return strings.HasPrefix(c.name(), "GEO") && c.has("STOREDIST")
}

// checkDistances removes what was stored, since its last digits may differ.
func (d *duel) checkDistances(c command) {
	d.pipeline(c)
	for i := 1; i < len(c); i++ {
		if c.is("GEOSEARCHSTORE") && i == 1 || strings.EqualFold(c[i-1], "STOREDIST") {
			d.pipeline(command{"ZCARD", c[i]}, command{"DEL", c[i]})
		}
	}
}

func (d *duel) redisEncoding(key string) string {
	return d.pipeline(command{"OBJECT", "ENCODING", key})[0].Text
}

// checkScan compares whole iterations, since cursors and pages are each server's own.
func (d *duel) checkScan(c command) {
	cursorAt, width, packed := 1, 1, false
	if !c.is("SCAN") {
		encoding := d.redisEncoding(c.arg(1))
		cursorAt, packed = 2, strings.HasPrefix(encoding, "listpack") || encoding == "intset"
	}
	if c.is("ZSCAN") || c.is("HSCAN") && !hasNoValues(c) {
		width = 2
	}
	want, got := d.both(c)
	if want.Kind == harness.Error || got.Kind == harness.Error {
		d.compareReply(c, []harness.Reply{want}, got)
		return
	}
	want, got = d.finishScan(d.redis, c, cursorAt, want), d.finishScan(d.redpoll, c, cursorAt, got)
	if c[cursorAt] != "0" {
		return // What follows a made-up cursor is not defined.
	}
	if c.is("ZSCAN") {
		normalizeScores(want)
		normalizeScores(got)
	}
	name := "whole iteration, in order"
	if !packed {
		name, want, got = "whole iteration", distinct(want, width), distinct(got, width)
	}
	if !want.Equal(got) {
		d.differ(c, name, want, got)
	}
}

// hasNoValues tells the option from a pattern that is spelled like it.
func hasNoValues(c command) bool {
	for i := 3; i < len(c); i += 2 {
		if strings.EqualFold(c[i], "NOVALUES") {
			return true
		}
	}
	return false
}

func (d *duel) finishScan(s side, c command, cursorAt int, page harness.Reply) harness.Reply {
	const maxPages = 100_000
	all, next := harness.Reply{Kind: harness.Array}, slices.Clone(c)
	for range maxPages {
		if page.Kind != harness.Array || len(page.Elems) != 2 || page.Elems[0].Kind != harness.Bulk || page.Elems[1].Kind != harness.Array {
			d.fail(c[1:], fmt.Sprintf("%s answered %s with %.200s", s.name, next, page))
		}
		all.Elems = append(all.Elems, page.Elems[1].Elems...)
		if next[cursorAt] = page.Elems[0].Text; next[cursorAt] == "0" {
			return all
		}
		page = d.exchange(s, []command{next})[0]
	}
	d.fail(c[1:], fmt.Sprintf("%s never finished %s", s.name, c))
	return all
}

// normalizeScores is needed because Redis's ZSCAN prints a score differently in each encoding.
func normalizeScores(r harness.Reply) {
	for i := 1; i < len(r.Elems); i += 2 {
		if score, err := strconv.ParseFloat(r.Elems[i].Text, 64); err == nil {
			r.Elems[i].Text = strconv.FormatFloat(score, 'g', -1, 64)
		}
	}
}

func distinct(r harness.Reply, width int) harness.Reply {
	groups := slices.Collect(slices.Chunk(r.Sorted(width).Elems, width))
	r.Elems = slices.Concat(slices.CompactFunc(groups, func(a, b []harness.Reply) bool {
		return slices.EqualFunc(a, b, harness.Reply.Equal)
	})...)
	return r
}

// checkPicks requires Redis's shape, real members with their own values, and repeats only where
// the count is negative. It returns what each server picked.
func (d *duel) checkPicks(c command) (redis, redpoll []string) {
	read, width := command{"SMEMBERS", c.arg(1)}, 1
	switch c.name() {
	case "RANDOMKEY":
		read = command{"KEYS", "*"}
	case "HRANDFIELD":
		read, width = command{"HGETALL", c.arg(1)}, 2
	case "ZRANDMEMBER":
		read, width = command{"ZRANGE", c.arg(1), "0", "-1", "WITHSCORES"}, 2
	}
	contents, _ := d.both(read)
	values := map[string]string{}
	for entry := range slices.Chunk(contents.Texts(), width) {
		values[entry[0]] = entry[len(entry)-1]
	}

	want, got := d.both(c)
	if got.Text == "ERR value is out of range" && len(strings.Join(want.Texts(), "")) > 512<<10 {
		return nil, nil // Repeated picks may not pass proto-max-bulk-len, and each server makes its own.
	}
	if !sameShape.holds(want, got) {
		d.differ(c, sameShape.name, want, got)
	}
	if want.Kind == harness.Error || want.Kind == harness.Null || want.Nil {
		return nil, nil
	}
	if len(c) < 4 {
		width = 1
	}
	seen := map[string]bool{}
	for pick := range slices.Chunk(got.Texts(), width) {
		value, ok := values[pick[0]]
		// Whether Redis keeps the sign of a zero score depends on how the set was once encoded.
		if c.is("ZRANDMEMBER") && width == 2 && strings.TrimPrefix(value, "-") == "0" && strings.TrimPrefix(pick[1], "-") == "0" {
			value = pick[1]
		}
		if !ok || width == 2 && value != pick[1] || seen[pick[0]] && !strings.HasPrefix(c.arg(2), "-") {
			d.fail(c[1:], fmt.Sprintf("%s picked %.100q, which is absent or repeated", c, pick))
		}
		seen[pick[0]] = true
	}
	return want.Texts(), got.Texts()
}

// checkPop puts the picks back and rebuilds the set, which keeps the servers in step and the rest
// of the run the same whatever was picked.
func (d *duel) checkPop(c command) {
	redis, redpoll := d.checkPicks(c)
	if len(redis) == 0 {
		return
	}
	// SADD counts alike on both only if each removed just what it returned.
	key := c[1]
	d.pipeline(command{"SCARD", key}, append(command{"SADD", key}, slices.Concat(redis, redpoll)...))
	d.rebuildSet(key)
}

// settleOrder rebuilds a packed set that Redis may have filled in hash order, so that later
// commands can be held to an exact order again.
func (d *duel) settleOrder(key string) {
	if d.redisEncoding(key) == "listpack" {
		d.rebuildSet(key)
	}
}

func (d *duel) rebuildSet(key string) {
	read := command{"SMEMBERS", key}
	want, got := d.both(read)
	if want, got = want.Sorted(1), got.Sorted(1); !want.Equal(got) {
		d.differ(read, unordered.name, want, got)
	}
	if want.Kind != harness.Error {
		d.pipeline(command{"PEXPIRETIME", key}, command{"DEL", key}, append(command{"SADD", key}, want.Texts()...))
	}
}

func (d *duel) checkSubscription(c command) {
	d.history = append(d.history, c)
	confirmations := func(s side) harness.Reply {
		s.subscriber.Send(c...)
		all := drain(s.subscriber)
		if len(c) == 1 {
			// Leaving every channel names them in hash order, while the counts still fall.
			var names harness.Reply
			for _, r := range all.Elems {
				if len(r.Elems) == 3 {
					names.Elems = append(names.Elems, r.Elems[1])
				}
			}
			for i, name := range names.Sorted(1).Elems {
				if r := all.Elems[i]; len(r.Elems) == 3 {
					r.Elems[1] = name
				}
			}
		}
		return all
	}
	if want, got := confirmations(d.redis), confirmations(d.redpoll); !want.Equal(got) {
		d.differ(c, "confirmations", want, got)
	}
}
