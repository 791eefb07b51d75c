package commands

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func randomBytes(size int) []byte {
	b := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return b
}

func TestOnesAreCountedAtEveryLength(t *testing.T) {
	value, want := randomBytes(400), 0
	for size := range value {
		require.Equal(t, want, countOnes(value[:size]))
		for i := range 8 {
			want += int(bitAt(value, 8*size+i))
		}
	}
}

func TestBitfieldsAreTheirBitsAtEveryOffsetAndWidth(t *testing.T) {
	before := randomBytes(10)
	for offset := range 8*len(before) + 8 {
		var want int64
		for width := 1; width <= 64; width++ {
			op := bitfieldOp{offset: offset, width: width}
			want = want<<1 | int64(bitAt(before, offset+width-1))
			require.Equal(t, want, op.read(before))
			if offset+width > 8*len(before) {
				continue
			}
			flipped, got := slices.Clone(before), slices.Clone(before)
			for at := offset; at < offset+width; at++ {
				flipped[at/8] ^= 0x80 >> (at % 8)
			}
			op.write(got, ^want)
			require.Equal(t, flipped, got)
		}
	}
}
