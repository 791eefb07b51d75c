package replication

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func randomBytes(size int) []byte {
	p := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(p) // It never fails.
	return p
}

func TestBacklogKeepsTheEndOfALargeCommand(t *testing.T) {
	const earlier, large, kept = blockBytes + 5, 5*blockBytes + 7, blockBytes + 11
	stream := randomBytes(earlier + large + blockBytes)
	var b backlog
	b.append(stream[:earlier])
	b.restartWithEndOf(stream[earlier:earlier+large], kept)
	b.append(stream[earlier+large:])
	require.EqualValues(t, earlier+large-kept, b.start)
	var got []byte
	require.EqualValues(t, len(stream), b.read(b.start, len(stream), func(p []byte) { got = append(got, p...) }))
	require.Equal(t, stream[b.start:], got)
}

func TestLargeCommandIsSeldomCopiedAndNotKept(t *testing.T) {
	for _, size := range []int{5 << 20, 17<<20 + 1} {
		stream := randomBytes(size + 10)
		in, b, copied := bytes.NewReader(stream), streamBuffer{}, 0
		for in.Len() > 0 {
			held, room := len(b.bytes), cap(b.bytes)
			require.NoError(t, b.fill(in, size))
			if cap(b.bytes) != room {
				copied += held
			}
		}
		require.True(t, bytes.Equal(stream, b.bytes))
		require.Less(t, copied, size/4)

		b.applied, b.whole, b.parsed = size, size, size
		require.NoError(t, b.fill(bytes.NewReader([]byte("x")), 0))
		require.Equal(t, append(stream[size:], 'x'), b.bytes)
		require.Less(t, cap(b.bytes), 1<<20)
	}
}

func TestStatedLengthIsNotAllocated(t *testing.T) {
	var b streamBuffer
	require.NoError(t, b.fill(bytes.NewReader([]byte("x")), 512<<20))
	require.Less(t, cap(b.bytes), 4<<20)
}
