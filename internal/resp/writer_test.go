package resp

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func drain(w *Writer) string {
	var all strings.Builder
	for _, chunk := range w.Take(nil) {
		all.Write(chunk)
		w.pool.Put(chunk)
	}
	return all.String()
}

// writeRandom writes a reply and appends what it should look like to want.
func writeRandom(w *Writer, random *rand.Rand, depth int, want []byte) []byte {
	switch op := random.IntN(8); {
	case op < 3 && depth > 0:
		mark, start, n := w.Len(), len(want), random.IntN(12)
		at := w.Later()
		for range n {
			want = writeRandom(w, random, depth-1, want)
		}
		if op == 0 {
			w.Truncate(mark)
			return want[:start]
		}
		head := fmt.Sprintf("*%d\r\n", n)
		if op == 1 {
			w.FillArray(at, n)
		} else {
			w.FillScan(at, 268435455, n)
			head = "*2\r\n$9\r\n268435455\r\n" + head
		}
		return slices.Insert(want, start, []byte(head)...)
	case op == 3:
		n := int64(random.Uint64()) >> random.IntN(64)
		w.Int(n)
		return fmt.Appendf(want, ":%d\r\n", n)
	}
	text := strings.Repeat(string(rune('a'+random.IntN(26))), random.IntN(1<<random.IntN(18)))
	w.String(text)
	return fmt.Appendf(want, "$%d\r\n%s\r\n", len(text), text)
}

func TestPlaceholdersAndTruncateAcrossChunks(t *testing.T) {
	w, random := &Writer{Buffer: NewBuffer(&Pool{})}, rand.New(rand.NewPCG(7, 7))
	for i := range 1000 {
		// The reply starts at each distance from the end of the first chunk.
		want := make([]byte, 1<<minBufferShift-i%125)
		w.Append(want[:1])
		w.Append(want[1:])
		want = writeRandom(w, random, 3, want)
		require.Equal(t, len(want), w.Len())
		require.True(t, string(want) == drain(w), "reply %d", i)
		require.Zero(t, w.Len())
	}
}

func TestSpellingInEachProtocol(t *testing.T) {
	for _, c := range []struct {
		write        func(w *Writer)
		resp2, resp3 string
	}{
		{(*Writer).Null, "$-1\r\n", "_\r\n"},
		{(*Writer).NullArray, "*-1\r\n", "_\r\n"},
		{func(w *Writer) { w.Map(5) }, "*10\r\n", "%5\r\n"},
		{func(w *Writer) { w.Set(1); w.Push(2) }, "*1\r\n*2\r\n", "~1\r\n>2\r\n"},
		{func(w *Writer) { w.FillSet(w.Later(), 3) }, "*3\r\n", "~3\r\n"},
		{func(w *Writer) { w.Pairs(1); w.Pair() }, "*2\r\n", "*1\r\n*2\r\n"},
		{func(w *Writer) { w.Double(1.5) }, "$3\r\n1.5\r\n", ",1.5\r\n"},
		{func(w *Writer) { w.Text("hi") }, "$2\r\nhi\r\n", "=6\r\ntxt:hi\r\n"},
		{func(w *Writer) { w.Error("E\r\nx"); w.Status("a\nb") }, "-E  x\r\n+a b\r\n", "-E  x\r\n+a b\r\n"},
	} {
		for resp3, want := range map[bool]string{false: c.resp2, true: c.resp3} {
			w := &Writer{NewBuffer(&Pool{}), resp3}
			c.write(w)
			require.Equal(t, want, drain(w))
		}
	}
}
