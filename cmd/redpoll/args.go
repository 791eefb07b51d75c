package main

import (
	"fmt"
	"strings"

	"github.com/redpoll/redpoll/internal/resp"
)

type commandLine struct {
	help, version bool
	configFile    string
	readsStdin    bool
	directives    [][]string // each a name and its words
}

// parseCommandLine groups arguments as redis-server does: each --name takes
// the words up to the next one.
func parseCommandLine(args []string) (commandLine, error) {
	var line commandLine
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		line.configFile, args = args[0], args[1:]
	}
	for len(args) > 0 {
		switch arg := args[0]; {
		case arg == "-h" || strings.EqualFold(arg, "--help"):
			return commandLine{help: true}, nil
		case arg == "-v" || strings.EqualFold(arg, "--version"):
			return commandLine{version: true}, nil
		case arg == "-":
			line.readsStdin, args = true, args[1:]
			continue
		case !strings.HasPrefix(arg, "-"):
			return line, fmt.Errorf("cannot read %q: only a config file may come before the settings, each given as --name value", arg)
		case !isName(arg):
			return line, fmt.Errorf("unknown option %q; see redpoll --help", arg)
		}
		directive, rest, err := nextDirective(args)
		if err != nil {
			return line, err
		}
		line.directives, args = append(line.directives, directive), rest
	}
	return line, nil
}

func isName(arg string) bool { return strings.HasPrefix(arg, "--") }

func nextDirective(args []string) (directive, rest []string, err error) {
	if directive, err = parseName(strings.TrimPrefix(args[0], "--")); err != nil {
		return nil, nil, err
	}
	rest = args[1:]
	// A bare --save means no snapshots. After any other name the first word is
	// a value whatever it looks like, since a password may begin with dashes.
	if len(directive) == 1 && strings.EqualFold(directive[0], "save") && endsValue(rest) {
		directive = append(directive, "")
	}
	for len(rest) > 0 && (len(directive) == 1 || !endsValue(rest)) {
		directive, rest = append(directive, rest[0]), rest[1:]
	}
	return directive, rest, nil
}

// endsValue reports whether what is left is nothing, another setting, or a last "-".
func endsValue(rest []string) bool {
	return len(rest) == 0 || isName(rest[0]) || len(rest) == 1 && rest[0] == "-"
}

// parseName reads "name", "name=value", or a whole directive in one argument.
func parseName(arg string) ([]string, error) {
	end := strings.IndexAny(arg, "= \t")
	if end < 0 {
		return []string{arg}, nil
	}
	name, value := arg[:end], arg[end+1:]
	if arg[end] == '=' {
		return []string{name, value}, nil
	}
	words, ok := resp.SplitWords([]byte(value), nil)
	if !ok {
		return nil, fmt.Errorf("setting %q: badly quoted value", name)
	}
	directive := []string{name}
	for _, word := range words {
		directive = append(directive, string(word))
	}
	return directive, nil
}
