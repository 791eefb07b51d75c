package tests

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/internal/rdb"
	"github.com/redpoll/redpoll/tests/internal/harness"
)

func sealPayload(body string, version byte) string {
	payload := append([]byte(body), version, 0)
	return string(binary.LittleEndian.AppendUint64(payload, rdb.Checksum(0, payload)))
}

// samplePayloads are for the generator: one of each type, then some to refuse.
var samplePayloads = []string{
	sealPayload("\x00\x05hello", 9), sealPayload("\x00\xc0\x07", 14), sealPayload("\x01\x02\x01b\x01a", 6),
	sealPayload("\x02\x02\x012\x011", 9), sealPayload("\x04\x02\x01b\x011\x01a\x012", 9), sealPayload("\x03\x02\x01a\x012\x01b\x031.5", 9),
	sealPayload("\x00\x01a", 15), sealPayload("\x01\x00", 9), sealPayload("\x08", 9), sealPayload("\x02\x02\x01a\x01a", 9), "short",
}

// fillAcrossThresholds makes keys of each type on both sides of every change of encoding.
func fillAcrossThresholds(c *harness.Client) (keys []string) {
	add := func(name string, items []string) {
		commands := []command{{"SET", "", items[0]}, {"RPUSH", ""}, {"SADD", ""}, {"HSET", ""}, {"ZADD", ""}}
		for i, item := range items {
			commands[1], commands[2] = append(commands[1], item), append(commands[2], item)
			commands[3], commands[4] = append(commands[3], item, item), append(commands[4], fmt.Sprint(float64(i%50)/4-3), item)
		}
		for _, cmd := range commands {
			cmd[1] = cmd[0] + ":" + name
			c.Must(cmd...)
			keys = append(keys, cmd[1])
		}
	}
	for _, count := range []int{1, 128, 129, 512, 513, 3000} {
		var numbers, names []string
		for i := range count {
			numbers, names = append(numbers, strconv.Itoa(i*i*i-500)), append(names, "member:"+strconv.Itoa(i))
		}
		add(fmt.Sprint("numbers:", count), numbers)
		add(fmt.Sprint("names:", count), names)
	}
	for _, size := range []int{0, 63, 64, 65, 255, 256, 4095, 4096, 16383, 16384, 300 << 10} {
		add(fmt.Sprint("size:", size), []string{strings.Repeat("abcdefg", size)[:size], "other"})
	}
	add("edges", integerEdges)
	// Redis 7.0 gives this entry another back-length than later servers do.
	c.Must("RPUSH", "back-length", strings.Repeat("x", 16378))
	return append(keys, "back-length")
}

func TestPayloadsCrossBothWays(t *testing.T) {
	harness.EachPeer(t, func(t *testing.T, program harness.Program) {
		peer := program.Start(t, t.TempDir(), nil)
		redpoll := harness.StartRedpoll(t, harness.Config{})
		ours, theirs := redpoll.Dial(t), peer.Dial(t)
		keys := fillAcrossThresholds(theirs)
		want := peer.Dump(t)
		for _, key := range keys {
			ours.Must("RESTORE", key, "0", theirs.Must("DUMP", key).Text)
		}
		require.Equal(t, want, redpoll.Dump(t))
		theirs.Must("FLUSHALL")
		for _, key := range keys {
			theirs.Must("RESTORE", key, "0", ours.Must("DUMP", key).Text)
		}
		require.Equal(t, want, peer.Dump(t))
	})
}

func TestRestoreOptions(t *testing.T) {
	c := harness.StartRedpoll(t, harness.Config{Clock: harness.NewClock()}).Dial(t)
	c.Must("RESTORE-ASKING", "k", "5000", samplePayloads[0], "IDLETIME", "100")
	assert.Equal(t, "100", c.Must("OBJECT", "IDLETIME", "k").Text)
	assert.Equal(t, "5000", c.Must("PTTL", "k").Text)

	array := sealPayload("\x1c\x00\x00", 14)
	assert.Equal(t, "ERR Bad data format: an array is not supported", c.Do("RESTORE", "k", "0", array, "REPLACE").Text)
	damaged := strings.Replace(samplePayloads[0], "hello", "jello", 1)
	assert.Equal(t, "ERR DUMP payload version or checksum are wrong", c.Do("RESTORE", "k", "0", damaged, "REPLACE").Text)
	assert.Equal(t, "hello", c.Must("GET", "k").Text)
}
