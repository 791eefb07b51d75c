package server

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/internal/engine"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md")

func TestGeneratedDocs(t *testing.T) {
	s := assembled(t, Options{})
	const path = "../docs/commands.md"
	want := commandsPage(&s.engine.Commands)
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(want), 0o644))
	}
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.True(t, want == string(got), "%s is out of date: run make docs", path)
}

func commandsPage(table *engine.Table) string {
	var groups []string
	rows := map[string]string{}
	for c := range table.Each {
		// CLUSTER's subcommands all get the same refusal.
		if c.Run == nil && c.Group != engine.GroupCluster || strings.HasSuffix(c.Name, "|help") || strings.HasPrefix(c.Name, "cluster|") {
			continue
		}
		if rows[c.Group.Name] == "" {
			groups = append(groups, c.Group.Name)
		}
		usage := strings.TrimSpace(strings.ToUpper(strings.ReplaceAll(c.Name, "|", " ")) + " " + c.Usage())
		summary := c.Summary
		if c.ReplacedBy != "" {
			summary += " Deprecated in favour of " + c.ReplacedBy + "."
		}
		rows[c.Group.Name] += fmt.Sprintf("| `%s` | %s |\n", strings.ReplaceAll(usage, "|", `\|`), summary)
	}
	page := "# Commands\n\n`make docs` writes this page from the command table. Replies and errors are those of Redis 8.8, " +
		"apart from the [differences](differences.md). A command with subcommands also has `HELP`.\n"
	for _, group := range groups {
		page += "\n## " + group + "\n\n| Command | What it does |\n| --- | --- |\n" + rows[group]
	}
	return page
}
