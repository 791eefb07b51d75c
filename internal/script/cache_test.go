package script

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCacheEvictsBySize(t *testing.T) {
	const third = maxEvictableBytes / 3
	var c cache
	add := func(name string, bytes int, evictable bool) int64 {
		return c.add(&cachedScript{program: program{name: name}, body: name, bytes: bytes}, evictable)
	}
	require.Zero(t, add("loaded", 9*third, false)+add("a", third, true)+add("b", third, true)+add("c", third, true))
	c.pin(c.byBody["a"])
	require.EqualValues(t, 1, add("d", 2*third, true))
	require.Equal(t, []string{"a", "c", "d", "loaded"}, slices.Sorted(maps.Keys(c.byDigest)))
	require.EqualValues(t, 2, add("huge", 4*third, true))
	require.Equal(t, []string{"a", "huge", "loaded"}, slices.Sorted(maps.Keys(c.byBody)))
	require.Equal(t, 14*third, c.bytes)
}
