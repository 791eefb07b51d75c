package config

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/redpoll/redpoll/internal/resp"
)

const byteOrderMark = "\uFEFF"

// parseLine returns a directive with no name for a blank line or a comment.
func parseLine(line []byte) (d Directive, ok bool) {
	if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte(byteOrderMark))); len(line) == 0 || line[0] == '#' {
		return d, true
	}
	words, ok := resp.SplitWords(line, nil)
	if !ok {
		return d, false
	}
	d.Name = string(words[0])
	for _, word := range words[1:] {
		d.Words = append(d.Words, string(word))
	}
	return d, true
}

// ParseFile reads a file in the form of redis.conf, and returns its settings as Merge does.
func ParseFile(name string, text []byte) (map[string]string, error) {
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, fmt.Errorf("%s has zero bytes in it, as UTF-16 does: save it as UTF-8", name)
	}
	var directives []Directive
	number := 0
	for line := range bytes.Lines(text) {
		number++
		d, ok := parseLine(line)
		if !ok {
			return nil, fmt.Errorf("%s, line %d: a quote is left open", name, number)
		}
		if d.Name == "" {
			continue
		}
		if _, _, err := d.value(); err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", name, number, err)
		}
		directives = append(directives, d)
	}
	values, err := Merge(directives)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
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
	stated := Default()
	values, _ := ParseFile("", text) // If it cannot be read, every line is written anew.
	for name, value := range values {
		_ = stated.Set(name, value)
	}
	var out []byte
	written := map[*setting]bool{}
	for line := range bytes.Lines(text) {
		d, _ := parseLine(line)
		switch s := find(d.Name); {
		case s == nil || s.name == "load-from" || values != nil && s.read(c) == s.read(stated):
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
