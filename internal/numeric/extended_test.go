package numeric

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func extended(t *testing.T, text string) Extended {
	t.Helper()
	x, ok := ParseExtended([]byte(text))
	require.True(t, ok, text)
	return x
}

// The replies were recorded from Redis 8.8, with SET key value and INCRBYFLOAT key increment.
func TestIncrementsMatchRedis(t *testing.T) {
	for _, c := range []struct{ value, increment, reply string }{
		{"10.5", "0.1", "10.6"},
		{"5.0e3", "200", "5200"},
		{"1234.567", "0", "1234.56699999999999995"},
		{"1234.567", "1234.567", "2469.1339999999999999"},
		{"0.1", "0.2", "0.3"},
		{"1", "-1", "0"},
		{"-0", "-0", "0"},
		{"0", "-1e-18", "0"},
		{"0", "5e-18", "0"},
		{"0", "6e-18", "0.00000000000000001"},
		{"0", "0.999999999999999999", "1"},
		{"0", "0x1p-18", "0.00000381469726562"},
		{"0", "0x3p-18", "0.00001144409179688"},
		{"18446744073709551615", "1", "18446744073709551616"},
		{"18446744073709551616", "1", "18446744073709551616"},
		{"18446744073709551616", "3", "18446744073709551620"},
		{"0", "1e30", "1000000000000000000024696061952"},
		{"0", "-1e25", "-10000000000000000000000000"},
		{"0x1.8p1", "0XA", "13"},
		{"1", "1e-4950", "1"},
		{"1", "1e-4951", refused},
		{"1", "0x1p-16445", "1"},
		{"1", "0x1p-16446", refused},
		{"1e4932", "-1e4932", "0"},
		{"1e4932", "1e4932", refused},
		{"0", "1e5000", refused},
		{"0", "1e99999999999999999999", refused},
		{"0", "0e99999999999999999999", "0"},
		{"0", "inf", refused},
		{"inf", "-inf", refused},
		{"0", "nan", refused},
		{"0", "1_0", refused},
		{"0", "", refused},
		{"0", " 1", refused},
		{"0", "1 ", refused},
		{"0", "1\x00", refused},
	} {
		got := refused
		increment, ok := ParseExtended([]byte(c.increment))
		if sum := extended(t, c.value).Add(increment); ok && sum.IsFinite() {
			got = string(AppendExtended(nil, sum))
		}
		assert.Equal(t, c.reply, got, "%q + %q", c.value, c.increment)
	}
}

func TestExtendedLimits(t *testing.T) {
	largest, inf, least := MaxExtended(), extended(t, "inf"), extended(t, "0x1p-16445")
	assert.Equal(t, largest, extended(t, "1.18973149535723176502e4932"))
	assert.Equal(t, largest, extended(t, string(AppendExtended(nil, largest))))
	assert.Equal(t, largest, largest.Add(extended(t, "0x1p16318")))
	assert.Equal(t, inf, largest.Add(extended(t, "0x1p16319")))
	assert.Equal(t, least, least.Add(least).Sub(least))
	assert.Equal(t, "-inf", string(AppendExtended(nil, inf.Neg())))
	assert.False(t, inf.Sub(inf).IsFinite())
	assert.Zero(t, Extended{}.Cmp(Extended{}.Neg()))

	ascending := []Extended{inf.Neg(), largest.Neg(), least.Neg(), {}, least, largest, inf}
	for i := 1; i < len(ascending); i++ {
		assert.Equal(t, -1, ascending[i-1].Cmp(ascending[i]), i)
		assert.Equal(t, 1, ascending[i].Cmp(ascending[i-1]), i)
	}

	longest := strings.Repeat("0", 5118) + "1"
	assert.Equal(t, extended(t, "1"), extended(t, longest))
	_, ok := ParseExtended([]byte("0" + longest))
	assert.False(t, ok)
}

// As in Redis, -0.001 is 0 ms: its product with 1000 rounds to just above -1.
func TestCeilMillis(t *testing.T) {
	for text, want := range map[string]int64{
		"0": 0, "0.1": 100, "1.5": 1500, "0.0011": 2, "1e-4950": 1, "-0.0001": 0, "-0.001": 0, "-1.5": -1500,
		"9223372036854775.807": math.MaxInt64, "-1e30": math.MinInt64, "-inf": math.MinInt64,
	} {
		ms, ok := extended(t, text).CeilMillis()
		assert.True(t, ok, text)
		assert.Equal(t, want, ms, text)
	}
	for _, text := range []string{"9223372036854775.808", "1e4932", "inf"} {
		_, ok := extended(t, text).CeilMillis()
		assert.False(t, ok, text)
	}
}

func newModel() *big.Float { return new(big.Float).SetPrec(64) }

func requireSame(t *testing.T, want *big.Float, x Extended, context string) {
	t.Helper()
	got := newModel().SetUint64(x.mant)
	got.SetMantExp(got, int(x.exp))
	if x.neg {
		got.Neg(got)
	}
	require.Zero(t, want.Cmp(got), context)
}

func TestExtendedAgreesWithBigFloat(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	draw := func() (string, Extended, *big.Float) {
		text := randomNumber(r)
		exact, ok := new(big.Rat).SetString(text)
		require.True(t, ok, text)
		return text, extended(t, text), newModel().SetRat(exact)
	}
	for range 20_000 {
		a, x, modelX := draw()
		b, y, modelY := draw()
		requireSame(t, modelX, x, a)
		requireSame(t, newModel().Add(modelX, modelY), x.Add(y), a+" + "+b)
		requireSame(t, newModel().Sub(modelX, modelY), x.Sub(y), a+" - "+b)
		require.Equal(t, modelX.Cmp(modelY), x.Cmp(y), "%s against %s", a, b)

		want := strings.TrimSuffix(strings.TrimRight(modelX.Text('f', 17), "0"), ".")
		if want == "-0" {
			want = "0"
		}
		require.Equal(t, want, string(AppendExtended(nil, x)), a)

		wantMs, accuracy := newModel().Mul(modelX, big.NewFloat(1000)).Int(nil)
		if accuracy == big.Below {
			wantMs.Add(wantMs, big.NewInt(1))
		}
		ms, ok := x.CeilMillis()
		require.Equal(t, wantMs.IsInt64() || x.neg, ok, a)
		if wantMs.IsInt64() {
			require.Equal(t, wantMs.Int64(), ms, a)
		}
	}
}

func BenchmarkIncrement(b *testing.B) {
	value, increment, buf := []byte("1234.56700000000000006"), []byte("10.5"), make([]byte, 0, 64)
	for b.Loop() {
		x, _ := ParseExtended(value)
		y, _ := ParseExtended(increment)
		AppendExtended(buf, x.Add(y))
	}
}
