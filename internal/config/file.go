package config

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/redpoll/redpoll/internal/resp"
)

const byteOrderMark = "\uFEFF"

var plainName = regexp.MustCompile(`^[\w.-]+$`)

// parseLine returns a directive with no name for a blank line or a comment.
// Its errors quote nothing, since a mistyped line may hold a password anywhere.
func parseLine(line []byte) (Directive, error) {
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte(byteOrderMark)))
	// Read as one line, a whole file would vanish into its opening comment.
	if bytes.ContainsRune(line, '\r') {
		return Directive{}, errors.New("a line ends in CR alone: save the file with LF or CRLF endings")
	}
	if len(line) == 0 || line[0] == '#' {
		return Directive{}, nil
	}
	words, ok := resp.SplitWords(line, nil)
	if !ok {
		return Directive{}, errors.New("a quote is left open, or has no space after it")
	}
	d := Directive{Name: string(words[0])}
	if !plainName.MatchString(d.Name) || len(words) == 1 && find(d.Name) == nil {
		return Directive{}, errors.New("expected a setting's name, a space and a value")
	}
	for i, word := range words[1:] {
		if i > 0 && bytes.HasPrefix(word, []byte("#")) {
			return Directive{}, errors.New("a comment needs a line of its own")
		}
		d.Words = append(d.Words, string(word))
	}
	if lower(d.Name) == "save" && d.Words == nil {
		d.Words = []string{""}
	}
	return d, nil
}

// ParseFile reads a file in the form of redis.conf, and returns its settings as Merge does.
// An unsupported value is left out if overrides, which the caller applies next, replaces it.
func ParseFile(name string, text []byte, overrides map[string]string) (map[string]string, error) {
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, fmt.Errorf("%s has zero bytes in it, as UTF-16 does: save it as UTF-8", name)
	}
	values := map[string]string{}
	lastLine := map[*setting]int{}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		d, err := parseLine(line)
		if err == nil && d.Name != "" {
			err = d.addTo(values)
			lastLine[find(d.Name)] = number
		}
		if err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", name, number, err)
		}
	}
	overridden := map[*setting]bool{}
	for override := range overrides {
		overridden[find(override)] = true
	}
	byLine := func(a, b *setting) int { return lastLine[a] - lastLine[b] }
	for _, s := range slices.SortedFunc(maps.Keys(lastLine), byLine) {
		if _, err := s.accept(values[s.name]); err != nil {
			if !overridden[s] {
				return nil, fmt.Errorf("%s, line %d: %w", name, lastLine[s], settingError(s.name, err))
			}
			delete(values, s.name)
		}
	}
	return values, nil
}

// Rewrite returns a file's text with the settings now in force. It keeps comments
// and order, changes a line only if its value has, and adds at the end what differs
// from the default.
func (c *Config) Rewrite(text []byte) []byte {
	ending := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		ending = "\r\n"
	}
	current := c.statedIn(text)
	var out []byte
	written := map[*setting]bool{}
	for line := range bytes.Lines(text) {
		d, _ := parseLine(line) // A line that cannot be read is kept for its author to mend.
		switch s := find(d.Name); {
		case s == nil || s.name == "load-from" || current[s]:
			out = append(append(out, bytes.TrimRight(line, "\r\n")...), ending...)
			written[s] = true
		case !written[s]:
			out, written[s] = append(out, s.line(c, ending)...), true
		}
	}
	for _, s := range settings {
		// load-from is an answer to one start, and must not outlive it. dir has no fixed default.
		if !written[s] && s.name != "load-from" && (s.read(c) != s.initial || s.name == "dir") {
			out = append(out, s.line(c, ending)...)
		}
	}
	return out
}

// statedIn reports which settings a file's text already gives the values they have in c.
func (c *Config) statedIn(text []byte) map[*setting]bool {
	values := map[string]string{}
	malformed := map[*setting]bool{}
	for line := range bytes.Lines(text) {
		if d, _ := parseLine(line); d.addTo(values) != nil {
			malformed[find(d.Name)] = true
		}
	}
	// A relative dir would name another place after a start from elsewhere.
	if !filepath.IsAbs(values["dir"]) {
		delete(values, "dir")
	}
	stated, same := Default(), map[*setting]bool{}
	for name, value := range values {
		s := find(name)
		same[s] = !malformed[s] && s.apply(stated, value) == nil && s.read(stated) == s.read(c)
	}
	return same
}

// line returns the directive that gives a setting its value in c.
func (s *setting) line(c *Config, ending string) string {
	value := s.read(c)
	words := []string{value}
	switch {
	case s.name == "replicaof" && value == "":
		return ""
	case s.kind.manyWords && value != "":
		words = strings.Fields(value)
	}
	for i, word := range words {
		words[i] = resp.QuoteWord(word)
	}
	// Redis takes one class of client to a line, and may be given this file.
	if s.name == "client-output-buffer-limit" {
		var lines string
		for class := range slices.Chunk(words, 4) {
			lines += s.name + " " + strings.Join(class, " ") + ending
		}
		return lines
	}
	return s.name + " " + strings.Join(words, " ") + ending
}
