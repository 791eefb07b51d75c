package config

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite docs/settings.md")

func TestGeneratedDocs(t *testing.T) {
	const path = "../../docs/settings.md"
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(settingsPage()), 0o644))
	}
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.True(t, settingsPage() == string(got), "%s is out of date: run make docs", path)
}

const pageHead = "<!-- Generated from the tables in internal/config. Edit those instead. -->\n\n" +
	"# Settings\n\n" +
	"Give a setting on the command line, or change a live one while the server runs:\n\n" +
	"    redpoll --port 7000 --bind 127.0.0.1 ::1 --client-output-buffer-limit pubsub 8mb 2mb 30\n" +
	"    redis-cli -p 7000 CONFIG SET timeout 300\n\n" +
	"Names may be in any letter case, and an unknown one is an error. The last mention of a setting wins,\n" +
	"except that `save` adds to the earlier ones and `client-output-buffer-limit` changes only the classes that it names.\n" +
	"A size is a number of bytes with an optional unit: `k`, `m` and `g` are powers of 1,000, and `kb`, `mb` and `gb` of 1,024.\n\n" +
	"[Operations](operations.md#the-config-file) describes the config file and `CONFIG REWRITE`.\n"

var sectionHeads = map[Status]string{
	Working: "## Settings that take effect\n",
	NoEffect: "## Settings with no effect\n\n" +
		"These tune parts of Redis that Redpoll does another way. They are checked and read back so that\n" +
		"existing command lines and tools keep working, and they change nothing. The last column gives their meaning in Redis.\n",
	NotBuilt: "## Settings of missing features\n\n" +
		"Redpoll lacks the features below. Their settings read back and take values that ask for nothing.\n" +
		"A value that would switch a feature on, such as `cluster-enabled yes`, is refused.\n",
}

func settingsPage() string {
	var page strings.Builder
	page.WriteString(pageHead)
	for i, t := range topics {
		if i == 0 || t.status != topics[i-1].status {
			page.WriteString("\n" + sectionHeads[t.status])
		}
		fmt.Fprintf(&page, "\n### %s\n\n| Name | Default | Accepts | Live | Meaning |\n| --- | --- | --- | --- | --- |\n", t.title)
		for j := range t.settings {
			page.WriteString(markdownRow(&t.settings[j]))
		}
	}
	page.WriteString("\n## Valkey's names\n\n| Valkey | Redpoll |\n| --- | --- |\n")
	for _, other := range slices.Sorted(maps.Keys(valkeyNames)) {
		fmt.Fprintf(&page, "| `%s` | `%s` |\n", other, valkeyNames[other])
	}
	page.WriteString("\n## Retired names\n\nOlder versions of Redis had these. They are passed over at the start, whatever their values:\n`" +
		strings.Join(retiredDirectives, "`, `") + "`.\n")
	return page.String()
}

func markdownRow(s *setting) string {
	names, initial, isLive := "`"+s.name+"`", "empty", "no"
	if s.alias != "" {
		names += ", `" + s.alias + "`"
	}
	if s.initial != "" {
		initial = "`" + s.initial + "`"
	}
	if s.change == live {
		isLive = "yes"
	}
	return fmt.Sprintf("| %s | %s | %s | %s | %s |\n", names, initial, s.accepts(), isLive, s.help)
}
