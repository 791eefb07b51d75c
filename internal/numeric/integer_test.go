package numeric

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseIntRefusesOtherSpellings(t *testing.T) {
	for _, text := range []string{
		"", "-", "+1", "-0", "00", "01", "-01", " 1", "1 ", "1\x00", "1.0", "1e3", "0x1", "--1", "1:", "/",
		"9223372036854775808", "-9223372036854775809", "9999999999999999999", "18446744073709551617",
	} {
		_, ok := ParseInt([]byte(text))
		assert.False(t, ok, "%q", text)
	}
}

func TestParseIntChecksEveryByte(t *testing.T) {
	const digits = "123456789012345678"
	for at := range len(digits) {
		for c := range 256 {
			text := []byte(digits)
			text[at] = byte(c)
			want, err := strconv.ParseInt(string(text), 10, 64)
			n, ok := ParseInt(text)
			require.Equal(t, err == nil && text[0] != '0' && text[0] != '+', ok, "%q", text)
			require.True(t, !ok || n == want, "%q", text)
		}
	}
}

func TestIntegersRoundTrip(t *testing.T) {
	values := []int64{math.MinInt64, math.MaxInt64}
	for _, power := range powersOfTen[:maxInt64Digits] {
		values = append(values, int64(power), int64(power)-1, -int64(power), 1-int64(power))
	}
	r := rand.New(rand.NewPCG(1, 1))
	for range 10_000 {
		values = append(values, int64(r.Uint64())>>r.IntN(64))
	}
	for _, n := range values {
		text := AppendInt([]byte(":"), n)
		require.Equal(t, ":"+strconv.FormatInt(n, 10), string(text))
		parsed, ok := ParseInt(text[1:])
		require.True(t, ok, n)
		require.Equal(t, n, parsed)
	}
}

func BenchmarkAppendInt(b *testing.B) {
	buf := make([]byte, 0, 32)
	for _, n := range []int64{7, 512, 1234567, math.MaxInt64} {
		name := strconv.FormatInt(n, 10)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				AppendInt(buf, n)
			}
		})
		b.Run(name+"/strconv", func(b *testing.B) {
			for b.Loop() {
				strconv.AppendInt(buf, n, 10)
			}
		})
	}
}
