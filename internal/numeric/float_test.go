package numeric

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// refused stands for an error reply in a table.
const refused = "(refused)"

func reprint(parse func([]byte) (float64, bool), text string) string {
	f, ok := parse([]byte(text))
	if !ok {
		return refused
	}
	return string(AppendFloat(nil, f))
}

// The replies were recorded from Redis 8.8, with ZADD key INCR text member on a new key.
func TestScoresMatchRedis(t *testing.T) {
	for _, c := range []struct{ text, reply string }{
		{"0", "0"},
		{"-0", "-0"},
		{"+1.5", "1.5"},
		{".5", "0.5"},
		{"5.", "5"},
		{"007", "7"},
		{"0.1", "0.1"},
		{"3.0e3", "3000"},
		{"0.30000000000000004", "0.30000000000000004"},
		{"1.234e-7", "1.234e-7"},
		{"0.00001", "0.00001"},
		{"0.000001", "0.000001"},
		{"0.0000001", "1e-7"},
		{"0.001234567", "0.001234567"},
		{"0.0001234567", "1.234567e-4"},
		{"1234.1234567", "1234.1234567"},
		{"12345.1234567", "1.23451234567e+4"},
		{"12345.123456", "12345.123456"},
		{"4611686018427387904", "4611686018427387904"},
		{"-4611686018427387904", "-4611686018427387904"},
		{"4611686018427388928", "4611686018427389000"},
		{"5e18", "5e+18"},
		{"1e23", "99999999999999990000000"},
		{"1e100", "1e+100"},
		{"123456789012345678901234", "123456789012345690000000"},
		{"1234567890123456789012345", "1.2345678901234568e+24"},
		{"9007199254740993", "9007199254740992"},
		{"9007199254740993.0000000000000000000000000000001", "9007199254740994"},
		{"1.7976931348623157e308", "1.7976931348623157e+308"},
		{"2.2250738585072014e-308", "2.2250738585072014e-308"},
		{"5e-324", "5e-324"},
		{"inf", "inf"},
		{"-INF", "-inf"},
		{"+Infinity", "inf"},
		{"0x10", "16"},
		{"0X.8P1", "1"},
		{"0x1p-1074", "5e-324"},
		{"0x1p-1075", refused},
		{"0x1.1p-1075", "5e-324"},
		{"0x1p1024", refused},
		{"1e309", refused},
		{"10e308", "inf"},
		{"-9e308", "-inf"},
		{"1e-342", "0"},
		{"1e-343", refused},
		{"1.797693134862315808e308", "inf"},
		{"1.7976931348623158080e308", refused},
		{"0e99999999999999999999", "0"},
		{"1e99999999999999999999", refused},
		{"1e-99999999999999999999", refused},
		{"nan", refused},
		{"infinit", refused},
		{"1_0", refused},
		{"0x", refused},
		{"0x1p", refused},
		{"1e", refused},
		{"1e+", refused},
		{".", refused},
		{"-", refused},
		{"+-1", refused},
		{"1.2.3", refused},
		{"", refused},
		{" 1", refused},
		{"1 ", refused},
		{"1\x00", refused},
	} {
		assert.Equal(t, c.reply, reprint(ParseFloat, c.text), "%q", c.text)
	}
}

func TestParseFloatLoose(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"", "0"},
		{" \t1.5", "1.5"},
		{"1\x00x", "1"},
		{"\x00", "0"},
		{"1e400", "inf"},
		{"-1e400", "-inf"},
		{"1e-400", "0"},
		{"0x1p1024", "inf"},
		{" ", refused},
		{"1 ", refused},
		{"nan", refused},
		{"(1", refused},
	} {
		assert.Equal(t, c.want, reprint(ParseFloatLoose, c.text), "%q", c.text)
	}
}

func TestParseFloatWeighsEveryDigit(t *testing.T) {
	zeros := strings.Repeat("0", 200_000)
	assert.Equal(t, "1", reprint(ParseFloat, "1"+zeros+"e-200000"))
	assert.Equal(t, "1", reprint(ParseFloat, "0."+zeros+"1e200001"))
	assert.Equal(t, "9007199254740992", reprint(ParseFloat, "9007199254740993."+zeros))
	assert.Equal(t, "9007199254740994", reprint(ParseFloat, "9007199254740993."+zeros+"1"))
}

// randomNumber often repeats a few digits, which provokes ties and long carries.
func randomNumber(r *rand.Rand) string {
	digits := func(alphabet string, limit int) []byte {
		out := make([]byte, 1+r.IntN(1+r.IntN(limit)))
		for i := range out {
			out[i] = alphabet[r.IntN(len(alphabet))]
		}
		return out
	}
	sign := []string{"", "-"}[r.IntN(2)]
	alphabet := []string{"0123456789", "09", "0005"}[r.IntN(3)]
	switch r.IntN(4) {
	case 0:
		return fmt.Sprintf("%s0x%s.%sp%d", sign, digits("0189aF", 20), digits("008f", 30), r.IntN(200)-150)
	case 1:
		return fmt.Sprintf("%s%se%d", sign, digits(alphabet, 50), r.IntN(700)-370)
	}
	return fmt.Sprintf("%s%s.%s", sign, digits(alphabet, 22), digits(alphabet, 30))
}

func TestParseFloatRoundsLikeStrconv(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 50_000 {
		text := randomNumber(r)
		want, _ := strconv.ParseFloat(text, 64) // Overflow gives the infinity we expect.
		got, ok := ParseFloatLoose([]byte(text))
		require.True(t, ok, text)
		require.Equal(t, math.Float64bits(want), math.Float64bits(got), text)
	}
}

func TestAppendFloatReadsBack(t *testing.T) {
	var values []float64
	for exp := -1074; exp < 1024; exp++ {
		f := math.Ldexp(1, exp)
		values = append(values, f, math.Nextafter(f, 0))
	}
	r := rand.New(rand.NewPCG(3, 3))
	for range 25_000 {
		values = append(values, math.Ldexp(r.Float64(), r.IntN(2098)-1074), math.Ldexp(r.NormFloat64(), r.IntN(120)-30))
	}
	for _, f := range values {
		text := AppendFloat([]byte(","), f)[1:]
		got, err := strconv.ParseFloat(string(text), 64)
		require.NoError(t, err)
		require.Equal(t, math.Float64bits(f), math.Float64bits(got), "%s", text)
	}
}

func TestOrdinaryNumbersDoNotAllocate(t *testing.T) {
	buf := make([]byte, 0, 64)
	for _, s := range []string{"42", "10.5", "-1234.567", "0.30000000000000004", "1234.56700000000000006", "inf", "word"} {
		text := []byte(s)
		assert.Zero(t, testing.AllocsPerRun(10, func() {
			n, _ := ParseInt(text)
			AppendInt(buf, n)
			f, _ := ParseFloat(text)
			AppendFloat(buf, f)
			ParseFloatLoose(text)
			x, _ := ParseExtended(text)
			AppendExtended(buf, x.Add(x))
			x.CeilMillis()
		}), s)
	}
}

func BenchmarkFloat(b *testing.B) {
	buf := make([]byte, 0, 32)
	for _, s := range []string{"1234", "1234.567", "0.12345678901234568"} {
		text := []byte(s)
		f, _ := ParseFloat(text)
		b.Run("parse/"+s, func(b *testing.B) {
			for b.Loop() {
				ParseFloat(text)
			}
		})
		b.Run("append/"+s, func(b *testing.B) {
			for b.Loop() {
				AppendFloat(buf, f)
			}
		})
	}
}
