//go:build linux

package main

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/redcon"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func tinyOptions(args ...string) options {
	return parseOptions(append([]string{"-time", "5ms", "-rounds", "1", "-scale", "0.001", "-conns", "4", "-cpus", allowedCPUs()}, args...))
}

func TestRowsAreWellFormed(t *testing.T) {
	names := map[string]bool{}
	for _, r := range rows(tinyOptions()) {
		require.False(t, names[r.name], "two rows are named %s", r.name)
		names[r.name] = true
		for _, commands := range []string{r.fill, r.extra, r.commands, r.greeting, r.listen} {
			if commands == "" {
				continue
			}
			template := newTemplate(commands, r.data)
			wire := template.render(nil, rand.NewPCG(1, 2), place{})
			require.NotRegexp(t, `[{<][a-zA-Z]+[}>]|\x00|"`, string(wire), r.name)
			for range template.commands {
				size, request := redcon.ReadNextRESP(wire)
				require.Positive(t, request.Count, r.name)
				wire = wire[size:]
			}
			require.Empty(t, wire, r.name)
		}
	}
}

func TestRepliesAreCountedWhereverAReadEnds(t *testing.T) {
	const replies = "+OK\r\n*3\r\n$4\r\n-\r\n*\r\n$-1\r\n*0\r\n:-5\r\n*-1\r\n$0\r\n\r\n"
	for cut := range len(replies) {
		c := &client{pending: 5}
		require.NoError(t, c.count([]byte(replies[:cut])))
		require.Positive(t, c.pending, cut)
		require.NoError(t, c.count([]byte(string(c.line)+replies[cut:])))
		require.Equal(t, []int{0, 2, 1}, []int{c.pending, c.strings, c.nulls}, cut)
	}
	require.ErrorContains(t, new(client).count([]byte("*1\r\n-ERR no\r\n")), "ERR no")
}

func TestTinyRun(t *testing.T) {
	redpoll, dir := harness.Redpoll.Require(t), t.TempDir()
	results, chart := filepath.Join(dir, "results.csv"), filepath.Join(dir, "chart.svg")
	var live, merged strings.Builder
	require.NoError(t, run(tinyOptions("-out", results, "-rows",
		`^(piped/[gs]et|tls/get|streams/.*/10|pubsub/patterns/10|queue/workers/10|scan/keys|latency/get|growth|memory/tags)$`,
		redpoll, redpoll), &live), &live)
	require.NoError(t, run(tinyOptions("-from", results, "-from", results, "-chart", chart), &merged))
	for _, printed := range []string{live.String(), merged.String()} {
		require.Regexp(t, `all rows +16 `, printed)
	}
	picture, err := os.ReadFile(chart)
	require.NoError(t, err)
	require.Contains(t, string(picture), "pubsub")
}

func TestAFailedRowSparesTheOthers(t *testing.T) {
	o, redpoll := tinyOptions(), harness.Redpoll.Require(t)
	good := rows(o)[0]
	differing, refused := good, good
	differing.commands, refused.commands = "CONFIG GET port", "INCR key:{k}"
	rep := &report{out: t.Output()}
	for bunch := []row{differing, good, refused}; len(bunch) > 0; {
		bunch = measureBunch(bunch, []string{redpoll, redpoll}, rep)
	}
	require.Len(t, rep.figures, 1)
	err := rep.finish(o)
	require.ErrorContains(t, err, "replies differ")
	require.ErrorContains(t, err, "not an integer")
}

func TestAStallIsChargedToEveryBatchThatWasDue(t *testing.T) {
	r := rows(tinyOptions())[0]
	r.conns, r.depth = 1, 1
	s, err := startFilled(harness.Redpoll.Require(t), r.data)
	require.NoError(t, err)
	defer s.discard()
	c, err := gather(s, r)
	require.NoError(t, err)
	defer c.close()
	require.NoError(t, c.clients[0].send([]byte("BLPOP nothing 0.2\r\n"), 1))
	res, err := c.paced(10_000, 100)
	require.NoError(t, err)
	require.Greater(t, percentiles(res.waits)[0], float64(50*time.Millisecond/time.Microsecond))
}
