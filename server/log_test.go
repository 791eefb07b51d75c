package server

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/resp"
)

// TestRepeatableForms checks what the log gets for commands that could not be run again as they are.
// Each step is a client of its own. The clock stands at 1000 s, and "later" moves it by 10.
func TestRepeatableForms(t *testing.T) {
	for _, test := range []struct{ setup, run, want string }{
		{"", "set k v; GET k; DEL none; SADD k x", "set k v"},
		{"", "SET k v NX GET EX 5", "SET k v PXAT 1005000"},
		{"", "SETEX k 5 v; PSETEX k 5 v; GETSET k w", "SET k v PXAT 1005000; SET k v PXAT 1000005; SET k w"},
		{"SET k v", "SET k w IFEQ v; SET k x IFEQ v; SET k y PXAT 1", "SET k w; DEL k"},
		{"", "MSETEX 2 a 1 b 2 EX 5", "MULTI; SET a 1 PXAT 1005000; SET b 2 PXAT 1005000; EXEC"},
		{"SET k v", "EXPIRE k 5; EXPIRE k 1 GT; GETEX k PERSIST; GETEX k PX 7; PEXPIREAT k 1", "PEXPIREAT k 1005000; PERSIST k; PEXPIREAT k 1000007; DEL k"},
		{"MSET a 1 b 2", "GETDEL a; DELEX b IFEQ 2", "DEL a; DEL b"},
		{"", "INCRBYFLOAT k 1.5; HINCRBYFLOAT h f 1.5; INCREX n EX 5", "SET k 1.5 KEEPTTL; HSET h f 1.5; SET n 1 PXAT 1005000"},
		{"HSET h f v", "HGETDEL h FIELDS 1 f", "HDEL h f"},
		{"SADD s a; SADD t a b", "SPOP s; SPOP t 2", "SREM s a; DEL t"},
		{"RPUSH l a b c d e", "BLPOP x l 0; LMPOP 1 l RIGHT COUNT 2; BLMOVE l m LEFT LEFT 0; BRPOPLPUSH l m 0",
			"LPOP l; RPOP l 2; LMOVE l m LEFT LEFT; RPOPLPUSH l m"},
		{"ZADD z 1 a 2 b", "BZPOPMAX z 0; BZMPOP 0 1 z MIN COUNT 9", "ZPOPMAX z; ZPOPMIN z 1"},
		{"BRPOP l 0", "LPUSH l a", "LPUSH l a; RPOP l"},
		{"SET a a; SET b b", "BITOP DIFF d a b; BITOP OR d a b", "SET d \x01; BITOP OR d a b"},
		{"ZADD z 5 a", "ZUNIONSTORE d 1 z AGGREGATE COUNT", "MULTI; DEL d; ZADD d 1 a; EXEC"},
		{"SET k 5 EX 1; later", "INCR k", "MULTI; DEL k; INCR k; EXEC"},
		{"", "MULTI|GET k|INCR k|EXEC; MULTI|INCR k|SELECT 3|INCR k|EXEC", "INCR k; MULTI; INCR k; SELECT 3; INCR k; EXEC"},
		{"", "FLUSHALL; BITFIELD k OVERFLOW FAIL SET u1 0 9", "FLUSHALL; BITFIELD k OVERFLOW FAIL SET u1 0 9"},
	} {
		t.Run(test.run, func(t *testing.T) {
			now := time.Unix(1000, 0)
			e := assembled(t, Options{Now: func() time.Time { return now }}).engine
			lane := e.NewLane(func() {})
			run := func(steps string) {
				for step := range strings.SplitSeq(steps, "; ") {
					if step == "later" {
						now = now.Add(10 * time.Second)
						continue
					}
					lane.Feed(lane.Connect(engine.Peer{Local: true}), []byte(strings.ReplaceAll(step, "|", "\n")+"\n"))
					lane.Run()
				}
			}
			run(test.setup)
			var log []byte
			e.SetLog(func(head, tail []byte) { log = append(append(log, head...), tail...) })
			run(test.run)
			assert.Equal(t, test.want, strings.Replace(readable(t, log), "SELECT 0; ", "", 1))
		})
	}
}

func readable(t *testing.T, log []byte) string {
	var commands []string
	for parser := (resp.Parser{MaxBulk: len(log)}); len(log) > 0; {
		args, size, err := parser.Parse(log, nil)
		require.NoError(t, err)
		require.NotZero(t, size)
		commands, log = append(commands, strings.Join(texts(args), " ")), log[size:]
	}
	return strings.Join(commands, "; ")
}
