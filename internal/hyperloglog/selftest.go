package hyperloglog

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// A buffer is a Cell on the Go heap.
type buffer struct{ bytes []byte }

func (b *buffer) Bytes() []byte { return b.bytes }

func (b *buffer) Splice(at, remove, insert int) []byte {
	if remove != insert {
		b.bytes = slices.Replace(b.bytes, at, at+remove, make([]byte, insert)...)
	}
	return b.bytes
}

// SelfTest checks on random data that registers keep and merge their values, that
// the two forms agree, and that estimates are as close as theory says.
func SelfTest(random *rand.Rand) error {
	return errors.Join(checkRegisters(random), checkEstimates(random.Uint64()))
}

func checkRegisters(random *rand.Rand) error {
	var a, b Registers
	var want [RegisterCount]uint8
	for i := range want {
		x, y := uint8(random.UintN(registerMask+1)), uint8(random.UintN(registerMask+1))
		a.set(i, x)
		b.set(i, y)
		want[i] = max(x, y)
	}
	a.mergeDense(&b)
	for i, rank := range want {
		if a.At(i) != rank {
			return fmt.Errorf("register %d holds %d in place of %d", i, a.At(i), rank)
		}
	}
	return nil
}

func checkEstimates(seed uint64) error {
	const elements, maxSparseBytes, deviations = 1_000_000, 3000, 6
	var sparse, dense buffer
	Create(&sparse)
	Create(&dense)
	MakeDense(&dense)
	var element [8]byte
	for n, checkpoint := 1, 1; n <= elements; n++ {
		binary.LittleEndian.PutUint64(element[:], seed^uint64(n))
		Add(&sparse, element[:], maxSparseBytes)
		Add(&dense, element[:], maxSparseBytes)
		if n < checkpoint {
			continue
		}
		checkpoint *= 10
		count, _ := Count(dense.bytes)
		if other, ok := Count(sparse.bytes); !ok || other != count {
			return fmt.Errorf("the sparse form counts %d and the dense form %d", other, count)
		}
		// A few elements may share registers, however few there are.
		if math.Abs(float64(count)-float64(n)) > 2+float64(n)*deviations*1.04/math.Sqrt(RegisterCount) {
			return fmt.Errorf("%d elements are counted as %d", n, count)
		}
	}
	return nil
}
