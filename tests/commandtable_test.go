package tests

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

var generatedGroups = []string{
	"string", "bitmap", "list", "hash", "set", "sorted-set", "stream", "geo", "hyperloglog", "generic", "transactions", "pubsub",
}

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
	// Stream patterns nest, so their words are found by trying them.
	g := newGenerator(1, func(name string) bool { return command{name}.onStreams() })
	for range 100 * len(g.syntaxes) {
		if c, mutated := g.command(); !mutated {
			generated[c.name()] = append(generated[c.name()], c...)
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
		assert.True(t, ok, "%s is not generated", name)
		for _, word := range documentedWords(docs) {
			assert.True(t, slices.Contains(tokens, word), "%s is never given %s", name, word)
		}
	}
	require.Greater(t, checked, 200)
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

// absentGroups and absentCommands are what docs/differences.md lists as missing.
var (
	absentGroups   = []string{"array"}
	absentCommands = []string{"module|load", "module|loadex", "module|unload", "hotkeys"}
)

func TestCommandTableIsRedisTable(t *testing.T) {
	t.Parallel()
	redis, redpoll := harness.StartRedis(t, nil).Dial(t), harness.StartRedpoll(t, harness.Config{}).Dial(t)
	want := slices.Clone(valkeyCommands)
	for _, name := range redis.Must("COMMAND", "LIST").Texts() {
		parent, _, _ := strings.Cut(name, "|")
		docs := redis.Must("COMMAND", "DOCS", parent).Elems[1]
		if !slices.Contains(absentCommands, name) && !slices.Contains(absentCommands, parent) &&
			!slices.Contains(absentGroups, docs.Field("group").Text) && docs.Field("module").Text != "vectorset" {
			want = append(want, name)
		}
	}
	got := redpoll.Must("COMMAND", "LIST").Texts()
	without := func(names, others []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
	}
	assert.Empty(t, without(want, got), "missing")
	assert.Empty(t, without(got, want), "extra")
}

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
