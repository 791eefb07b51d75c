package acl

import (
	"bytes"
	"encoding/binary"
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
	headed               // the same, with no more bytes than the head holds
	general
)

// A pattern names keys or channels.
type pattern struct {
	text   []byte
	kind   patternKind
	grants access
	// A name can match only if its head, under the mask, is this. Most are told apart by that alone.
	head, mask uint64
}

const headBytes = 8

// headOf packs the first bytes of a name, with zeros for those that it lacks.
func headOf(name []byte) (head uint64) {
	if len(name) >= headBytes {
		return binary.LittleEndian.Uint64(name)
	}
	for i, c := range name {
		head |= uint64(c) << (8 * i & 63)
	}
	return head
}

func newPattern(text string, grants access) pattern {
	p, plain := pattern{text: []byte(text), kind: general, grants: grants}, strings.IndexAny(text, `*?[\`)
	switch {
	case plain < 0:
		p.kind, plain = literal, len(text)
	case plain > 0 && plain <= headBytes && text[plain:] == "*":
		p.kind = headed
	case plain > 0 && text[plain:] == "*":
		p.kind = prefixed
	}
	p.head, p.mask = headOf(p.text[:plain]), 1<<(8*min(plain, headBytes))-1
	return p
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
	p.list = append(p.list, newPattern(text, grants))
}

func (p *patterns) clone() patterns { return patterns{slices.Clone(p.list), maps.Clone(p.positions)} }

// has reports whether a text is itself one of the patterns.
func (p *patterns) has(text string, needed access) bool {
	at, known := p.positions[text]
	return known && needed&^p.list[at].grants == 0
}

func (p *patterns) match(name []byte, needed access) bool {
	head := headOf(name)
	for i := range p.list {
		// No pattern holds a zero byte, so a name that is too short fails here too.
		if c := &p.list[i]; head&c.mask == c.head && needed&^c.grants == 0 && (c.kind == headed || c.matches(name)) {
			return true
		}
	}
	return false
}

func (p *pattern) matches(name []byte) bool {
	switch p.kind {
	case prefixed:
		return bytes.HasPrefix(name, p.text[:len(p.text)-1])
	case literal:
		return bytes.Equal(name, p.text)
	}
	return glob.Match(p.text, name)
}
