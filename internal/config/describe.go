package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Description is what --help and the docs say about one setting.
type Description struct {
	Name, Alias string
	Default     string
	Accepts     string
	Live        bool // CONFIG SET can change it.
	Status      Status
	Help        string
}

// Describe lists every setting, in the order of the settings page.
func Describe() []Description {
	var all []Description
	for _, t := range topics {
		for i := range t.settings {
			all = append(all, t.settings[i].describe(t.status))
		}
	}
	return all
}

func (s *setting) describe(status Status) Description {
	accepts := s.kind.accepts
	if s.only != nil {
		accepts = "only " + quoteAll(s.only)
	}
	return Description{
		Name: s.name, Alias: s.alias, Default: s.initial, Accepts: accepts,
		Live: s.change == live, Status: status, Help: s.help,
	}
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

// Markdown returns the settings page, docs/settings.md.
func Markdown() string {
	var page strings.Builder
	page.WriteString(pageHead)
	for i, t := range topics {
		if i == 0 || t.status != topics[i-1].status {
			page.WriteString("\n" + sectionHeads[t.status])
		}
		fmt.Fprintf(&page, "\n### %s\n\n| Name | Default | Accepts | Live | Meaning |\n| --- | --- | --- | --- | --- |\n", t.title)
		for j := range t.settings {
			page.WriteString(markdownRow(t.settings[j].describe(t.status)))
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

func markdownRow(d Description) string {
	names, initial, isLive := "`"+d.Name+"`", "empty", "no"
	if d.Alias != "" {
		names += ", `" + d.Alias + "`"
	}
	if d.Default != "" {
		initial = "`" + d.Default + "`"
	}
	if d.Live {
		isLive = "yes"
	}
	return fmt.Sprintf("| %s | %s | %s | %s | %s |\n", names, initial, d.Accepts, isLive, d.Help)
}
