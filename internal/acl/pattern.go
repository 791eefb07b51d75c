package acl

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/glob"
)

// An access is what may be done with a key. A command that only asks after a key, as
// EXISTS does, needs neither, yet the key must match a pattern.
type access uint8

const (
	read access = 1 << iota
	write
)

func accessFor(flags engine.KeyFlags) (needed access) {
	if flags&engine.Access != 0 {
		needed |= read
	}
	if flags&(engine.Insert|engine.Update|engine.Delete) != 0 {
		needed |= write
	}
	return needed
}

type patternKind uint8

const (
	literal  patternKind = iota
	prefixed             // literal bytes, and then one star
	general
)

// A pattern names keys or channels.
type pattern struct {
	text   []byte
	kind   patternKind
	grants access
}

func kindOf(text string) patternKind {
	switch special := strings.IndexAny(text, `*?[\`); {
	case special < 0:
		return literal
	case special > 0 && text[special:] == "*":
		return prefixed
	}
	return general
}

// patterns keeps the order in which they were first given.
type patterns struct {
	list      []pattern
	positions map[string]int
}

func (p *patterns) add(text string, grants access) {
	if at, known := p.positions[text]; known {
		p.list[at].grants |= grants
		return
	}
	if p.positions == nil {
		p.positions = map[string]int{}
	}
	p.positions[text] = len(p.list)
	p.list = append(p.list, pattern{[]byte(text), kindOf(text), grants})
}

func (p *patterns) clone() patterns { return patterns{slices.Clone(p.list), maps.Clone(p.positions)} }

// has reports whether a text is itself one of the patterns.
func (p *patterns) has(text string, needed access) bool {
	at, known := p.positions[text]
	return known && needed&^p.list[at].grants == 0
}

func (p *patterns) match(name []byte, needed access) bool {
	for i := range p.list {
		var matched bool
		switch candidate := &p.list[i]; {
		case needed&^candidate.grants != 0:
		case candidate.kind == prefixed:
			matched = bytes.HasPrefix(name, candidate.text[:len(candidate.text)-1])
		case candidate.kind == literal:
			matched = bytes.Equal(name, candidate.text)
		default:
			matched = glob.Match(candidate.text, name)
		}
		if matched {
			return true
		}
	}
	return false
}
