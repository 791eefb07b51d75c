package acl

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/redpoll/redpoll/internal/resp"
)

// An editor applies rules to a profile that is not in force.
type editor struct {
	*profile
	catalogue   *catalogue
	allChannels bool // is what a new selector starts with
	stored      bool // the rules come from a file
}

// edit starts from a copy of a profile, or if that is nil, from one that allows nothing.
func (r *Registry) edit(from *profile, stored bool) editor {
	e := editor{&profile{}, &r.catalogue, r.engine.Config().ACLPubSubDefault == "allchannels", stored}
	if from == nil {
		e.reset()
	} else {
		e.profile = from.clone()
	}
	return e
}

func (e editor) reset() {
	*e.profile = profile{selectors: []*selector{newSelector(e.catalogue, e.allChannels)}}
}

// applyAll returns the rule that is at fault with an error. That may hold a password.
func (e editor) applyAll(words []string) (culprit string, err error) {
	var rules []string
	for len(words) > 0 {
		last := 0
		if strings.HasPrefix(words[0], "(") {
			if last = slices.IndexFunc(words, func(word string) bool { return strings.HasSuffix(word, ")") }); last < 0 {
				return words[0], errOpenSelector
			}
		}
		rules, words = append(rules, strings.Join(words[:last+1], " ")), words[last+1:]
	}
	for _, rule := range rules {
		if err := e.apply(rule); err != nil {
			return rule, err
		}
	}
	return "", nil
}

func (e editor) apply(rule string) error {
	switch word := resp.Lower(rule); {
	case word == "":
	case word == "on", word == "off":
		e.enabled = word == "on"
	case word == "sanitize-payload", word == "skip-sanitize-payload":
		e.skipsSanitising = word != "sanitize-payload"
	case word == "nopass", word == "resetpass":
		e.passwords, e.noPassword = nil, word == "nopass"
	case word == "clearselectors":
		e.selectors = e.selectors[:1]
	case word == "reset":
		e.reset()
	case strings.IndexByte("><#!", rule[0]) >= 0:
		return e.changePassword(rule[0], rule[1:])
	case rule[0] == '(':
		return e.addSelector(rule[1 : len(rule)-1])
	default:
		return e.selectors[0].apply(rule, e.stored)
	}
	return nil
}

func (e editor) changePassword(sign byte, text string) error {
	d := sha256.Sum256([]byte(text))
	if sign == '#' || sign == '!' {
		decoded, err := hex.DecodeString(text)
		if err != nil || len(decoded) != len(d) || text != resp.Lower(text) {
			return errBadHash
		}
		d = digest(decoded)
	}
	switch at := slices.Index(e.passwords, d); {
	case sign == '>', sign == '#':
		if e.noPassword = false; at < 0 {
			e.passwords = append(e.passwords, d)
		}
	case at < 0:
		return errNoSuchPassword
	default:
		e.passwords = slices.Delete(e.passwords, at, at+1)
	}
	return nil
}

func (e editor) addSelector(text string) error {
	rules, ok := resp.SplitWords([]byte(text), nil)
	if !ok {
		return errSyntax
	}
	s := newSelector(e.catalogue, e.allChannels)
	for _, rule := range rules {
		if err := s.apply(string(rule), e.stored); err != nil {
			return err
		}
	}
	e.selectors = append(e.selectors, s)
	return nil
}
