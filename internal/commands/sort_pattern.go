package commands

import (
	"bytes"

	"github.com/redpoll/redpoll/internal/keyspace"
)

// A sortPattern names a string, or a field of a hash, for each element: "prefix*suffix->field".
type sortPattern struct {
	self, starred         bool
	prefix, suffix, field []byte
	name                  []byte
}

func parseSortPattern(text []byte) (p sortPattern) {
	p.self = string(text) == "#"
	p.prefix, p.suffix, p.starred = bytes.Cut(text, []byte("*"))
	if suffix, field, _ := bytes.Cut(p.suffix, []byte("->")); len(field) > 0 {
		p.suffix, p.field = suffix, field
	}
	return p
}

func (p *sortPattern) lookUp(c *call, element []byte) (value []byte, found bool) {
	if p.self {
		return element, true
	}
	if !p.starred {
		return nil, false
	}
	p.name = append(append(append(p.name[:0], p.prefix...), element...), p.suffix...)
	e := c.DB.Find(p.name, nil, keyspace.ToRead)
	defer e.Done()
	if p.field == nil {
		value, err := e.Text()
		return value, err == nil && e.Exists()
	}
	if h, err := e.Hash(); err == nil {
		return h.Get(p.field)
	}
	return nil, false
}
