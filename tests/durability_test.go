package tests

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/server"
	"github.com/redpoll/redpoll/tests/internal/harness"
)

// A ledger is one writer's list of 1, 2, 3 and so on. Every other writer also
// keeps a count, which changes in one transaction with the list.
type ledger struct {
	key          string
	counted      bool
	acknowledged atomic.Int64
}

// write goes on until the connection breaks.
func (l *ledger) write(t *testing.T, c *harness.Client) {
	for {
		n := strconv.FormatInt(l.acknowledged.Load()+1, 10)
		batch, want := []command{{"RPUSH", l.key, n}}, "(integer) "+n
		if l.counted {
			batch, want = []command{{"MULTI"}, batch[0], {"INCR", l.key + ":count"}, {"EXEC"}}, "["+want+", "+want+"]"
		}
		reply, err := tryBatch(c, batch...)
		if err != nil || !assert.Equal(t, want, reply.String()) {
			return
		}
		l.acknowledged.Add(1)
	}
}

// tryBatch returns the last reply.
func tryBatch(c *harness.Client, batch ...command) (reply harness.Reply, err error) {
	err = c.TryWrite([]byte(encodeAll(batch...)))
	for i := 0; i < len(batch) && err == nil; i++ {
		reply, err = c.TryRead()
	}
	return reply, err
}

func encodeAll(batch ...command) string {
	var text []byte
	for _, cmd := range batch {
		text = harness.Encode(text, cmd...)
	}
	return string(text)
}

func (l *ledger) audit(t *testing.T, c *harness.Client) {
	t.Helper()
	items := c.Must("LRANGE", l.key, "0", "-1").Texts()
	// The write that was under way may have been kept too.
	require.Contains(t, []int64{0, 1}, int64(len(items))-l.acknowledged.Load(), "%s has %d items", l.key, len(items))
	for i, item := range items {
		require.Equal(t, strconv.Itoa(i+1), item, l.key)
	}
	if l.counted && len(items) > 0 {
		require.Equal(t, strconv.Itoa(len(items)), c.Must("GET", l.key+":count").Text, "a transaction was split")
	}
	l.acknowledged.Store(int64(len(items)))
}

func TestKillsLoseNothingAcknowledged(t *testing.T) {
	t.Parallel()
	for seed, policy := range []string{"always", "everysec", "no"} {
		t.Run(policy, func(t *testing.T) {
			t.Parallel()
			const rounds = 12
			random, dir := rand.New(rand.NewPCG(uint64(seed), 0)), t.TempDir()
			var ledgers []*ledger
			for i := range 6 {
				ledgers = append(ledgers, &ledger{key: fmt.Sprint("ledger:", i), counted: i%2 == 0})
			}
			for round := 0; ; round++ {
				p := harness.Redpoll.Start(t, dir, harness.Settings{"appendfsync": policy})
				c := p.Dial(t)
				for _, l := range ledgers {
					l.audit(t, c)
				}
				if round == rounds {
					return
				}
				var writers sync.WaitGroup
				for _, l := range ledgers {
					own := p.Dial(t)
					writers.Go(func() { l.write(t, own) })
				}
				for range 1 + random.IntN(4) {
					c.Do([]string{"BGREWRITEAOF", "BGREWRITEAOF", "BGSAVE", "PING"}[random.IntN(4)]) // It is refused if one is running.
					goal := ledgers[0].acknowledged.Load() + 1 + random.Int64N(1<<random.IntN(6))
					harness.WaitFor(t, "more writes", func() bool { return ledgers[0].acknowledged.Load() >= goal })
				}
				// Sent last so that some kills land in a rewrite's first steps.
				c.Do([]string{"BGREWRITEAOF", "PING"}[random.IntN(2)])
				p.Kill()
				writers.Wait()
			}
		})
	}
}

func TestWaysToStop(t *testing.T) {
	t.Parallel()
	noSchedule := harness.Settings{"save": ""}
	for name, test := range map[string]struct {
		settings harness.Settings
		signal   syscall.Signal
		options  []string
		saves    bool
	}{
		"SIGTERM":             {signal: syscall.SIGTERM, saves: true},
		"SIGINT":              {signal: syscall.SIGINT, saves: true},
		"SIGTERM unscheduled": {signal: syscall.SIGTERM, settings: noSchedule},
		"SIGTERM as nosave":   {signal: syscall.SIGTERM, settings: harness.Settings{"shutdown-on-sigterm": "nosave"}},
		"SIGINT as save":      {signal: syscall.SIGINT, settings: noSchedule.With(harness.Settings{"shutdown-on-sigint": "save"}), saves: true},
		"plain":               {saves: true},
		"plain unscheduled":   {settings: noSchedule},
		"SAVE unscheduled":    {options: []string{"SAVE"}, settings: noSchedule, saves: true},
		"NOSAVE":              {options: []string{"NOSAVE"}},
		"NOW FORCE":           {options: []string{"now", "force"}, saves: true},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			p := harness.Redpoll.Start(t, dir, test.settings)
			p.Dial(t).Must("SET", "k", "v")
			want := p.Dump(t)
			if test.signal != 0 {
				p.Signal(test.signal)
				require.Zero(t, p.Wait(), p.Log())
			} else {
				p.Shutdown(test.options...)
			}
			if test.saves {
				requireLoads(t, harness.Redpoll, copyOf(t, dir, dumpName), withoutLog, want)
			} else {
				require.NoFileExists(t, filepath.Join(dir, dumpName))
			}
			requireLoads(t, harness.Redpoll, dir, withLog, want)
		})
	}
}

func TestFailedSaveKeepsTheServerAndTheLastFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	p := harness.Redpoll.Start(t, dir, nil)
	c := p.Dial(t)
	c.Expect("(error) ERR syntax error", "SHUTDOWN", "SAVE", "NOSAVE")
	c.Expect("(error) ERR No shutdown in progress.", "SHUTDOWN", "ABORT")
	c.Expect("OK", "SAVE")
	good := readFile(t, filepath.Join(dir, dumpName))
	c.Must("SET", "k", "v")

	// Unlike a lack of permission, this stops root too.
	obstacle := filepath.Join(dir, "temp-"+dumpName)
	writeFile(t, filepath.Join(obstacle, "file"), "")
	c.Expect("(error) ERR Errors trying to SHUTDOWN. Check logs.", "SHUTDOWN")
	p.Signal(syscall.SIGTERM)
	harness.WaitFor(t, "the signal to be declined", func() bool { return strings.Count(p.Log(), "not stopping") == 2 })
	require.Equal(t, "err", c.Info("rdb_last_bgsave_status"))
	require.Contains(t, c.Do("SET", "k", "other").Text, "MISCONF")
	c.Expect(`"v"`, "GET", "k")
	c.Send("SHUTDOWN", "FORCE")
	c.ExpectClosed()
	require.Equal(t, 1, p.Wait())
	require.Equal(t, good, readFile(t, filepath.Join(dir, dumpName)))

	require.NoError(t, os.RemoveAll(obstacle))
	harness.Redpoll.Start(t, dir, nil).Dial(t).Expect(`"v"`, "GET", "k")
}

func TestSecondServerOnADirectoryIsRefused(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first := harness.Redpoll.Start(t, dir, nil)
	requireRefusal(t, dir, nil, "another server", dir)
	requireRefusal(t, dir, withoutLog.With(harness.Settings{"save": ""}), "another server")
	first.Dial(t).Expect("OK", "SET", "k", "v")
	first.Kill()

	next := harness.Redpoll.Start(t, dir, nil)
	next.Dial(t).Expect(`"v"`, "GET", "k")
	require.Regexp(t, `msg=loaded from=\S+appendonlydir keys=1 `, next.Log())
	require.Regexp(t, `appendonly=yes appendfsync=always fsync=\d`, next.Log())
}

func TestLogIsSwitchedAndRewrittenWhileRunning(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	p := harness.Redpoll.Start(t, dir, withoutLog.With(harness.Settings{"appendfsync": "everysec"}))
	c := p.Dial(t)
	for i, on := range []string{"yes", "no", "yes"} {
		fillSample(c, strconv.Itoa(i))
		c.Must("CONFIG", "SET", "appendonly", on)
		c.WaitSaved()
	}
	rewrites := c.Info("aof_rewrites")
	c.Must("CONFIG", "SET", "auto-aof-rewrite-min-size", "1")
	c.Must("SET", "large", strings.Repeat("x", 1<<20))
	harness.WaitFor(t, "an automatic rewrite", func() bool { return c.Info("aof_rewrites") != rewrites })
	c.Must("CONFIG", "SET", "save", "1 1")
	harness.WaitFor(t, "a scheduled snapshot", func() bool { return c.Info("rdb_changes_since_last_save") == "0" })
	require.FileExists(t, filepath.Join(dir, dumpName))
	c.Must("DEL", "large")
	c.Expect("[(integer) 1, (integer) 0]", "WAITAOF", "1", "0", "0")
	want := p.Dump(t)
	p.Kill()
	requireLoads(t, harness.Redpoll, dir, withLog, want)
}

func TestClientsAreToldOfLoading(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeSample(t, harness.Redpoll, dir, withoutLog, "a", "SAVE")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	c := harness.Server{Network: "tcp", Address: listener.Addr().String()}.Dial(t)
	// New calls Progress on this goroutine, so the loading stands still meanwhile.
	var refusal, total string
	s, err := server.New(server.Options{Dir: dir, Listener: listener, Progress: func(int64, int64) {
		refusal, total = c.Do("GET", "count").Text, c.Info("loading_total_bytes")
	}})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	require.Contains(t, refusal, "LOADING")
	require.Equal(t, strconv.Itoa(len(readFile(t, filepath.Join(dir, dumpName)))), total)
	c.Expect(`"1"`, "GET", "count")
}
