package memory

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func newTestHeap(t *testing.T) *Heap {
	h := NewHeap()
	t.Cleanup(h.Close)
	return h
}

func TestClassesAgreeAtEveryEdge(t *testing.T) {
	below := 0
	for class := range classCount {
		size := classBytes(class)
		require.Greater(t, size, below)
		for _, edge := range []int{below + 1, size - 1, size} {
			require.Equal(t, class, classOf(edge), "size %d", edge)
			require.Equal(t, size, Round(edge), "size %d", edge)
		}
		require.Zero(t, size%(1<<alignShift))
		require.LessOrEqual(t, size-below, max(1<<alignShift, size/32))
		require.LessOrEqual(t, spanPages(size), chunkPages)
		require.GreaterOrEqual(t, spanPages(size)*pageBytes, size)
		below = size
	}
	require.Equal(t, maxClassBytes, below)
}

func TestBlocksStayApartAndIntact(t *testing.T) {
	type block struct {
		ref  Ref
		size int
		fill byte
	}
	h, random := newTestHeap(t), rand.New(rand.NewPCG(1, 1))
	var live []block
	var used int64
	free := func(i int) {
		b := live[i]
		require.Equal(t, b.size, bytes.Count(h.Bytes(b.ref, b.size), []byte{b.fill}))
		h.Free(b.ref)
		used -= int64(b.size)
		live[i], live = live[len(live)-1], live[:len(live)-1]
	}
	for round := range 6 {
		for range 10_000 {
			if len(live) > 0 && random.IntN(10) < 2+round%2*5 {
				free(random.IntN(len(live)))
				h.Trim()
				continue
			}
			size := 1 + random.IntN(1<<random.IntN(18))
			b := block{h.Alloc(size), Round(size), byte(random.Uint32())}
			require.Equal(t, b.size, h.Size(b.ref))
			copy(h.At(b.ref), bytes.Repeat([]byte{b.fill}, b.size))
			live, used = append(live, b), used+int64(b.size)
		}
		require.Equal(t, used, h.Used())
		slices.SortFunc(live, func(a, b block) int { return cmp.Compare(a.ref, b.ref) })
		for i, next := range live[1:] {
			require.LessOrEqual(t, live[i].ref+Ref(live[i].size>>alignShift), next.ref)
		}
	}
	require.Greater(t, h.mappedBytes, int64(chunkBytes))
	for len(live) > 0 {
		free(0)
	}
	require.Zero(t, h.Used())
	h.Settle()
	for _, c := range h.chunks[1:] {
		require.Equal(t, chunkPages, c.freePages)
	}
}

func TestTrimReturnsPagesWhichAreUsedAgain(t *testing.T) {
	h := newTestHeap(t)
	refs := make([]Ref, chunkPages)
	for range 2 {
		for i := range refs {
			refs[i] = h.Alloc(pageBytes)
			h.At(refs[i])[100] = 7
		}
		require.False(t, h.Trim())
		for _, ref := range refs {
			h.Free(ref)
		}
		require.Equal(t, chunkPages-1, h.dirtyPages, "the last span is kept for a while")
		h.freeEmptySpans()
		require.Equal(t, chunkPages, h.dirtyPages)
		steps := 0
		for h.Trim() {
			steps++
		}
		require.Equal(t, 16, steps)
		require.Zero(t, h.dirtyPages)
		require.EqualValues(t, chunkBytes, h.mappedBytes)
	}
}

func TestHugeBlocksHaveTheirOwnMappings(t *testing.T) {
	h := newTestHeap(t)
	for _, size := range []int{maxClassBytes + 1, chunkBytes, chunkBytes + 1} {
		ref := h.Alloc(size)
		h.Bytes(ref, size)[size-1] = 1
		require.Equal(t, Round(size), h.Size(ref))
		require.EqualValues(t, Round(size), h.Used())
		require.EqualValues(t, 1, ref.chunk(), "the number is used again")
		h.Free(ref)
		require.Zero(t, h.Used())
		require.Zero(t, h.mappedBytes)
	}
	h.Alloc(maxClassBytes + 1)
	require.Equal(t, maxClassBytes, h.Size(h.Alloc(maxClassBytes)))
	h.Close()
	require.Zero(t, h.mappedBytes)
}

func TestVectorKeepsItemsAndZeroesNewOnes(t *testing.T) {
	h := newTestHeap(t)
	var v Vector[uint64]
	var want []uint64
	for i := range uint64(5000) {
		v.Append(h)
		require.Zero(t, v.Items[i])
		v.Items[i], want = ^i, append(want, ^i)
	}
	require.Equal(t, want, v.Items)
	require.EqualValues(t, v.Size(), h.Used())
	v.Free(h)
	require.Zero(t, h.Used())
}
