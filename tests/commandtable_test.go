package tests

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

var generatedGroups = []string{"string", "bitmap", "list", "hash", "set", "sorted-set", "generic", "transactions", "pubsub"}

func TestGeneratorCoversRedisCommands(t *testing.T) {
	generated := map[string][]string{} // the words of each command's syntax lines
	for _, name := range transactionCommands {
		generated[name] = nil
	}
	for _, f := range families {
		for _, line := range f.lines {
			tokens := syntaxToken.FindAllString(line, -1)
			generated[tokens[0]] = append(generated[tokens[0]], tokens...)
		}
	}

	checked := 0
	for entry := range slices.Chunk(harness.StartRedis(t, nil).Dial(t).Must("COMMAND", "DOCS").Elems, 2) {
		name, docs := strings.ToUpper(entry[0].Text), entry[1]
		if !slices.Contains(generatedGroups, docs.Field("group").Text) || slices.Contains(apartCommands, name) {
			continue
		}
		checked++
		tokens, ok := generated[name]
		assert.NotEqual(t, ok, slices.Contains(laterCommands, name), "%s must be either generated or left for later", name)
		if ok {
			assert.Subset(t, tokens, documentedWords(docs), "options and subcommands of %s", name)
		}
	}
	require.Greater(t, checked, len(laterCommands))
}

func documentedWords(docs harness.Reply) []string {
	var found []string
	if token := docs.Field("token").Text; token != "" {
		found = append(found, token)
	}
	for _, argument := range docs.Field("arguments").Elems {
		found = append(found, documentedWords(argument)...)
	}
	for entry := range slices.Chunk(docs.Field("subcommands").Elems, 2) {
		_, name, _ := strings.Cut(entry[0].Text, "|")
		found = append(found, strings.ToUpper(name))
	}
	return found
}

// valkeyCommands are those that Redis lacks, for which Valkey is the authority.
var valkeyCommands = []string{"delifeq"}

// Cluster clients route by these entries, so each must be Redis's own.
func TestCommandInfoEqualsRedis(t *testing.T) {
	for _, protocol := range []string{"2", "3"} {
		t.Run("RESP"+protocol, func(t *testing.T) {
			redis := harness.StartRedis(t, nil).Dial(t)
			redpoll := harness.StartRedpoll(t, harness.Config{}).Dial(t)
			valkey := harness.Valkey.Start(t, t.TempDir(), nil).Dial(t)
			redis.Must("HELLO", protocol)
			valkey.Must("HELLO", protocol)
			redpoll.Must("HELLO", protocol)

			entries := redpoll.Must("COMMAND").Elems
			require.NotEmpty(t, entries)
			for len(entries) > 0 {
				listed := entries[0]
				require.Len(t, listed.Elems, 10, "%s", listed)
				entries = append(entries[1:], listed.Elems[9].Elems...)

				name := listed.Elems[0].Text
				authority := redis
				if slices.Contains(valkeyCommands, name) {
					authority = valkey
				}
				want := comparableInfo(authority.Must("COMMAND", "INFO", name).Elems[0])
				assert.Equal(t, want, comparableInfo(listed), "%s in COMMAND", name)
				if got := comparableInfo(redpoll.Must("COMMAND", "INFO", name).Elems[0]); got != comparableInfo(listed) {
					assert.Equal(t, want, got, "COMMAND INFO %s", name)
				}
			}
		})
	}
}

// comparableInfo leaves out Redis's prose, and the subcommands, which are compared one by one.
func comparableInfo(info harness.Reply) string {
	if len(info.Elems) != 10 {
		return info.String()
	}
	info.Elems = slices.Clone(info.Elems[:9])
	specs := &info.Elems[8]
	specs.Elems = slices.Clone(specs.Elems)
	for i, spec := range specs.Elems {
		if len(spec.Elems) > 0 && spec.Elems[0].Text == "notes" {
			specs.Elems[i].Elems = spec.Elems[2:]
		}
	}
	return info.String()
}
