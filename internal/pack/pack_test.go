package pack

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func encode(text string) (item Item, encoded []byte) {
	item.Encode([]byte(text))
	encoded = make([]byte, item.Size())
	item.Put(encoded)
	return item, encoded
}

// edgeSizes maps texts at every edge of the encoding to their encoded sizes.
func edgeSizes() map[string]int {
	sizes := map[string]int{}
	for size, head := range map[int]int{0: 1, 1: 1, 111: 1, 112: 2, 367: 2, 368: 3, 65535: 3, 65536: 5} {
		text := strings.Repeat("x", size)
		sizes[text] = head + size
		if size > 0 {
			sizes["y"+text[1:]], sizes[text[1:]+"y"] = head+size, head+size
		}
	}
	for width := 1; width <= 8; width++ {
		top := int64(math.MaxInt64) >> (64 - 8*width)
		sizes[strconv.FormatInt(top, 10)], sizes[strconv.FormatInt(-top-1, 10)] = 1+width, 1+width
		if width < 8 {
			sizes[strconv.FormatInt(top+1, 10)], sizes[strconv.FormatInt(-top-2, 10)] = 2+width, 2+width
		}
	}
	for _, text := range []string{"0", "-", "-0", "+1", "01", " 1", "1 ", "1.0", "\x00", "9223372036854775808", "-9223372036854775809"} {
		sizes[text] = 1 + len(text)
	}
	return sizes
}

func TestItemsAtEveryEdge(t *testing.T) {
	var scratch Scratch
	sizes := edgeSizes()
	for text, size := range sizes {
		_, run := encode(text)
		require.Len(t, run, size, "%.30q", text)
		got, rest := Next(run, &scratch)
		require.Equal(t, text, string(got))
		require.Empty(t, rest)
		for other := range sizes {
			item, _ := encode(other)
			require.Equal(t, other == text, item.Starts(run), "%.30q in %.30q", other, text)
		}
		require.False(t, Dead(run))
		require.Equal(t, size, Size(run))
		Kill(run)
		require.True(t, Dead(run))
		require.Equal(t, size, Size(run))
	}
}

func TestFindAndSkipInARun(t *testing.T) {
	var texts []string
	for text := range edgeSizes() {
		texts = append(texts, text)
	}
	slices.Sort(texts)
	texts = texts[:len(texts)&^1]
	var run []byte
	var offsets []int
	for _, text := range texts {
		_, encoded := encode(text)
		offsets, run = append(offsets, len(run)), append(run, encoded...)
	}
	var scratch Scratch
	for i, text := range texts {
		item, _ := encode(text)
		require.Equal(t, offsets[i], Skip(run, i))
		require.Equal(t, offsets[i], item.Find(run, false))
		require.Equal(t, []int{offsets[i], -1}[i%2], item.Find(run, true))
		got, _ := Next(run[offsets[i]:], &scratch)
		require.Equal(t, text, string(got))
	}
	absent, _ := encode("absent")
	require.Equal(t, -1, absent.Find(run, false))
}

func TestScratchKeepsEverythingUntilReset(t *testing.T) {
	var scratch Scratch
	var want []string
	var got [][]byte
	for i := range 3000 {
		text := strings.Repeat(strconv.Itoa(i), i%1500)
		want = append(want, strconv.Itoa(-i), text)
		got = append(got, scratch.Int(int64(-i)), scratch.Copy([]byte(text)))
	}
	for i := range want {
		require.Equal(t, want[i], string(got[i]))
	}
}
