package tests

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

var (
	firstSeed    = flag.Uint64("seed", 1, "the differential test's first seed")
	seedCount    = flag.Uint64("seeds", 8, "how many seeds the differential test runs")
	stepCount    = flag.Int("steps", 6000, "how many steps the differential test takes for each seed")
	onlyCommands = flag.String("commands", "", "generate only commands whose upper-case name matches this `regexp`")
	skipCommands = flag.String("skip-commands", "^$", "do not generate commands whose upper-case name matches this `regexp`")
)

const stepsBetweenDumps = 1000

// TestDifferential sends the same random commands to Redpoll and to Redis. A seed's low bits choose
// the protocol, the notifications and the transport, so eight in a row cover every mix.
// At the end, Redis is started on the files that Redpoll kept, and Redpoll on Redis's. Every third
// seed keeps to what older servers can hold, and starts those too.
func TestDifferential(t *testing.T) {
	harness.RequireRedis(t)
	only, skip := regexp.MustCompile(*onlyCommands), regexp.MustCompile(*skipCommands)
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		t.Run(fmt.Sprintf("seed=%d", seed), func(t *testing.T) {
			t.Parallel()
			g := newGenerator(seed, func(name string) bool { return only.MatchString(name) && !skip.MatchString(name) })
			require.NotEmpty(t, g.syntaxes, "the flags leave no command to generate")
			readers := []harness.Program{harness.Redis}
			if seed%3 == 0 {
				readers, g.excluded = harness.Peers, func(c command) bool { return c.timesFields() || c.needsRedis8() || valkeyDiffers(c) }
			}
			d, saves := newDuel(t, seed), rand.New(rand.NewPCG(seed, 1))
			for step := 0; step < *stepCount; {
				var batch []command
				for range 1 + g.IntN(1<<g.IntN(7)) {
					batch = append(batch, g.next()...)
					if step++; step%stepsBetweenDumps == 0 {
						d.run(batch)
						batch = nil
						d.compareData()
					}
				}
				d.maybeSave(saves)
				d.run(batch)
			}
			d.compareData()
			d.compareRestarts(readers)
		})
	}
}

// side is one server and the connections to it.
type side struct {
	name       string
	server     harness.Server
	main       *harness.Client
	subscriber *harness.Client // takes the generated SUBSCRIBE family
	events     *harness.Client // hears keyspace notifications
}

// duel keeps Redis and Redpoll in step, and stops the test at their first difference.
type duel struct {
	t              *testing.T
	seed           uint64
	setup          string
	redis, redpoll side
	history        []command
	dir            string // Redpoll's
	redisDir       string
	admin          *harness.Client // asks Redpoll alone to save
}

func newDuel(t *testing.T, seed uint64) *duel {
	// A low limit bounds what SETRANGE, SETBIT and LCS can allocate, whatever their arguments.
	settings := harness.Settings{"proto-max-bulk-len": "1mb"}
	protocol, transport := strconv.FormatUint(2+seed&1, 10), harness.Loops
	if seed&2 != 0 {
		settings["notify-keyspace-events"] = "KEAmnoc"
	}
	if seed&4 != 0 {
		transport = harness.Goroutines
	}
	connect := func(name string, server harness.Server) side {
		s := side{name: name, server: server, main: server.Dial(t), subscriber: server.Dial(t), events: server.Dial(t)}
		for _, c := range []*harness.Client{s.main, s.subscriber, s.events} {
			c.Must("HELLO", protocol)
		}
		s.events.Must("PSUBSCRIBE", "__key*")
		return s
	}
	dir := t.TempDir()
	// Only the test starts saves, so that the files stand still while it copies them.
	own := settings.With(harness.Settings{"appendfsync": "no", "save": "", "auto-aof-rewrite-percentage": "0"})
	redpoll := harness.StartRedpoll(t, harness.Config{Transport: transport, Settings: own, Dir: dir})
	redisDir := t.TempDir()
	redis := harness.Redis.Start(t, redisDir, own.With(withLog)).Server
	return &duel{
		redisDir: redisDir,
		dir:      dir,
		admin:    redpoll.Dial(t),
		t:        t,
		seed:     seed,
		setup:    fmt.Sprintf("RESP%s, %s, %v", protocol, transport, settings),
		redis:    connect("Redis", redis),
		redpoll:  connect("Redpoll", redpoll),
	}
}

// run pipelines the commands, pausing at each that needs a conversation of its own.
func (d *duel) run(commands []command) {
	var batch []command
	for _, c := range commands {
		if check := soloCheck(c); check != nil {
			d.pipeline(batch...)
			batch = nil
			check(d, c)
			d.comparePushes([]command{c})
			continue
		}
		if orderFollowsEncoding(c) {
			batch = append(batch, command{"OBJECT", "ENCODING", c.arg(1)})
		}
		batch = append(batch, c)
	}
	d.pipeline(batch...)
}

// pipeline sends a batch to both servers, compares all that comes back, and returns Redis's replies.
func (d *duel) pipeline(batch ...command) []harness.Reply {
	if len(batch) == 0 {
		return nil
	}
	want, got := d.exchange(d.redis, batch), d.exchange(d.redpoll, batch)
	d.compareReplies(batch, want, got)
	d.comparePushes(batch)
	return want
}

// exchange does not compare, and leaves the history to its caller.
func (d *duel) exchange(s side, batch []command) []harness.Reply {
	var request []byte
	for _, c := range batch {
		request = harness.Encode(request, c...)
	}
	// The marker shows a surplus reply here, and not as a riddle in some later batch.
	const marker = "end of batch"
	s.main.Write(harness.Encode(request, "ECHO", marker))
	replies := make([]harness.Reply, len(batch))
	for i, c := range batch {
		var err error
		if replies[i], err = s.main.TryRead(); err != nil {
			d.history = append(d.history, batch[:i+1]...)
			d.fail(c[1:], fmt.Sprintf("%s gave no reply to %s: %v", s.name, c, err))
		}
	}
	if r := s.main.Read(); r.Text != marker {
		d.history = append(d.history, batch...)
		d.fail(slices.Concat(batch...), fmt.Sprintf("%s gave more replies than the last %d commands ask for: %.200s", s.name, len(batch), r))
	}
	return replies
}

// both sends one command to each server and leaves the comparison to its caller.
func (d *duel) both(c command) (want, got harness.Reply) {
	want, got = d.exchange(d.redis, []command{c})[0], d.exchange(d.redpoll, []command{c})[0]
	d.history = append(d.history, c)
	return want, got
}

func (d *duel) compareReplies(batch []command, want, got []harness.Reply) {
	var queue []command
	for i, c := range batch {
		d.history = append(d.history, c)
		switch {
		case c.is("MULTI") && want[i].Kind == harness.Status:
			queue = nil
		case want[i].Kind == harness.Status && want[i].Text == "QUEUED":
			queue = append(queue, c)
		case c.is("EXEC") && len(want[i].Elems) > 0 && got[i].Kind == want[i].Kind && len(got[i].Elems) == len(want[i].Elems):
			for j, inner := range queue {
				d.compareReply(inner, want[i].Elems[:j+1], got[i].Elems[j])
			}
			continue
		}
		d.compareReply(c, want[:i+1], got[i])
	}
}

// compareReply takes Redis's replies up to the one to c, since the one before may name an encoding.
func (d *duel) compareReply(c command, replies []harness.Reply, got harness.Reply) {
	want := replies[len(replies)-1]
	if want.Equal(got) {
		return
	}
	c = c.relayed()
	hashed := orderFollowsEncoding(c) && len(replies) > 1 && replies[len(replies)-2].Text == "hashtable"
	match := matchFor(c, hashed)
	if want.Kind != got.Kind || want.Kind == harness.Error || !match.holds(want, got) {
		d.differ(c, match.name, want, got)
	}
}

// comparePushes checks the messages and notifications that a batch caused.
func (d *duel) comparePushes(batch []command) {
	// Patterns that match one message are served in hash order.
	want, got := drain(d.redis.subscriber).Sorted(1), drain(d.redpoll.subscriber).Sorted(1)
	if !want.Equal(got) {
		d.fail(nil, fmt.Sprintf("published messages differ\n%s", difference(want, got)))
	}

	want, got = drain(d.redis.events), drain(d.redpoll.events)
	if slices.ContainsFunc(batch, func(c command) bool { return c.relayed().is("SORT", "SORT_RO") && (c.has("BY") || c.has("GET")) }) {
		// SORT looks its patterns up in the order of the collection, which may be hash order.
		want.Elems, got.Elems = slices.DeleteFunc(want.Elems, isKeyMiss), slices.DeleteFunc(got.Elems, isKeyMiss)
	}
	if !want.Equal(got) {
		var keys []string
		at := firstDifference(want.Elems, got.Elems)
		for _, events := range [][]harness.Reply{want.Elems, got.Elems} {
			if at < len(events) {
				for _, text := range events[at].Texts() {
					_, key, _ := strings.Cut(text, "__:")
					keys = append(keys, text, key)
				}
			}
		}
		keys = slices.DeleteFunc(keys, func(key string) bool { return key == "" })
		d.fail(keys, fmt.Sprintf("notifications differ after a batch of %d commands\n%s", len(batch), difference(want, got)))
	}
}

func isKeyMiss(event harness.Reply) bool {
	return slices.ContainsFunc(event.Elems, func(part harness.Reply) bool { return strings.HasSuffix(part.Text, "keymiss") })
}

// drain returns what a subscriber has been sent so far, as one array.
func drain(c *harness.Client) harness.Reply {
	const marker = "drained"
	c.Send("PING", marker)
	all := harness.Reply{Kind: harness.Array}
	for {
		r := c.Read()
		if r.Text == marker || len(r.Elems) == 2 && r.Elems[1].Text == marker {
			return all
		}
		all.Elems = append(all.Elems, r)
	}
}

func (d *duel) compareData() {
	want, got := d.redis.server.Dump(d.t), d.redpoll.server.Dump(d.t)
	all := maps.Clone(want)
	maps.Copy(all, got)
	for key := range all {
		w, g := want[key], got[key]
		if w.Type == "stream" {
			w.Value, g.Value = timeless(w.Value, false), timeless(g.Value, false)
		}
		if !maps.EqualFunc(w.FieldDeadlines, g.FieldDeadlines, sameTimeText(sameDeadline, 1000)) {
			d.fail([]string{key.Name}, fmt.Sprintf("field deadlines of %q in database %d differ\n  Redis:   %.40q\n  Redpoll: %.40q",
				key.Name, key.DB, w.FieldDeadlines, g.FieldDeadlines))
		}
		if w.Type != g.Type || !sameDeadline(w.DeadlineMs, g.DeadlineMs, 1000) || !w.Value.Equal(g.Value) {
			d.fail([]string{key.Name}, fmt.Sprintf("key %q in database %d differs: type %q and deadline %d in Redis, %q and %d in Redpoll\n%s",
				key.Name, key.DB, w.Type, w.DeadlineMs, g.Type, g.DeadlineMs, difference(w.Value, g.Value)))
		}
	}
}

func (d *duel) differ(c command, match string, want, got harness.Reply) {
	d.fail(c[1:], fmt.Sprintf("replies differ (match: %s) to %s\n%s", match, c, difference(want, got)))
}

// fail ends the test with the last commands that named any of the keys, or changed the database.
func (d *duel) fail(keys []string, problem string) {
	// Among a command's arguments, the ordinary keys are those with a colon.
	if named := slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		return !strings.Contains(key, ":") && (key == "" || !slices.Contains(oddKeys, key))
	}); len(named) > 0 {
		keys = named
	}
	var lines []string
	for i := len(d.history) - 1; i >= 0 && len(lines) < 20; i-- {
		c := d.history[i]
		if i >= len(d.history)-3 || c.is("SELECT", "SWAPDB", "FLUSHDB", "FLUSHALL", "WATCH") ||
			slices.ContainsFunc(c[1:], func(arg string) bool { return slices.Contains(keys, arg) }) {
			lines = append(lines, fmt.Sprintf("%7d  %s", i, c))
		}
	}
	slices.Reverse(lines)
	d.t.Fatalf("%s\nseed %d (%s); repeat with -seed %d -seeds 1\nlast related commands:\n%s",
		problem, d.seed, d.setup, d.seed, strings.Join(lines, "\n"))
}

// difference shows two replies around the place where they part.
func difference(want, got harness.Reply) string {
	note := ""
	if at := firstDifference(want.Elems, got.Elems); at > 2 {
		note = fmt.Sprintf("of %d and %d elements, from element %d:\n", len(want.Elems), len(got.Elems), (at-1)&^1)
		want.Elems, got.Elems = want.Elems[(at-1)&^1:], got.Elems[(at-1)&^1:]
	}
	w, g := want.String(), got.String()
	from := 0
	for from < min(len(w), len(g)) && w[from] == g[from] {
		from++
	}
	from = max(0, from-200)
	return fmt.Sprintf("%s  Redis:   %.500s\n  Redpoll: %.500s", note, w[from:], g[from:])
}

func firstDifference(a, b []harness.Reply) int {
	at := 0
	for at < min(len(a), len(b)) && a[at].Equal(b[at]) {
		at++
	}
	return at
}
