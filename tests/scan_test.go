package tests

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

// scannable says how to fill, empty and walk one kind of table.
type scannable struct {
	scan, add, remove command
	entry             func(name string) []string
}

func TestScanReturnsAllThatStayed(t *testing.T) {
	alone := func(name string) []string { return []string{name} }
	valued := func(name string) []string { return []string{name, "1"} }
	scored := func(name string) []string { return []string{"1", name} }
	for _, table := range []scannable{
		{command{"SCAN"}, command{"MSET"}, command{"DEL"}, valued},
		{command{"HSCAN", "k"}, command{"HSET", "k"}, command{"HDEL", "k"}, valued},
		{command{"SSCAN", "k"}, command{"SADD", "k"}, command{"SREM", "k"}, alone},
		{command{"ZSCAN", "k"}, command{"ZADD", "k"}, command{"ZREM", "k"}, scored},
	} {
		t.Run(table.scan.name(), func(t *testing.T) {
			eachServer(t, nil, func(t *testing.T, s harness.Server) { scanUnderChurn(t, s.Dial(t), table) })
		})
	}
}

func scanUnderChurn(t *testing.T, c *harness.Client, table scannable) {
	const staying, wave, wavesUp, maxPages = 2000, 4000, 8, 10_000
	names := func(prefix string, n int) (names []string) {
		for i := range n {
			names = append(names, fmt.Sprint(prefix, ":", i))
		}
		return names
	}
	add := func(names []string) {
		args := slices.Clone(table.add)
		for _, name := range names {
			args = append(args, table.entry(name)...)
		}
		c.Must(args...)
	}
	missing := map[string]bool{}
	for _, name := range names("stays", staying) {
		missing[name] = true
	}
	add(names("stays", staying))

	cursor, pages := "0", 0
	for ; pages == 0 || cursor != "0"; pages++ {
		require.Less(t, pages, maxPages, "the iteration does not end")
		page := c.Must(slices.Concat(table.scan, command{cursor, "COUNT", "100"})...)
		require.Len(t, page.Elems, 2)
		cursor = page.Elems[0].Text
		for _, text := range page.Elems[1].Texts() {
			require.True(t, text == "1" || strings.HasPrefix(text, "stays:") || strings.HasPrefix(text, "wave"), "%q was never there", text)
			delete(missing, text)
		}
		// The table swells to many times its size and falls back, twice.
		if pages < 4*wavesUp {
			if passing := names(fmt.Sprint("wave", pages%wavesUp), wave); pages/wavesUp%2 == 0 {
				add(passing)
			} else {
				c.Must(slices.Concat(table.remove, passing)...)
			}
		}
	}
	require.Greater(t, pages, 2*wavesUp, "the iteration ended before the table had shrunk")
	require.Empty(t, missing)
}
