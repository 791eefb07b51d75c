package tests

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

// twins are connections to Redpoll and to a peer, which must answer alike.
type twins struct {
	t            *testing.T
	ours, theirs *harness.Client
}

func startTwins(t *testing.T, peer harness.Program) twins {
	t.Helper()
	theirs := peer.Start(t, t.TempDir(), harness.Settings{"save": ""}).Dial(t)
	return twins{t, harness.StartRedpoll(t, harness.Config{}).Dial(t), theirs}
}

func (w twins) both(args ...string) (ours, theirs harness.Reply) {
	w.ours.Send(args...)
	w.theirs.Send(args...)
	return w.ours.Read(), w.theirs.Read()
}

func (w twins) agree(args ...string) harness.Reply {
	w.t.Helper()
	ours, theirs := w.both(args...)
	if !ours.Equal(theirs) {
		require.Equal(w.t, theirs.String(), ours.String(), "%.60q", args[:min(len(args), 20)])
	}
	return ours
}

func randomPfadd(random *rand.Rand, key string, elements int) []string {
	args := []string{"PFADD", key}
	for range elements {
		args = append(args, strings.Repeat("x", random.IntN(20))+strconv.Itoa(random.IntN(1e6)))
	}
	return args
}

func TestHyperLogLogsEqualRedis(t *testing.T) {
	w, random := startTwins(t, harness.Redis), rand.New(rand.NewPCG(1, 1))
	key := func() string { return strconv.Itoa(random.IntN(6)) }
	for _, limit := range []string{"3000", "0", "40", "300", "100000"} {
		w.agree("CONFIG", "SET", "hll-sparse-max-bytes", limit)
		for range 300 {
			k := key()
			switch random.IntN(12) {
			case 0, 1:
				w.agree("DEL", k)
			case 2:
				w.agree([]string{"PFMERGE", k, key(), key()}[:2+random.IntN(3)]...)
			case 3, 4, 5:
				w.agree([]string{"PFCOUNT", k, key(), key()}[:2+random.IntN(3)]...)
			case 6:
				w.agree("PFDEBUG", []string{"DECODE", "ENCODING", "DECODE", "TODENSE"}[random.IntN(4)], k)
			default:
				w.agree(randomPfadd(random, k, random.IntN(1<<random.IntN(13)))...)
			}
			w.agree("GET", k)
		}
		w.agree("PFDEBUG", "GETREG", key())
		w.agree("FLUSHALL")
	}
}

func TestDamagedHyperLogLogsEqualRedis(t *testing.T) {
	w, random := startTwins(t, harness.Redis), rand.New(rand.NewPCG(2, 2))
	for range 400 {
		w.agree("DEL", "k", "union")
		w.agree(randomPfadd(random, "k", 1<<random.IntN(12))...)
		value := []byte(w.agree("GET", "k").Text)
		switch random.IntN(4) {
		case 0:
			value = value[:random.IntN(len(value))]
		case 1:
			value = append(value, strings.Repeat("\x7f\xff", 1<<random.IntN(18))...)
		default:
			for range 1 << random.IntN(12) {
				value[4+random.IntN(len(value)-4)] = byte(random.Uint32())
			}
			value[4] &= 1
		}
		w.agree("SET", "k", string(value))
		w.agree("PFCOUNT", "k")
		w.agree("PFCOUNT", "k", "k")
		w.agree("PFMERGE", "union", "k")
		// Redis writes over the end of a last code that is cut short, which Redpoll refuses.
		if n := len(value); n == 0 || value[n-1]>>6 != 1 {
			w.agree(randomPfadd(random, "k", 5)...)
		}
		w.agree("MGET", "k", "union")
	}
}

func TestHyperLogLogsAndPlacesCrossBothWays(t *testing.T) {
	harness.EachPeer(t, func(t *testing.T, peer harness.Program) {
		w, random := startTwins(t, peer), rand.New(rand.NewPCG(3, 3))
		for _, size := range []int{1, 100, 5000} {
			w.agree(randomPfadd(random, "seen", size)...)
			w.agree(randomGeoadd(random, "places", size, 10, 50, 1)...)
			for _, key := range []string{"seen", "places"} {
				ours, theirs := w.both("DUMP", key)
				w.ours.Must("RESTORE", key, "0", theirs.Text, "REPLACE")
				w.theirs.Must("RESTORE", key, "0", ours.Text, "REPLACE")
			}
			w.agree("PFCOUNT", "seen")
			w.agree("GET", "seen")
			w.agree("GEOSEARCH", "places", "FROMLONLAT", "10", "50", "BYRADIUS", "200", "km", "WITHHASH")
		}
	})
}

func TestHyperLogLogsAndPlacesReplicate(t *testing.T) {
	eachMix(t, func(t *testing.T, masterProgram, replicaProgram harness.Program) {
		master, replica := anyMember(t, masterProgram, nil), anyMember(t, replicaProgram, nil)
		random := rand.New(rand.NewPCG(4, 4))
		write := func(prefix string) {
			master.Must(randomPfadd(random, prefix+"sparse", 100)...)
			master.Must(randomPfadd(random, prefix+"dense", 5000)...)
			master.Must("PFMERGE", prefix+"union", prefix+"sparse", prefix+"dense")
			master.Must("PFCOUNT", prefix+"sparse")
			master.Must("PFCOUNT", prefix+"union")
			master.Must(randomGeoadd(random, prefix+"places", 200, 10, 50, 1)...)
			master.Must("GEOADD", prefix+"places", "XX", "CH", "10", "50", "absent")
			master.Must("GEOADD", prefix+"places", "NX", "CH", "10", "50", "centre")
			master.Must("GEORADIUSBYMEMBER", prefix+"places", "centre", "50", "km", "STORE", prefix+"near")
			master.Must("GEOSEARCHSTORE", prefix+"nearest", prefix+"places", "FROMMEMBER", "centre", "BYBOX", "90", "90", "km", "COUNT", "5", "STOREDIST")
			if masterProgram == harness.Redpoll || masterProgram == harness.Valkey {
				master.Must("SET", "lock", "mine")
				master.Expect("(integer) 1", "DELIFEQ", "lock", "mine")
			}
		}
		write("copied:")
		replica.follow(master)
		write("streamed:")
		master.requireCopies(replica)
	})
}

func TestOnlyAMasterCachesACount(t *testing.T) {
	master, replica := embedMember(t, harness.Config{}), embedMember(t, harness.Config{})
	replica.follow(master)
	master.Must("PFADD", "k", "a", "b")
	master.reach(replica)
	replica.Expect("(integer) 2", "PFCOUNT", "k")
	master.requireCopies(replica)

	master.Expect("(integer) 2", "PFCOUNT", "k")
	master.requireCopies(replica)
	replica.Expect(`"\x02\x00\x00\x00\x00\x00\x00\x00"`, "GETRANGE", "k", "8", "15")

	// Only the first element's register lies in what is left of the runs.
	master.Must("SET", "cut", "HYLL\x01"+strings.Repeat("\x00", 11)+"\x7a\x00")
	master.Expect("(error) INVALIDOBJ Corrupted HLL object detected", "PFADD", "cut", "a", "b")
	require.Greater(t, len(master.Must("GET", "cut").Text), 18)
	master.requireCopies(replica)
}

func TestConditionalWritesEqualValkey(t *testing.T) {
	w := startTwins(t, harness.Valkey)
	for _, setup := range []string{"PING", "SET k a", "SET k b", "SET k 10", "LPUSH k a"} {
		for _, line := range []string{
			"DELIFEQ k a", "DELIFEQ k 10", "DELIFEQ k 010", "DELIFEQ k", "DELIFEQ k a b",
			"SET k v IFEQ a", "SET k v IFEQ 10", "SET k v IFEQ a GET", "SET k v GET IFEQ a EX 100", "SET k v IFEQ a KEEPTTL",
			"SET k v IFEQ", "SET k v NX IFEQ a", "SET k v XX IFEQ a",
		} {
			t.Run(fmt.Sprint(setup, ", ", line), func(t *testing.T) {
				w.t = t
				for _, step := range []string{"DEL k", setup, line, "MGET k", "TYPE k", "PERSIST k"} {
					w.agree(strings.Fields(step)...)
				}
			})
		}
	}
}

// The snapshot must hold the values from before the commands that follow it, which edit them in place.
func TestSnapshotKeepsHyperLogLogsAsTheyWere(t *testing.T) {
	m, random := embedMember(t, harness.Config{Settings: harness.Settings{"appendonly": "no"}}), rand.New(rand.NewPCG(8, 8))
	m.Must(randomPfadd(random, "sparse", 10)...)
	m.Must(randomPfadd(random, "dense", 5000)...)
	want := m.server.Dump(t)
	var batch []byte
	for _, args := range [][]string{{"BGSAVE"}, {"PFCOUNT", "sparse"}, {"PFCOUNT", "dense"}, randomPfadd(random, "dense", 50)} {
		batch = harness.Encode(batch, args...)
	}
	m.Write(batch)
	for range 4 {
		require.NotEqual(t, harness.Error, m.Read().Kind)
	}
	m.WaitSaved()
	require.Equal(t, want, harness.Redis.Start(t, m.dir, harness.Settings{"save": ""}).Dump(t))
}
