package hyperloglog

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSelfTest(t *testing.T) { require.NoError(t, SelfTest(rand.New(rand.NewPCG(1, 1)))) }

// Random bytes are rich in tails that look like the heads of wide codes.
func TestSkippingStopsOnARunAtOrBeforeTheRegister(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 5000 {
		value := []byte(empty[:headerBytes])
		for range random.IntN(100) {
			value = append(value, []byte{0x40, 0x41, byte(random.Uint32()) &^ wideFlag, byte(random.Uint32())}[random.IntN(4)])
		}
		index := random.IntN(RegisterCount)
		at, first, previous := skipRuns(value, index)

		wantAt, wantFirst, wantPrevious := headerBytes, 0, headerBytes
		for wantAt < at {
			run, next := runAt(value, wantAt)
			wantPrevious, wantAt, wantFirst = wantAt, next, wantFirst+run.Length
		}
		require.Equal(t, [3]int{wantAt, wantFirst, wantPrevious}, [3]int{at, first, previous}, "%x", value)
		require.LessOrEqual(t, first, index)
	}
}
