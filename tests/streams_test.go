package tests

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

var (
	portableStreamPatterns = slices.Concat(commonStreamPatterns, newerStreamPatterns)
	allStreamPatterns      = slices.Concat(portableStreamPatterns, novelStreamPatterns)
	smallBlocks            = harness.Settings{"stream-node-max-entries": "6", "stream-node-max-bytes": "200"}
)

// timeless blanks the numbers in a reply that depend on the clock, and the size of Redis's own tree.
func timeless(r harness.Reply, idleTimes bool) harness.Reply {
	r.Elems = slices.Clone(r.Elems)
	for i, e := range r.Elems {
		n, _ := strconv.ParseInt(e.Text, 10, 64)
		switch {
		case e.Kind != harness.Integer:
			e = timeless(e, idleTimes)
		case n > 1e12 && n < futureMs:
			e.Text = "ages"
		case n >= 0 && idleTimes && i == 2 && len(r.Elems) == 4,
			n >= 0 && i > 0 && slices.Contains([]string{"idle", "inactive", "radix-tree-keys", "radix-tree-nodes"}, r.Elems[i-1].Text):
			e.Text = "some"
		}
		r.Elems[i] = e
	}
	return r
}

// streamEvents returns the keyspace events since the last call.
func streamEvents(subscriber *harness.Client) (events []string) {
	for r := subscriber.Do("PING"); r.Elems[0].Text != "pong"; r = subscriber.Read() {
		events = append(events, r.Elems[2].Text+" "+r.Elems[3].Text)
	}
	return events
}

func TestStreamsAgreeWithRedis(t *testing.T) {
	for seed := range max(*seedCount/2, 2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			settings := smallBlocks.With(harness.Settings{"notify-keyspace-events": "EAmn", "appendonly": "no"})
			servers := []*member{startMember(t, harness.Redis, settings), embedMember(t, harness.Config{Settings: settings})}
			var subscribers []*harness.Client
			for _, m := range servers {
				m.Must("HELLO", strconv.Itoa(2+int(seed%2)))
				m.Must("SET", "text", "x")
				subscribers = append(subscribers, m.server.Dial(t))
				subscribers[len(subscribers)-1].Must("PSUBSCRIBE", "*")
			}
			g, history := newStreamGenerator(seed, false), []string{}
			compare := func(args ...string) {
				var outcomes [2]string
				for i, m := range servers {
					outcomes[i] = fmt.Sprint(timeless(m.Do(args...), args[0] == "XPENDING" || args[0] == "XREADGROUP"), streamEvents(subscribers[i]))
				}
				if history = append(history, fmt.Sprintf("%.40q", args)); outcomes[0] != outcomes[1] {
					t.Fatalf("%s\nRedis:   %s\nRedpoll: %s", strings.Join(history[max(len(history)-4, 0):], "\n"), outcomes[0], outcomes[1])
				}
			}
			for range 700 {
				commands := g.next(allStreamPatterns)
				if g.IntN(6) == 0 && len(commands) == 1 && strings.HasPrefix(commands[0][0], "X") {
					commands[0] = g.mangle(commands[0])
				}
				for _, args := range commands {
					compare(args...)
				}
				compare("XINFO", "STREAM", "s", "FULL")
			}
		})
	}
}

// writeStreams ignores the replies, which are TestStreamsAgreeWithRedis's business.
func writeStreams(c *harness.Client, g *streamGenerator, patterns []string, steps int) {
	var batch []byte
	count := 0
	for range steps {
		for _, args := range g.next(patterns) {
			batch, count = harness.Encode(batch, args...), count+1
		}
	}
	for c.Write(batch); count > 0; count-- {
		c.Read()
	}
}

// patternsFor returns what a master can be sent if a replica is to follow it exactly.
func patternsFor(master, replica harness.Program) (patterns []string, portable bool) {
	switch {
	case master != harness.Redpoll && master != harness.Redis:
		return commonStreamPatterns, true
	case replica == harness.Redpoll || replica == harness.Redis:
		return allStreamPatterns, false
	}
	return portableStreamPatterns, true
}

func TestStreamsReplicate(t *testing.T) {
	eachMix(t, func(t *testing.T, masterProgram, replicaProgram harness.Program) {
		master, replica := anyMember(t, masterProgram, smallBlocks), anyMember(t, replicaProgram, nil)
		patterns, portable := patternsFor(masterProgram, replicaProgram)
		g := newStreamGenerator(1, portable)
		writeStreams(master.Client, g, patterns, 300)
		// Other masters leave some changes out of their logs, so the model for a replica is one of their own.
		model := master
		if masterProgram != harness.Redpoll {
			model = anyMember(t, masterProgram, nil)
			model.follow(master)
		}
		replica.follow(master)
		for range 8 {
			master.reach(model, replica)
			requireData(t, model.server.Dump(t), replica.server, "the replica")
			writeStreams(master.Client, g, patterns, 150)
		}
		require.LessOrEqual(t, master.Info("sync_full"), "2")
	})
}

// describeStreams is all that XINFO says, but for the size of Redis's own tree.
func describeStreams(c *harness.Client) (text string) {
	for _, key := range []string{"s", "t"} {
		r := c.Do("XINFO", "STREAM", key, "FULL", "COUNT", "0")
		if r.Kind != harness.Error {
			r.Elems = slices.Delete(r.Elems, 4, 6)
		}
		text += r.String() + "\n"
	}
	return text
}

func TestStreamsSurviveRestarts(t *testing.T) {
	for _, portable := range []bool{true, false} {
		t.Run(fmt.Sprint("portable ", portable), func(t *testing.T) {
			t.Parallel()
			patterns, programs := allStreamPatterns, []harness.Program{harness.Redpoll, harness.Redis}
			if portable {
				patterns, programs = portableStreamPatterns, append([]harness.Program{harness.Redpoll}, harness.Peers...)
			}
			m, g := embedMember(t, harness.Config{Settings: smallBlocks.With(withLog).With(harness.Settings{"appendfsync": "always"})}), newStreamGenerator(2, portable)
			writeStreams(m.Client, g, patterns, 500)
			m.Must("BGREWRITEAOF")
			writeStreams(m.Client, g, patterns, 500)
			m.WaitSaved()
			m.Must("SAVE")
			want := m.server.Dump(t)
			for _, program := range programs {
				t.Run(string(program), func(t *testing.T) {
					requireLoads(t, program, copyOf(t, m.dir, logDirName), withLog, want)
					requireLoads(t, program, copyOf(t, m.dir, dumpName), withoutLog, want)
				})
			}
			restarted := harness.StartRedpoll(t, harness.Config{Dir: copyOf(t, m.dir, dumpName), Settings: withoutLog})
			require.Equal(t, describeStreams(m.Client), describeStreams(restarted.Dial(t)))
		})
	}
}

func TestStreamSnapshotIgnoresLaterWrites(t *testing.T) {
	m, g := embedMember(t, harness.Config{Settings: smallBlocks.With(withoutLog)}), newStreamGenerator(3, false)
	writeStreams(m.Client, g, allStreamPatterns, 500)
	writeStreams(m.Client, g, []string{"XADD s next pairs"}, 30)
	want := describeStreams(m.Client)
	// Commands of one batch run before the snapshot has read anything.
	batch, count := harness.Encode(nil, "BGSAVE"), 1
	for ; count < 100; count++ {
		batch = harness.Encode(batch, g.expand(g.oneOf(newerStreamPatterns...))...)
	}
	for m.Write(batch); count > 0; count-- {
		m.Read()
	}
	m.WaitSaved()
	require.NotEqual(t, want, describeStreams(m.Client))
	restarted := harness.StartRedpoll(t, harness.Config{Dir: copyOf(t, m.dir, dumpName), Settings: withoutLog})
	require.Equal(t, want, describeStreams(restarted.Dial(t)))
}

func TestStreamPayloadsMoveBothWays(t *testing.T) {
	for _, program := range append([]harness.Program{harness.Redpoll}, harness.Peers...) {
		t.Run(string(program), func(t *testing.T) {
			t.Parallel()
			ours, theirs := embedMember(t, harness.Config{Settings: smallBlocks}), anyMember(t, program, smallBlocks)
			lossless := program == harness.Redpoll
			for _, way := range [][2]*member{{ours, theirs}, {theirs, ours}} {
				from, to := way[0], way[1]
				patterns, portable := patternsFor(from.program, to.program)
				g := newStreamGenerator(4, portable)
				from.Must("FLUSHALL")
				for range 12 {
					writeStreams(from.Client, g, patterns, 100)
					to.Must("FLUSHALL")
					for _, key := range from.Must("KEYS", "*").Texts() {
						to.Must("RESTORE", key, "0", from.Must("DUMP", key).Text)
					}
					requireData(t, from.server.Dump(t), to.server, "restored")
					if lossless {
						require.Equal(t, describeStreams(from.Client), describeStreams(to.Client))
					}
				}
			}
		})
	}
}

// A replica derives IDMPAUTO's token for itself, so after a failover it must be the one that Redis derived.
func TestStreamContentTokensAreThoseOfRedis(t *testing.T) {
	redis, redpoll := startMember(t, harness.Redis, nil), embedMember(t, harness.Config{})
	add := []string{"XADD", "s", "IDMPAUTO", "p", "*", "a", "b", "12", strings.Repeat("v", 3000), "a", "b"}
	id := redis.Must(add...)
	redpoll.Must("RESTORE", "s", "0", redis.Must("DUMP", "s").Text)
	redpoll.Expect(id.String(), add...)
	redpoll.Expect("(integer) 1", "XLEN", "s")
}

// Redis 7.0 and Valkey refuse ACKED, and must lose the same entries without it.
func TestTrimsThatLeaveGapsReplicate(t *testing.T) {
	t.Parallel()
	master := embedMember(t, harness.Config{Settings: smallBlocks})
	replicas := []*member{embedMember(t, harness.Config{})}
	for _, peer := range harness.Peers {
		replicas = append(replicas, startMember(t, peer, nil))
	}
	for _, replica := range replicas {
		replica.follow(master)
	}
	for _, trim := range []command{{"XTRIM", "s", "MAXLEN", "0", "ACKED"}, {"XADD", "s", "ACKED", "MINID", "250", "999", "f", "v"}} {
		master.Must("DEL", "s")
		for i := range 300 {
			master.Must("XADD", "s", strconv.Itoa(i+1), "f", "v")
		}
		master.Must("XGROUP", "CREATE", "s", "g", "$")
		master.Must("XCLAIM", "s", "g", "c", "0", "20", "30", "FORCE")
		master.Must(trim...)
		want := master.Must("XRANGE", "s", "-", "+")
		require.Less(t, len(want.Elems), 100)
		require.Equal(t, []string{"20-0", "f", "v", "30-0"}, want.Texts()[:4])
		master.reach(replicas...)
		for _, replica := range replicas {
			if replica.Expect(want.String(), "XRANGE", "s", "-", "+"); replica.program == harness.Redpoll || replica.program == harness.Redis {
				master.requireCopies(replica)
			}
		}
	}
	master.requireSyncs(len(replicas), 0)
}
