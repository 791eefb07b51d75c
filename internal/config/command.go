package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"github.com/redpoll/redpoll/internal/glob"
	"github.com/redpoll/redpoll/internal/resp"
)

// Pair is one entry of CONFIG GET's reply.
type Pair struct{ Name, Value string }

// Get answers CONFIG GET. An alias counts as a name of its own, and a name
// with no wildcard comes back in the letter case it was asked in.
func (c *Config) Get(patterns []string) []Pair {
	var pairs []Pair
	seen := map[string]bool{}
	add := func(name string, s *setting) {
		if key := resp.Lower(name); !seen[key] {
			seen[key] = true
			pairs = append(pairs, Pair{name, s.read(c)})
		}
	}
	for _, pattern := range patterns {
		if !strings.ContainsAny(pattern, "*?[") {
			if s := find(pattern); s != nil {
				add(pattern, s)
			}
			continue
		}
		wildcard := []byte(pattern)
		for _, s := range settings {
			for _, name := range s.names() {
				if !s.hidden && glob.MatchFold(wildcard, []byte(name)) {
					add(name, s)
				}
			}
		}
	}
	return pairs
}

const immutable = "can't set immutable config"

// Update answers CONFIG SET, given names and values in turn, and whether the client is on this
// machine. It returns a copy with all of the changes, or Redis's error text without its "ERR " prefix.
func (c *Config) Update(pairs []string, local bool) (*Config, error) {
	if len(pairs)%2 != 0 {
		return nil, errors.New("syntax error")
	}
	// Redis reports a bad name ahead of a bad value, wherever each stands.
	if err := checkNames(pairs, c.EnableProtected == "yes" || c.EnableProtected == "local" && local); err != nil {
		return nil, err
	}
	next := c.Clone()
	for pair := range slices.Chunk(pairs, 2) {
		s, value := find(pair[0]), pair[1]
		if s.name == "dir" {
			value = c.Path(value)
		}
		if err := s.apply(next, value); err != nil {
			return nil, UpdateError(resp.Lower(pair[0]), causeOf(err))
		}
		if s.change == restated && s.read(next) != s.read(c) {
			return nil, UpdateError(pair[0], immutable)
		}
	}
	return next, nil
}

// causeOf words a system's error as the C library does.
func causeOf(err error) string {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		text := errno.Error()
		return strings.ToUpper(text[:1]) + text[1:]
	}
	return err.Error()
}

// IsSecret reports whether a name's value must not be shown. That of an unknown
// name is, as it may be a mistyped requirepass.
func IsSecret(name string) bool {
	s := find(name)
	return s == nil || slices.Contains(secretSettings, s.name)
}

var secretSettings = []string{"requirepass", "masterauth", "masteruser", "tls-key-file-pass", "tls-client-key-file-pass"}

func checkNames(pairs []string, mayChangePaths bool) error {
	seen := map[string]bool{} // By spelling: a name and its alias may both appear.
	for pair := range slices.Chunk(pairs, 2) {
		name := pair[0]
		switch s := find(name); {
		case s == nil:
			return redisError("Unknown option or number of arguments for CONFIG SET - '" + name + "'")
		case s.change == atStart:
			return UpdateError(name, immutable)
		case s.change == protected && !mayChangePaths:
			return UpdateError(name, "can't set protected config")
		case seen[resp.Lower(name)]:
			return UpdateError(name, "duplicate parameter")
		}
		seen[resp.Lower(name)] = true
	}
	return nil
}

// UpdateError is how CONFIG SET refuses a value.
func UpdateError(name, cause string) error {
	return fmt.Errorf("CONFIG SET failed (possibly related to argument '%s') - %s", name, cause)
}
