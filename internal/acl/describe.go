package acl

import (
	"encoding/hex"
	"slices"
	"strings"

	"github.com/redpoll/redpoll/internal/resp"
)

// A purpose is what rules are written out for. Redis's spelling does not always read back.
type purpose bool

const (
	toShow  purpose = false
	toStore purpose = true
)

// line returns a user's line in ACL LIST or the ACL file.
func (u *user) line(why purpose) string {
	return "user " + u.Name + " " + strings.Join(u.profile.words(why), " ")
}

// words returns the rules that make the profile from nothing. A selector is one word.
func (p *profile) words(why purpose) []string {
	words := p.flags()
	for _, hash := range p.hashes() {
		words = append(words, "#"+hash)
	}
	words = append(words, p.selectors[0].words(why)...)
	for _, s := range p.selectors[1:] {
		rules := s.words(why)
		for i, rule := range rules {
			if why == toStore {
				rules[i] = quoteInSelector(rule)
			}
		}
		words = append(words, "("+strings.Join(rules, " ")+")")
	}
	return words
}

// quoteInSelector guards a rule that would open a quotation or close the selector.
func quoteInSelector(rule string) string {
	if !strings.ContainsAny(rule, `"'`) && !strings.HasSuffix(rule, ")") {
		return rule
	}
	return `"` + strings.Trim(resp.QuoteWord(rule), `"`) + `"`
}

func (p *profile) flags() []string {
	flags := []string{"off"}
	if p.enabled {
		flags[0] = "on"
	}
	if p.noPassword {
		flags = append(flags, "nopass")
	}
	if p.skipsSanitising {
		return append(flags, "skip-sanitize-payload")
	}
	return append(flags, "sanitize-payload")
}

func (p *profile) hashes() (hashes []string) {
	for _, d := range p.passwords {
		hashes = append(hashes, hex.EncodeToString(d[:]))
	}
	return hashes
}

func (s *selector) words(why purpose) []string {
	words := s.keyRules(why)
	if !s.allChannels {
		words = append(words, "resetchannels")
	}
	return slices.Concat(words, s.channelRules(), s.databases, s.commandRules)
}

func (s *selector) keyRules(why purpose) (rules []string) {
	if s.allKeys {
		return []string{"~*"}
	}
	for _, p := range s.keys.list {
		rule := [...]string{read: "%R~", write: "%W~", read | write: "~"}[p.grants] + string(p.text)
		if rule == "~*" && why == toStore {
			rule = "%RW~*" // No pattern may follow "~*".
		}
		rules = append(rules, rule)
	}
	return rules
}

func (s *selector) channelRules() (rules []string) {
	if s.allChannels {
		return []string{"&*"}
	}
	for _, p := range s.channels.list {
		rules = append(rules, "&"+string(p.text))
	}
	return rules
}
