package commands

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/datatypes"
)

func TestOrderingByScoreEqualsComparing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	extremes := []float64{math.Inf(-1), -math.MaxFloat64, math.Copysign(0, -1), 0, 1, math.MaxFloat64, math.Inf(1)}
	for name, score := range map[string]func() float64{
		"even":    random.Float64,
		"equal":   func() float64 { return 7 },
		"tied":    func() float64 { return float64(random.IntN(5) - 2) },
		"skewed":  func() float64 { return math.Exp(100 * random.NormFloat64()) },
		"tiny":    func() float64 { return float64(random.IntN(9)) * math.SmallestNonzeroFloat64 },
		"extreme": func() float64 { return extremes[random.IntN(len(extremes))] },
	} {
		for _, size := range []int{0, 1, 2, 3, fewOrdered, fewOrdered + 1, 1000} {
			got := make([]datatypes.Scored, size)
			for i := range got {
				got[i] = datatypes.Scored{Score: score(), Member: []byte(strconv.Itoa(i))}
			}
			want := slices.Clone(got)
			slices.SortFunc(want, func(a, b datatypes.Scored) int {
				return cmp.Or(cmp.Compare(a.Score, b.Score), slices.Compare(a.Member, b.Member))
			})
			sortScored(got)
			require.Equal(t, want, got, name)
		}
	}
}

func TestATallyGrowsWithItsList(t *testing.T) {
	const size = 1000
	index := tally{datatypes.NewStore(), make([]tallySlot, 2)}
	var members []datatypes.Scored
	for i := range 2 * size {
		name := []byte(strconv.Itoa(i % size))
		require.Equal(t, i >= size, index.has(members, name))
		require.Equal(t, i%size, index.place(members, name))
		if i < size {
			members = append(members, datatypes.Scored{Member: name})
		}
	}
}
