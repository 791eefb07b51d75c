package geohash

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTrigonometryIsCloseToPackageMath(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		x := math.Ldexp(random.Float64(), -random.IntN(12))
		require.InEpsilon(t, math.Asin(x), asin(x), 1e-13)
		for _, angle := range []float64{x * math.Pi, (x - 1) * math.Pi} {
			require.InEpsilon(t, math.Abs(math.Sin(angle)), absSin(angle), 1e-13)
			require.InDelta(t, math.Cos(angle), cos(angle), 3e-16)
		}
	}
}

func TestSortOrdersTheHitsAskedFor(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 500 {
		hits, distinct := make([]Hit, 1+random.IntN(400)), 1<<random.IntN(10)
		for i := range hits {
			hits[i] = Hit{math.Ldexp(float64(random.IntN(distinct)), random.IntN(1+distinct/32)), i}
		}
		want := slices.SortedFunc(slices.Values(hits), compareHits)
		some, count := slices.Clone(hits), 1+random.IntN(len(hits))
		quicksort(some, count, random.IntN(10))
		require.True(t, slices.EqualFunc(want[:count], some[:count], func(a, b Hit) bool { return a.Metres == b.Metres }))
		Sort(hits, len(hits), false)
		require.Equal(t, want, hits)
	}
}
