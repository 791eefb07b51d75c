package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redpoll/redpoll/internal/glob"
)

// Pair is one entry of CONFIG GET's reply.
type Pair struct{ Name, Value string }

// Get answers CONFIG GET. An alias counts as a name of its own, and a name
// with no wildcard comes back in the letter case it was asked in.
func (c *Config) Get(patterns []string) []Pair {
	var pairs []Pair
	seen := map[string]bool{}
	add := func(name string, s *setting) {
		if key := lower(name); !seen[key] {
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
				if glob.MatchFold(wildcard, []byte(name)) {
					add(name, s)
				}
			}
		}
	}
	return pairs
}

// Update answers CONFIG SET, given names and values in turn. It returns a copy
// with all of the changes, or Redis's error text without its "ERR " prefix.
func (c *Config) Update(pairs []string) (*Config, error) {
	if len(pairs)%2 != 0 {
		return nil, errors.New("syntax error")
	}
	// Redis reports a bad name ahead of a bad value, wherever each stands.
	if err := checkNames(pairs); err != nil {
		return nil, err
	}
	next := c.Clone()
	for pair := range slices.Chunk(pairs, 2) {
		if err := find(pair[0]).apply(next, pair[1]); err != nil {
			return nil, updateError(lower(pair[0]), err.Error())
		}
	}
	return next, nil
}

func checkNames(pairs []string) error {
	seen := map[string]bool{} // By spelling: a name and its alias may both appear.
	for pair := range slices.Chunk(pairs, 2) {
		name := pair[0]
		switch s := find(name); {
		case s == nil:
			return redisError("Unknown option or number of arguments for CONFIG SET - '" + name + "'")
		case s.change == atStart:
			return updateError(name, "can't set immutable config")
		case s.change == protected:
			return updateError(name, "can't set protected config")
		case seen[lower(name)]:
			return updateError(name, "duplicate parameter")
		}
		seen[lower(name)] = true
	}
	return nil
}

func updateError(name, cause string) error {
	return fmt.Errorf("CONFIG SET failed (possibly related to argument '%s') - %s", name, cause)
}
