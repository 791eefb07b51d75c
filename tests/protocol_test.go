package tests

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

func TestMalformedRequestClosesOnlyItsConnection(t *testing.T) {
	// One byte over, so that the server has read everything when it hangs up and no reset eats the error.
	const tooLong = 64<<10 + 1
	cases := []struct{ name, request, problem string }{
		{"count is text", "*two\r\n", "invalid multibulk length"},
		{"count is huge", "*2147483648\r\n", "invalid multibulk length"},
		{"count never ends", "*" + strings.Repeat("1", tooLong-1), "too big mbulk count string"},
		{"argument is not a string", "*1\r\n:1\r\n", "expected '$', got ':'"},
		{"length is null", "*1\r\n$-1\r\n", "invalid bulk length"},
		{"length is empty", "*1\r\n$\r\n", "invalid bulk length"},
		{"length is over the limit", "*1\r\n$1073741825\r\n", "invalid bulk length"},
		{"length is the largest integer", "*1\r\n$9223372036854775807\r\n", "invalid bulk length"},
		{"length wraps around", "*1\r\n$18446744073709551620\r\n", "invalid bulk length"},
		{"quote is open", "SET k \"v\r\n", "unbalanced quotes in request"},
		{"text follows a quote", "SET k 'v'w\r\n", "unbalanced quotes in request"},
		{"line never ends", strings.Repeat("a", tooLong), "too big inline request"},
	}
	eachServer(t, nil, func(t *testing.T, s harness.Server) {
		bystander := s.Dial(t)
		for i, test := range cases {
			t.Run(test.name, func(t *testing.T) {
				c := s.Dial(t)
				c.Write([]byte("ECHO before\r\n" + test.request))
				c.ExpectNext(`"before"`)
				c.ExpectNext("(error) ERR Protocol error: " + test.problem)
				c.ExpectClosed()
			})
			bystander.Expect("(integer) "+strconv.Itoa(i+1), "INCR", "served")
		}
	})
}

func TestUnfinishedRequestStallsNobody(t *testing.T) {
	eachServer(t, nil, func(t *testing.T, s harness.Server) {
		for _, request := range []string{"*2147483647\r\n", "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$100000000\r\nabc", "SET k v"} {
			c := s.Dial(t)
			c.Write([]byte("PING\r\n" + request))
			c.ExpectNext("PONG")
			s.Dial(t).Expect("(nil)", "GET", "k")
		}
	})
}

func TestStreamParsesAlikeWhereverItIsCut(t *testing.T) {
	exchanges := []struct{ request, reply string }{
		{"*3\r\n$3\r\nSET\r\n$0\r\n\r\n$12\r\n*1\r\n$4\r\nQUIT\r\n", "OK"},
		{"\r\n\n  \r\nGET \"\"\n", `"*1\r\n$4\r\nQUIT"`},
		{"*0\r\n*-1\r\n  echo \t \"a\\x41\\n\\\"\"  \r\n", `"aA\n\""`},
		{"ECHO 'it\\'s \\n'\r\n", `"it's \\n"`},
		{"*1\r\n$4\r\nping\r\n", "PONG"},
	}
	var stream []byte
	for _, e := range exchanges {
		stream = append(stream, e.request...)
	}
	eachServer(t, nil, func(t *testing.T, s harness.Server) {
		c, other := s.Dial(t), s.Dial(t)
		deliver := func(pieces ...[]byte) {
			for _, piece := range pieces {
				c.Write(piece)
				// A round trip elsewhere lets the server read this piece alone, and reuse its buffers.
				other.Expect(`"between"`, "ECHO", "between")
			}
			for _, e := range exchanges {
				require.Equal(t, e.reply, c.Read().String(), "first piece %q", pieces[0])
			}
		}
		for cut := 1; cut < len(stream); cut++ {
			deliver(stream[:cut], stream[cut:])
		}
		deliver(slices.Collect(slices.Chunk(stream, 1))...)
	})
}

func TestLongPipelineIsAnsweredWithoutBeingRead(t *testing.T) {
	commands := 1_000_000
	if testing.Short() {
		commands /= 10
	}
	eachServer(t, nil, func(t *testing.T, s harness.Server) {
		c := s.Dial(t)
		thousand := slices.Repeat(harness.Encode(nil, "INCR", "n"), 1000)
		for range commands / 1000 {
			c.Write(thousand)
		}
		for i := 1; i <= commands; i++ {
			if r := c.Read(); r.Kind != harness.Integer || r.Text != strconv.Itoa(i) {
				t.Fatalf("reply %d is %s", i, r)
			}
		}
	})
}

func TestImpossibleCountIsRefused(t *testing.T) {
	eachServer(t, nil, func(t *testing.T, s harness.Server) {
		c := s.Dial(t)
		c.Must("SADD", "set", "a")
		c.Must("HSET", "hash", "a", "1")
		c.Must("ZADD", "zset", "1", "a")
		for name, key := range map[string]string{"SRANDMEMBER": "set", "HRANDFIELD": "hash", "ZRANDMEMBER": "zset"} {
			assert.Equal(t, harness.Error, c.Do(name, key, "-9000000000000").Kind, name)
			c.Expect(`["a", "a"]`, name, key, "-2")
		}
	})
}

// Plain backtracking would try about 10^40 ways to place the stars, and outlast any patience.
func TestPathologicalGlobEnds(t *testing.T) {
	name, stars := strings.Repeat("a", 200), strings.Repeat("*a", 40)
	eachServer(t, nil, func(t *testing.T, s harness.Server) {
		c := s.Dial(t)
		c.Must("SADD", name, name)
		c.Expect("[]", "KEYS", stars+"b")
		c.Expect(`["`+name+`"]`, "KEYS", stars)
		c.Expect(`["0", []]`, "SSCAN", name, "0", "MATCH", stars+"b")
		s.Dial(t).Must("PSUBSCRIBE", stars+"b")
		c.Expect("(integer) 0", "PUBLISH", name, "message")
	})
}
