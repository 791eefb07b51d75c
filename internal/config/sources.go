package config

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/redpoll/redpoll/internal/resp"
)

// Sources are the places that a configuration comes from, in the order in which they are read.
type Sources struct {
	File       string
	Text       []byte
	Directives [][]string // each a name and its words
	// Settings replace what the others say, where a directive might add to it.
	Settings map[string]string
}

// Stated is what some sources say, checked and ready to apply.
type Stated struct {
	// Values has a value for each setting that is named, but for those of Sources.Settings.
	Values   map[string]string
	settings map[string]string
	last     map[*setting]directive
	users    []directive
	renames  []Rename
}

// Read reads and checks the sources. As in Redis, the last mention of a setting
// wins, except that save and client-output-buffer-limit add to the earlier ones.
func Read(sources Sources) (*Stated, error) {
	var r reader
	if sources.File != "" {
		if err := r.readFile(sources.File); err != nil {
			return nil, err
		}
	}
	if err := r.readText("standard input", sources.Text); err != nil {
		return nil, err
	}
	for _, words := range sources.Directives {
		if len(words) == 0 {
			return nil, errors.New("a directive is empty")
		}
		if err := r.add(directive{name: words[0], words: words[1:]}); err != nil {
			return nil, err
		}
	}
	stated := newStated(sources.Settings)
	for _, d := range r.directives {
		if err := stated.add(d); err != nil {
			return nil, d.blame(err)
		}
	}
	return stated, stated.checkSupport()
}

func newStated(settings map[string]string) *Stated {
	return &Stated{Values: map[string]string{}, settings: settings, last: map[*setting]directive{}}
}

func (st *Stated) add(d directive) error {
	switch {
	case d.is(userDirective):
		// The command line may give the name and the rules as one argument.
		if len(d.words) == 1 {
			d.words = strings.Fields(d.words[0])
		}
		if len(d.words) == 0 {
			return settingError(d.name, errors.New("needs a user's name"))
		}
		st.users = append(st.users, d)
	case d.is(renameDirective):
		if len(d.words) != 2 {
			return settingError(d.name, errors.New(`takes a command and its new name, or "" for none`))
		}
		st.renames = append(st.renames, Rename{From: resp.Lower(d.words[0]), To: resp.Lower(d.words[1]), Origin: d.origin()})
	case !slices.Contains(retiredDirectives, resp.Lower(d.name)):
		return st.addSetting(d)
	}
	return nil
}

func (st *Stated) addSetting(d directive) error {
	s, err := findAtStart(d.name)
	if err != nil {
		return err
	}
	text, err := s.kind.join(d.words)
	// Only the last dir has to exist, so that a flag can override another machine's.
	if err == nil && s.name != "dir" {
		_, err = s.kind.parse(text)
	}
	if err != nil {
		return settingError(d.name, err)
	}
	if s.kind.accumulates && text != "" && st.Values[s.name] != "" {
		if text = st.Values[s.name] + " " + text; len(text) > maxAccumulatedBytes {
			return settingError(d.name, errors.New("is repeated too often"))
		}
	}
	st.Values[s.name], st.last[s] = text, d
	return nil
}

const maxAccumulatedBytes = 16 << 10

// checkSupport comes last, so that a later mention can switch a missing feature off again.
func (st *Stated) checkSupport() error {
	for _, s := range settings {
		d, named := st.last[s]
		if !named {
			continue
		}
		if _, err := s.admit(st.Values[s.name]); err != nil {
			if !st.overridden(s) {
				return d.blame(settingError(d.name, err))
			}
			delete(st.Values, s.name)
		}
	}
	return nil
}

// overridden reports whether Sources.Settings has a setting, under any of its names.
func (st *Stated) overridden(s *setting) bool {
	for name := range st.settings {
		if find(name) == s {
			return true
		}
	}
	return false
}

// Gives reports whether any of the sources gives a setting a value.
func (st *Stated) Gives(name string) bool {
	_, named := st.last[find(name)]
	return named || st.overridden(find(name))
}

// Apply puts what was stated into c.
func (st *Stated) Apply(c *Config) error {
	for _, values := range []map[string]string{st.Values, st.settings} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if err := c.Set(name, values[name]); err != nil {
				return err
			}
		}
	}
	// A user in a later file, or among the arguments, replaces one of that name, since
	// CONFIG REWRITE may have copied it. Two in one file are left to be refused.
	lastFile := map[string]string{}
	for _, d := range st.users {
		lastFile[d.words[0]] = d.file
	}
	for _, d := range st.users {
		if lastFile[d.words[0]] == d.file {
			c.Users = append(c.Users, UserDirective{Words: d.words, Origin: d.origin()})
		}
	}
	c.Renames = st.renames
	return nil
}
