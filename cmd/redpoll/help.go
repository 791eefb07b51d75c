package main

import (
	"fmt"
	"strings"

	"github.com/redpoll/redpoll/internal/config"
)

const helpColumns = 80

const helpTemplate = `Redpoll is {{.Usage}}.

Usage:
  redpoll [CONFIG-FILE] [--name value...]... [-]
  redpoll --help | -h
  redpoll --version | -v
{{- range .VisibleCommands}}
  redpoll {{.Name}} {{.ArgsUsage}}
{{- end}}

With -, more of the config file is read from standard input.

Example:
  redpoll --port 7000 --bind 127.0.0.1 ::1 --requirepass secret

{{.Description}}`

// settingsHelp explains the working settings and only names the rest, which
// would otherwise bury them.
func settingsHelp() string {
	var help strings.Builder
	help.WriteString("Settings:\n")
	names := map[config.Status][]string{}
	for _, d := range config.Describe() {
		if d.Status != config.Working {
			names[d.Status] = append(names[d.Status], d.Name)
			continue
		}
		fmt.Fprintf(&help, "  --%s <%s>\n", d.Name, d.Accepts)
		help.WriteString(wrap("      ", fmt.Sprintf("%s Default: %q.", d.Help, d.Default)))
	}
	help.WriteString("\nRedis's tuning settings, accepted with no effect:\n")
	help.WriteString(wrap("  ", strings.Join(names[config.NoEffect], ", ")))
	help.WriteString("\nSettings of missing features, accepted unless the value asks for the feature:\n")
	help.WriteString(wrap("  ", strings.Join(names[config.NotBuilt], ", ")))
	help.WriteString("\ndocs/settings.md describes them all.\n")
	return help.String()
}

func wrap(indent, text string) string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= helpColumns {
			lines[last] += " " + word
		} else {
			lines = append(lines, indent+word)
		}
	}
	return strings.Join(lines, "\n") + "\n"
}
