package server

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/resp"
)

// BenchmarkEngine times requests from bytes to bytes, without the sockets. In a
// command, K and M stand for a key's and a member's number, S for a score and V for a value.
//
// locked-ns/op is the time in Lane.Run, which holds the engine's lock for all but
// its first and last few instructions. A batch comes from pipelining clients, from
// many that each send one command, or from a lone one.
func BenchmarkEngine(b *testing.B) {
	const (
		text  = "SET key:K V"
		user  = "HSET user:K name V age S city S visits S score S"
		tag   = "SADD tag:K item:M"
		board = "ZADD board:K S player:M"
		event = "XADD events:K MAXLEN ~ 1000 * job V"
		queue = "RPUSH queue:K V"
	)
	for _, row := range []struct {
		name          string
		keys, members int
		fill, run     string
	}{
		{"get", 1e6, 1, text, "GET key:K"},
		{"set", 1e6, 1, text, text},
		{"set-ex", 1e6, 1, text, text + " EX 3600"},
		{"incr", 1e6, 1, "INCR n:K", "INCR n:K"},
		{"mget", 1e6, 1, text, "MGET key:K key:K key:K key:K key:K"},
		{"multi", 1e6, 1, "INCR n:K", "MULTI; INCR n:K; DECR n:K; EXEC"},
		{"queue", 1, 1e5, queue, "LPUSH queue:K V; RPOP queue:K"},
		{"lrange", 2000, 200, queue, "LRANGE queue:K 0 49"},
		{"hincrby", 3e5, 1, user, "HINCRBY user:K visits 1"},
		{"hgetall", 3e5, 1, user, "HGETALL user:K"},
		{"sadd-srem", 100, 1e4, tag, tag + "; SREM tag:K item:M"},
		{"sismember", 100, 1e4, tag, "SISMEMBER tag:K item:M"},
		{"sintercard", 1000, 500, tag, "SINTERCARD 2 tag:K tag:K"},
		{"zadd", 1, 1e6, board, board},
		{"zincrby", 1, 1e6, board, "ZINCRBY board:K 100 player:M"},
		{"zrevrank", 1, 1e6, board, "ZREVRANK board:K player:M"},
		{"zrange", 1, 1e6, board, "ZRANGE board:K S +inf BYSCORE LIMIT 0 20 WITHSCORES"},
		{"xadd", 100, 1000, event, event},
		{"xrange", 100, 1000, event, "XRANGE events:K - + COUNT 10"},
		{"hexpire", 1e5, 1, user, "HEXPIRE user:K S FIELDS 1 visits"},
		{"eval", 1e5, 1, "INCR n:K", "EVAL if(redis.call('INCR',KEYS[1])<tonumber(ARGV[1]))then\nreturn(redis.call('GET',KEYS[1]))end 1 n:K S"},
	} {
		b.Run(row.name, func(b *testing.B) {
			e := assembled(b, Options{}).engine
			lane := e.NewLane(func() {})
			clients := make([]*engine.Client, 50)
			for i := range clients {
				clients[i] = lane.Connect(engine.Peer{Local: true})
			}
			var pieces [][]byte
			start, locked := time.Now(), time.Duration(0)
			send := func(wires ...[]byte) {
				for i, wire := range wires {
					lane.Feed(clients[i], wire)
				}
				for lane.Pending() {
					// Since reads only the monotonic clock, which halves what timing adds.
					before := time.Since(start)
					served := lane.Run()
					locked += time.Since(start) - before
					for _, client := range served {
						pieces = client.Outbox(pieces[:0], 1<<10)
						for _, piece := range pieces {
							client.Sent(len(piece))
						}
					}
				}
			}
			random := rand.New(rand.NewPCG(1, 2))
			const batch = 128
			var wire []byte
			for i := range row.keys * row.members {
				if wire = render(wire, row.fill, random, func() int { return i % row.keys }, func() int { return i / row.keys }); i%batch == 0 {
					send(wire)
					wire = wire[:0]
				}
			}
			send(wire)
			commands := 1 + strings.Count(row.run, ";")
			for _, shape := range []struct {
				name            string
				clients, copies int
			}{{"pipelined", 8, 32 / commands}, {"unpipelined", len(clients), 1}, {"lone", 1, 1}} {
				b.Run(shape.name, func(b *testing.B) {
					perBatch := shape.clients * shape.copies * commands
					wires := make([][]byte, (1<<19)/perBatch*shape.clients)
					for i := range wires {
						for range shape.copies {
							wires[i] = render(wires[i], row.run, random, func() int { return random.IntN(row.keys) }, func() int { return random.IntN(row.members) })
						}
					}
					locked = 0
					for unsent, next := 0, 0; b.Loop(); {
						if unsent++; unsent == perBatch {
							send(wires[next : next+shape.clients]...)
							unsent, next = 0, (next+shape.clients)%len(wires)
						}
					}
					b.ReportMetric(float64(locked)/float64(b.N), "locked-ns/op")
				})
			}
			if e.Stats.ErrorReplies > 0 {
				b.Fatal("a command failed")
			}
		})
	}
}

func render(dst []byte, commands string, random *rand.Rand, key, member func() int) []byte {
	const base = 10_000_000
	for command := range strings.SplitSeq(commands, "; ") {
		var args [][]byte
		for word := range strings.SplitSeq(command, " ") {
			switch prefix := word[:len(word)-1]; {
			case strings.HasSuffix(word, ":K"):
				word = prefix + strconv.Itoa(base+key())
			case strings.HasSuffix(word, ":M"):
				word = prefix + strconv.Itoa(base+member())
			case word == "S":
				word = strconv.Itoa(base + random.IntN(1e6))
			case word == "V":
				word = fmt.Sprintf("v%031d", random.IntN(1e6))
			}
			args = append(args, []byte(word))
		}
		dst = resp.AppendRequest(dst, args...)
	}
	return dst
}
