package tests

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

const maxLatitude = 85.05112878

func decimal(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

// randomPlace is within some degrees of a point, and often on an edge of the map or on a coarse grid.
func randomPlace(random *rand.Rand, longitude, latitude, degrees float64) []string {
	x, y := 2*random.Float64()-1, 2*random.Float64()-1
	if random.IntN(4) == 0 {
		x, y = math.Round(2*x)/2, math.Round(2*y)/2
	}
	return []string{decimal(math.Remainder(longitude+x*degrees, 360)), decimal(min(max(latitude+y*degrees, -maxLatitude), maxLatitude))}
}

func randomGeoadd(random *rand.Rand, key string, places int, longitude, latitude, degrees float64) []string {
	args := []string{"GEOADD", key}
	for i := range places {
		args = append(append(args, randomPlace(random, longitude, latitude, degrees)...), "m"+strconv.Itoa(i))
	}
	return args
}

func TestGeoSearchesEqualRedis(t *testing.T) {
	w, random := startTwins(t, harness.Redis), rand.New(rand.NewPCG(5, 5))
	pick := func(choices ...string) []string { return strings.Fields(choices[random.IntN(len(choices))]) }
	found := 0
	for round := range 100 {
		w.both("HELLO", strconv.Itoa(2+round%2))
		longitude := []float64{0, 180, -180, 90, 360*random.Float64() - 180, 360*random.Float64() - 180}[random.IntN(6)]
		latitude := []float64{0, 85, -85, 66, -80, 170*random.Float64() - 85, 170*random.Float64() - 85}[random.IntN(7)]
		degrees, places := math.Pow(10, 8*random.Float64()-5.5), 1+random.IntN(300)
		member := func() string { return "m" + strconv.Itoa(random.IntN(places)) }
		size := func() string {
			if random.IntN(10) == 0 {
				return pick("0", "1e-300", "20000", "40000", "1e300", "inf")[0]
			}
			return decimal(degrees * 300 * random.Float64() * random.Float64())
		}
		w.agree("DEL", "k")
		w.agree(randomGeoadd(random, "k", places, longitude, latitude, degrees)...)
		w.agree("ZADD", "k", pick("-1", "0.5", "-inf", "inf", "1e19", "1e17", "4503599627370496", "-1e30")[0], member())
		w.agree("ZRANGE", "k", "0", "-1", "WITHSCORES")
		for range 30 {
			search := []string{"k", "FROMMEMBER", member()}
			if random.IntN(2) == 0 {
				search = append([]string{"k", "FROMLONLAT"}, randomPlace(random, longitude, latitude, degrees)...)
			}
			search = append(search, [][]string{{"BYRADIUS", size()}, {"BYBOX", size(), size()}}[random.IntN(2)]...)
			search = append(search, pick("km", "km", "mi", "m", "ft")...)
			search = append(search, pick("", "ASC", "DESC")...)
			search = append(search, pick("", "", "COUNT 3", "COUNT 40", "COUNT 9 ANY")...)
			details := pick("", "WITHDIST", "WITHHASH WITHCOORD WITHDIST")
			found += len(w.agree(append(append([]string{"GEOSEARCH"}, search...), details...)...).Elems)
			w.agree(append([]string{pick("GEOPOS", "GEOHASH", "GEODIST")[0], "k"}, member(), member())...)
			if random.IntN(5) == 0 {
				w.agree(append([]string{"GEOSEARCHSTORE", "stored"}, search...)...)
				w.agree("ZRANGE", "stored", "0", "-1", "WITHSCORES")
			}
		}
	}
	require.Greater(t, found, 10000)
}

// The C library's functions do not always round correctly, so a few last digits may differ.
func TestStoredDistancesHaveRedisDigits(t *testing.T) {
	w, random := startTwins(t, harness.Redis), rand.New(rand.NewPCG(6, 6))
	const places = 2000
	for _, degrees := range []float64{0.001, 1, 10, 80, 180} {
		w.agree(randomGeoadd(random, "k", places, 13, 3, degrees)...)
		w.agree("GEORADIUS", "k", "13.1", "3.1", "inf", "km", "STOREDIST", "distances")
		w.agree("ZINTERSTORE", "names", "1", "distances", "WEIGHTS", "0")
		ours, theirs := w.both(append([]string{"ZMSCORE", "distances"}, w.agree("ZRANGE", "names", "0", "-1").Texts()...)...)
		require.Greater(t, len(theirs.Elems), places/2)
		different := 0
		for i, want := range theirs.Texts() {
			if got := ours.Elems[i].Text; got != want {
				different++
				x, _ := strconv.ParseFloat(want, 64)
				y, _ := strconv.ParseFloat(got, 64)
				require.InEpsilon(t, x, y, 1e-13)
			}
		}
		t.Logf("within %v degrees, %d of %d differ", degrees, different, len(theirs.Elems))
		require.Less(t, different, places/100)
	}
}

func TestGeoOptionsEqualRedis(t *testing.T) {
	w, random := startTwins(t, harness.Redis), rand.New(rand.NewPCG(7, 7))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	w.agree("SET", "text", "x")
	w.agree(randomGeoadd(random, "k", 20, 1, 2, 1)...)
	for range 3000 {
		key := pick("k", "k", "k", "k", "absent", "text")
		line := pick("GEOSEARCH @", "geosearch @ FROMMEMBER m1", "GEOSEARCHSTORE out @ BYRADIUS 99 km", "GEORADIUS @ 1 2 99 km", "GEORADIUS_RO @ 1 2 99 km",
			"GEORADIUSBYMEMBER @ m1 99 km", "GEORADIUSBYMEMBER_RO @ m1 99 km", "GEORADIUSBYMEMBER @ nobody -1 x", "GEORADIUS @ 1 92 x x")
		for range random.IntN(4) {
			line += " " + pick("FROMMEMBER m2", "FROMMEMBER nobody", "FROMLONLAT 1 2", "FROMLONLAT inf -inf", "FROMLONLAT x 1", "BYRADIUS 50 MI", "BYRADIUS -1 m",
				"BYRADIUS x m", "BYRADIUS 1 x", "BYBOX 99 99 km", "BYBOX x 1 m", "BYBOX -1 x m", "BYBOX 1 -1 x", "COUNT 2", "COUNT 0", "COUNT x", "COUNT",
				"ANY", "ASC", "DESC", "WITHDIST", "WITHHASH", "WITHCOORD", "STORE out", "STORE", "STOREDIST", "other")
		}
		args := strings.Fields(strings.Replace(line, "@", key, 1))
		w.agree(args...)
		w.agree("ZRANGE", "out", "0", "-1")
		if strings.Count(line, " STORE") < 2 {
			w.agree(append([]string{"COMMAND", "GETKEYSANDFLAGS"}, args...)...)
		}
	}
}
