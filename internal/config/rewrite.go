package config

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redpoll/redpoll/internal/resp"
)

// Accounts is what CONFIG REWRITE needs to know of the users.
type Accounts struct {
	// Now and AtStart hold each user's name and rules, but for a default user that requirepass implies.
	Now, AtStart [][]string
	// Guarded is set if a new client has to give a password.
	Guarded bool
}

// A rewriter makes one new version of a config file.
type rewriter struct {
	config *Config
	ending string

	current        map[*setting]bool // The files already give these their values.
	included       map[*setting]bool // An included file names these.
	ownUsers       map[string]bool
	includedUsers  []string
	statedPassword string
}

// Rewrite returns the text of the file at path with the settings now in force. It keeps
// comments, order and includes, changes a line only if its value has changed, and adds
// at the end what differs from the default or has to override an included file.
func (c *Config) Rewrite(path string, text []byte, accounts Accounts) ([]byte, error) {
	w := rewriter{config: c, ending: "\n"}
	if bytes.Contains(text, []byte("\r\n")) {
		w.ending = "\r\n"
	}
	if err := w.survey(path, text); err != nil {
		return nil, err
	}
	text, marked := bytes.CutPrefix(text, []byte(byteOrderMark))
	var out []byte
	if marked {
		out = []byte(byteOrderMark)
	}
	lines := slices.Collect(bytes.Lines(text))
	directives, lastInclude := make([]directive, len(lines)), -1
	for i, line := range lines {
		// A line that cannot be read is kept for its author to mend.
		if directives[i], _ = parseLine(line); directives[i].is(includeDirective) {
			lastInclude = i
		}
	}
	users := w.users(accounts)
	written := map[*setting]bool{}
	for i, d := range directives {
		switch s := find(d.name); {
		case d.is(userDirective):
			if len(d.words) > 0 && (i > lastInclude || !slices.Contains(w.includedUsers, d.words[0])) {
				if at := indexOfUser(users, d.words[0]); at >= 0 {
					out = append(out, w.line(userDirective, users[at])...)
					users = slices.Delete(users, at, at+1)
				}
			}
		// A relative include starts from the dir above it.
		case s == nil || s.name == "load-from" || w.current[s] || s.name == "dir" && i < lastInclude:
			out = append(append(out, bytes.TrimRight(lines[i], "\r\n")...), w.ending...)
		case !written[s] && (i > lastInclude || !w.included[s]):
			out, written[s] = append(out, w.linesOf(s)...), true
		}
	}
	for _, s := range settings {
		if !written[s] && !w.current[s] && w.needsLine(s, accounts) {
			out = append(out, w.linesOf(s)...)
		}
	}
	for _, words := range users {
		out = append(out, w.line(userDirective, words)...)
	}
	return out, nil
}

// survey finds out what the file, with all that it includes, says at present.
func (w *rewriter) survey(path string, text []byte) error {
	r := reader{lenient: true}
	if info, err := os.Stat(path); err == nil {
		r.open = append(r.open, info)
	}
	if err := r.readText(path, text); err != nil {
		return err
	}
	w.current, w.included, w.ownUsers = map[*setting]bool{}, map[*setting]bool{}, map[string]bool{}
	stated, malformed := newStated(nil), map[*setting]bool{}
	for _, d := range r.directives {
		s := find(d.name)
		malformed[s] = stated.add(d) != nil || malformed[s]
		w.included[s] = w.included[s] || d.file != path
	}
	for _, d := range stated.users {
		if d.file == path {
			w.ownUsers[d.words[0]] = true
		} else if !slices.Contains(w.includedUsers, d.words[0]) {
			w.includedUsers = append(w.includedUsers, d.words[0])
		}
	}
	// A relative dir would name another place after a start from elsewhere.
	if !filepath.IsAbs(stated.Values["dir"]) {
		delete(stated.Values, "dir")
	}
	w.statedPassword = stated.Values["requirepass"]
	fromFiles := Default()
	for name, value := range stated.Values {
		s := find(name)
		w.current[s] = !malformed[s] && s.apply(fromFiles, value) == nil && s.read(fromFiles) == s.read(w.config)
	}
	return nil
}

// needsLine reports whether a setting that has no right line in the file must get one.
func (w *rewriter) needsLine(s *setting, accounts Accounts) bool {
	c := w.config
	changed := s.read(c) != s.initial
	switch s.name {
	case "load-from":
		return false // It is an answer to one start, and must not outlive it.
	case "dir":
		return true // It has no fixed default.
	case "bind":
		// With no bind, a server that starts with a password listens everywhere. One that has
		// got its password since must stay on loopback, and one that did so must stop without it.
		return c.BindGiven || w.included[s] || !changed && (accounts.Guarded || c.RequirePass != "")
	}
	return changed || w.included[s]
}

// users returns the words of each user line that the file should have.
func (w *rewriter) users(accounts Accounts) [][]string {
	users := slices.Clone(accounts.Now)
	for _, name := range w.includedUsers {
		now, atStart := indexOfUser(users, name), indexOfUser(accounts.AtStart, name)
		switch {
		case now < 0 && name == defaultUser:
			if atStart >= 0 || w.ownUsers[name] || w.statedPassword != w.config.RequirePass {
				users = append(users, impliedDefaultUser(w.config.RequirePass))
			}
		case now < 0 && atStart >= 0:
			users = append(users, []string{name, "reset"}) // The included file would bring it back.
		case now >= 0 && atStart >= 0 && !w.ownUsers[name] && slices.Equal(users[now], accounts.AtStart[atStart]):
			users = slices.Delete(users, now, now+1) // A copy would hide later edits of the included file.
		}
	}
	return users
}

const defaultUser = "default"

// impliedDefaultUser spells out what requirepass means, since an included line would override that.
func impliedDefaultUser(password string) []string {
	rule := "nopass"
	if password != "" {
		rule = fmt.Sprintf("#%x", sha256.Sum256([]byte(password)))
	}
	return []string{defaultUser, "on", rule, "~*", "&*", "+@all"}
}

func indexOfUser(users [][]string, name string) int {
	return slices.IndexFunc(users, func(words []string) bool { return words[0] == name })
}

// linesOf returns the directives that give a setting the value in force.
func (w *rewriter) linesOf(s *setting) (lines string) {
	value := s.read(w.config)
	words := []string{value}
	if s.kind.manyWords && value != "" {
		words = strings.Fields(value)
	}
	switch {
	case s.name == "replicaof" && value == "":
		if words = []string{"no", "one"}; !w.included[s] {
			return ""
		}
	case s.name == "save" && value != "" && w.included[s]:
		lines = w.line(s.name, []string{""})
	// Redis takes one class of client to a line, and may be given this file.
	case s.name == "client-output-buffer-limit":
		for class := range slices.Chunk(words, 4) {
			lines += w.line(s.name, class)
		}
		return lines
	}
	return lines + w.line(s.name, words)
}

func (w *rewriter) line(name string, words []string) string {
	quoted := []string{name}
	for _, word := range words {
		quoted = append(quoted, resp.QuoteWord(word))
	}
	return strings.Join(quoted, " ") + w.ending
}
