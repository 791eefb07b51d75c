package script

import (
	"maps"
	"slices"
	"time"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/resp"
)

const (
	loadTimeout = 500 * time.Millisecond
	// reloadTimeout is for a library that once met loadTimeout, perhaps on a faster machine.
	reloadTimeout = 30 * time.Second
)

type library struct {
	name, source string
	functions    []*function
	bytes        int // with its compiled form
}

type function struct {
	program
	library     *library
	declared    declaredFlags
	description string
	described   bool
}

// A catalogue is a set of libraries, in which no two have a function of the same name.
type catalogue struct {
	byName    map[string]*library
	functions map[string]*function // by name in lower case
	bytes     int
}

// add changes nothing if it fails.
func (c *catalogue) add(l *library, replace bool) error {
	old := c.byName[l.name]
	if old != nil && !replace {
		return errLibraryExists(l.name)
	}
	for _, f := range l.functions {
		if other := c.functions[resp.Lower(f.name)]; other != nil && other.library != old {
			return engine.Error("ERR Function " + f.name + " already exists")
		}
	}
	if c.remove(l.name); c.byName == nil {
		c.byName, c.functions = map[string]*library{}, map[string]*function{}
	}
	c.byName[l.name] = l
	c.bytes += l.bytes
	for _, f := range l.functions {
		c.functions[resp.Lower(f.name)] = f
	}
	return nil
}

func errLibraryExists(name string) error {
	return engine.Error("ERR Library '" + name + "' already exists")
}

// remove reports whether there was such a library.
func (c *catalogue) remove(name string) bool {
	l := c.byName[name]
	if l == nil {
		return false
	}
	delete(c.byName, name)
	c.bytes -= l.bytes
	for _, f := range l.functions {
		delete(c.functions, resp.Lower(f.name))
	}
	return true
}

// joined returns a catalogue with the libraries of both.
func (c *catalogue) joined(other *catalogue, replace bool) (catalogue, error) {
	both := catalogue{maps.Clone(c.byName), maps.Clone(c.functions), c.bytes}
	incoming := other.sorted()
	for _, l := range incoming {
		if both.remove(l.name) && !replace {
			return catalogue{}, engine.Error("ERR Library " + l.name + " already exists")
		}
	}
	for _, l := range incoming {
		if err := both.add(l, false); err != nil {
			return catalogue{}, err
		}
	}
	return both, nil
}

func (c *catalogue) findFunction(name []byte) *function {
	if f := c.functions[string(name)]; f != nil {
		return f
	}
	return c.functions[string(resp.AppendLower(make([]byte, 0, 64), name))]
}

func (c *catalogue) sorted() (libraries []*library) {
	for _, name := range slices.Sorted(maps.Keys(c.byName)) {
		libraries = append(libraries, c.byName[name])
	}
	return libraries
}

func (c *catalogue) sources() (sources []string) {
	for _, l := range c.sorted() {
		sources = append(sources, l.source)
	}
	return sources
}

// load runs a library's source, and adds what it registers to a catalogue.
func (h *Host) load(into *catalogue, source string, replace bool, timeout time.Duration) (*library, error) {
	name, start, err := parseLibraryHeader([]byte(source))
	if err != nil {
		return nil, err
	}
	if into.byName[name] != nil && !replace {
		return nil, errLibraryExists(name)
	}
	if h.forFunctions == nil {
		h.forFunctions = newFunctionInterpreter(h.engine)
	}
	l := &library{name: name, source: source}
	if err := h.forFunctions.register(l, source[start:], timeout); err != nil {
		return nil, err
	}
	return l, into.add(l, replace)
}

// savedLibraries is the host as snapshots see it.
type savedLibraries struct{ *Host }

func (s savedLibraries) Sources() []string { return s.libraries.sources() }

func (s savedLibraries) Load(source string) error {
	_, err := s.load(&s.libraries, source, true, reloadTimeout)
	return err
}

func (s savedLibraries) Clear() { s.libraries, s.forFunctions = catalogue{}, nil }
