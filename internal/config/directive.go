package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/xrash/smetrics"

	"github.com/redpoll/redpoll/internal/resp"
)

// A directive is a line of a config file, or its like from the command line.
type directive struct {
	name  string
	words []string
	file  string // empty if it is from no file
	line  int
}

// These are words of redis.conf that CONFIG GET does not list.
const (
	includeDirective = "include"
	renameDirective  = "rename-command"
	userDirective    = "user"
)

var (
	listDirectives        = []string{includeDirective, renameDirective, userDirective}
	unsupportedDirectives = map[string]string{"loadmodule": "modules", "sentinel": "Sentinel mode"}
)

func (d directive) is(name string) bool { return resp.Lower(d.name) == name }

func (d directive) origin() string {
	if d.file == "" {
		return "the arguments"
	}
	return fmt.Sprintf("%s, line %d", d.file, d.line)
}

// blame adds to an error the line that caused it.
func (d directive) blame(err error) error {
	if err == nil || d.file == "" {
		return err
	}
	return fmt.Errorf("%s: %w", d.origin(), err)
}

// join makes one well-formed value out of a directive's words.
func (k kind) join(words []string) (string, error) {
	if len(words) == 0 {
		return "", errors.New("needs a value")
	}
	text := strings.Join(words, " ")
	if k.manyWords {
		return strings.Join(strings.Fields(text), " "), nil
	} else if len(words) > 1 {
		return "", fmt.Errorf("takes one value, but got %d", len(words))
	}
	return text, nil
}

// maxNameBytes is more than any known name has.
const maxNameBytes = 64

func nearestName(name string) string {
	name = resp.Lower(name[:min(len(name), maxNameBytes)])
	known := slices.Concat(slices.Sorted(maps.Keys(settingsByName)), listDirectives)
	// A changed letter counts as one lost and one added, so that two swapped cost no more.
	distance := func(other string) int { return smetrics.WagnerFischer(name, other, 1, 1, 2) }
	return slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
}
