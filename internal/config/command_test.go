package config

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGet(t *testing.T) {
	for patterns, want := range map[string][]Pair{
		"TIMEOUT":                          {{"TIMEOUT", "0"}},
		"TIMEOU?":                          {{"timeout", "0"}},
		"timeout TIMEOUT timeou*":          {{"timeout", "0"}},
		"list-max-*-size":                  {{"list-max-listpack-size", "-2"}, {"list-max-ziplist-size", "-2"}},
		"slave-read-only save":             {{"slave-read-only", "yes"}, {"save", "3600 1 300 100 60 10000"}},
		"primaryauth primary* rdma* mptcp": {{"primaryauth", ""}, {"mptcp", "no"}},
		`time\out nothing*`:                nil,
	} {
		assert.Equal(t, want, Default().Get(strings.Fields(patterns)), patterns)
	}
}

func TestUpdateReadsBackAsRedisDoes(t *testing.T) {
	for _, test := range [][3]string{
		{"hz", "1000", "500"},
		{"maxmemory", "0GB", "0"},
		{"maxmemory-clients", "0%", "0"},
		{"hash-max-ziplist-value", "1KB", "1024"},
		{"repl-backlog-size", "1", "16384"},
		{"tls-auth-clients-user", "cn", "CN"},
		{"shutdown-on-sigint", "FORCE default nosave", "nosave force"},
		{"latency-tracking-info-percentiles", "1.50 0 1e2 50.12345678", "1.5 0 100 50.123457"},
		{"notify-keyspace-events", "EKg$lshzxetda", "AKE"},
		{"notify-keyspace-events", "Amnoc", "Am"},
		{"notify-keyspace-events", "EIKSTVacdeghlmnostxz", "glshzxetdanocKEmSTIV"},
		{"client-output-buffer-limit", "REPLICA 1k 2kb 3 pubsub 0 0 +4", "normal 0 0 0 slave 1000 2048 3 pubsub 0 0 4"},
	} {
		c, err := Default().Update(test[:2], false)
		require.NoError(t, err)
		assert.Equal(t, test[2], valueOf(t, c, test[0]))
	}
}

func TestUpdateErrors(t *testing.T) {
	const failed = "CONFIG SET failed (possibly related to argument "
	for pairs, want := range map[string]string{
		"timeout 1 hz":             "syntax error",
		"timeout x Nope 1":         "Unknown option or number of arguments for CONFIG SET - 'Nope'",
		"Databases 1 nope 1":       failed + "'Databases') - can't set immutable config",
		"DIR /":                    failed + "'DIR') - can't set protected config",
		"timeout 1 TIMEOUT 2":      failed + "'TIMEOUT') - duplicate parameter",
		"hz 5 TimeOut 01":          failed + "'timeout') - argument couldn't be parsed into an integer",
		"timeout 5 hz -1":          failed + "'hz') - argument must be between 0 and 2147483647 inclusive",
		"slave-read-only 1":        failed + "'slave-read-only') - argument must be 'yes' or 'no'",
		"maxmemory 1.5g":           failed + "'maxmemory') - argument must be a memory value",
		"proto-max-bulk-len 1k":    failed + "'proto-max-bulk-len') - argument must be between 1048576 and 9223372036854775807 inclusive",
		"appendfsync x":            failed + "'appendfsync') - argument(s) must be one of the following: everysec, always, no",
		"notify-keyspace-events ?": failed + "'notify-keyspace-events') - Invalid event class character. Use 'Ag$lshzxeKEtmdnocaSTIV'.",
		"save 1":                   failed + "'save') - Invalid save parameters",
		"import-mode yes":          failed + `'import-mode') - this value is not supported by Redpoll, which accepts only "no"`,
	} {
		c := Default()
		_, err := c.Update(strings.Fields(pairs), false)
		require.EqualError(t, err, want)
		assert.Equal(t, Default(), c, pairs)
	}
}

func TestUpdateTakesANameAndItsAlias(t *testing.T) {
	c, err := Default().Update([]string{"list-max-ziplist-size", "1", "list-max-listpack-size", "2"}, false)
	require.NoError(t, err)
	assert.Equal(t, "2", valueOf(t, c, "list-max-ziplist-size"))
}

// Tools save a setting with CONFIG GET and restore it with CONFIG SET.
func TestWhatReadsBackCanBeSetAgain(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"", " ", " ", "0", "1", "-", "9223372036854775807", "kb", "%", ".", "yes", "no", "now", "A", "n", "pubsub 1 2 ", "\x00", "{"}
	for _, s := range settings {
		c := Default()
		for range 200 {
			var text strings.Builder
			for range random.IntN(4) {
				text.WriteString(pieces[random.IntN(len(pieces))])
			}
			if c.Set(s.name, text.String()) != nil {
				continue
			}
			value := valueOf(t, c, s.name)
			require.NoError(t, c.Set(s.name, value), "after %q", text.String())
			require.Equal(t, value, valueOf(t, c, s.name), "%s after %q", s.name, text.String())
		}
	}
}

func TestProtectedSettings(t *testing.T) {
	for mode, allowed := range map[string][2]bool{"no": {false, false}, "local": {false, true}, "yes": {true, true}} {
		c := Default()
		require.NoError(t, c.Set("enable-protected-configs", mode))
		for i, local := range []bool{false, true} {
			_, err := c.Update([]string{"dbfilename", "other.rdb"}, local)
			assert.Equal(t, allowed[i], err == nil, "%s, local %v", mode, local)
		}
	}
}

func TestOwnFixedSettingsAcceptOnlyTheirPresentValues(t *testing.T) {
	_, err := Default().Update([]string{"event-loops", "0", "load-from", LoadAuto, "metrics-addr", ""}, false)
	assert.NoError(t, err)
	for name, value := range map[string]string{"event-loops": "3", "load-from": LoadLog, "metrics-addr": "127.0.0.1:9"} {
		_, err := Default().Update([]string{name, value}, false)
		assert.ErrorContains(t, err, immutable, name)
	}
}
