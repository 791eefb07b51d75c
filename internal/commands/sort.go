package commands

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/numeric"
)

const (
	sortSyntax     = "key:key [BY pattern:pattern] " + limitSyntax + " [GET pattern:pattern ...] [ASC | DESC] [ALPHA]"
	sortCategories = engine.CatSet | engine.CatSortedSet | engine.CatList | engine.CatDangerous
)

var sortCommands = []command{
	{Name: "sort", Arity: -2, Flags: grows, Keys: append(key(access), engine.KeySpec{Flags: access}, engine.KeySpec{Flags: overwrite}),
		FindKeys: sortKeys, Run: sortKey, Categories: sortCategories,
		Since: "1.0.0", Syntax: sortSyntax + " [STORE destination:key]", Summary: "Sorts a list, set or sorted set, and can store the result."},
	{Name: "sort_ro", Arity: -2, Flags: reads, Keys: append(key(access), engine.KeySpec{Flags: access}),
		FindKeys: func([][]byte) []engine.KeyUse { return sortKeys(nil) }, Run: sortKey, Categories: sortCategories,
		Since: "7.0.0", Syntax: sortSyntax, Summary: "Sorts a list, set or sorted set."},
}

func sortKeys(args [][]byte) []engine.KeyUse {
	keys := []engine.KeyUse{{Index: 1, Flags: access}}
	for i := 2; i+1 < len(args); i++ {
		switch {
		case engine.Is(args[i], "limit"):
			i += 2
		case engine.Is(args[i], "by"), engine.Is(args[i], "get"):
			i++
		case engine.Is(args[i], "store"):
			i++
			keys = append(keys[:1], engine.KeyUse{Index: i, Flags: overwrite})
		}
	}
	return keys
}

type sortQuery struct {
	descending, alpha, unsorted bool
	offset, limit               int64
	by                          *sortPattern
	gets                        []sortPattern
	storeAt                     int
}

// A sortItem is an element with what it is sorted by.
type sortItem struct {
	element, text []byte
	score         float64
	position      int
}

func (q *sortQuery) parse(c *call) (err error) {
	q.limit = -1
	for i := 2; i < len(c.Args) && err == nil; i++ {
		switch rest := len(c.Args) - i - 1; {
		case c.Is(i, "asc"), c.Is(i, "desc"):
			q.descending = c.Is(i, "desc")
		case c.Is(i, "alpha"):
			q.alpha = true
		case c.Is(i, "limit") && rest >= 2:
			q.offset, q.limit, err = twoInts(c, i+1)
			i += 2
		case c.Is(i, "store") && rest > 0 && c.Command.Flags&writes != 0:
			i++
			q.storeAt = i
		case c.Is(i, "by") && rest > 0:
			i++
			by := parseSortPattern(c.Args[i])
			q.by, q.unsorted = &by, q.unsorted || !by.starred
		case c.Is(i, "get") && rest > 0:
			i++
			q.gets = append(q.gets, parseSortPattern(c.Args[i]))
		default:
			err = errSyntax
		}
	}
	return err
}

func sortKey(c *call) error {
	var q sortQuery
	if err := q.parse(c); err != nil {
		return err
	}
	e := c.Read(1)
	items, err := sortItems(e)
	if err != nil {
		return err
	}
	// What is stored must not depend on a hash table's order, or a replica would differ.
	if q.unsorted && q.storeAt != 0 && e.Kind() == keyspace.Set {
		q.unsorted, q.alpha, q.by = false, true, nil
	}
	if !q.unsorted {
		if err := q.sort(c, items, e.Kind() == keyspace.Set); err != nil {
			return err
		}
	} else if q.descending && e.Kind() != keyspace.Set {
		slices.Reverse(items)
	}
	if items = items[min(max(q.offset, 0), int64(len(items))):]; q.limit >= 0 {
		items = items[:min(q.limit, int64(len(items)))]
	}
	if q.gets == nil {
		q.gets = []sortPattern{{self: true}}
	}
	q.output(c, items)
	return nil
}

func sortItems(e *keyspace.Entry) (items []sortItem, err error) {
	add := func(element []byte) bool {
		items = append(items, sortItem{element: element, position: len(items)})
		return true
	}
	if s, err := e.Set(); err == nil {
		items = make([]sortItem, 0, s.Len())
		s.All(add)
	} else if z, err := e.SortedSet(); err == nil {
		items = make([]sortItem, 0, z.Len())
		for scored := range z.All {
			add(scored.Member)
		}
	} else if list, err := e.List(); err == nil {
		items = make([]sortItem, 0, list.Len())
		list.Range(0, list.Len(), add)
	} else {
		return nil, err
	}
	return items, nil
}

func (q *sortQuery) sort(c *call, items []sortItem, unordered bool) error {
	valid := true
	for i := range items {
		item, found := &items[i], true
		if item.text = item.element; q.by != nil {
			item.text, found = q.by.lookUp(c, item.element)
		}
		switch {
		case q.alpha:
			if found {
				item.score = 1 // A missing text sorts before the empty one.
			}
			if q.storeAt == 0 {
				item.text, _, _ = bytes.Cut(item.text, []byte{0}) // Redis compares C strings here.
			}
		case found:
			var ok bool
			item.score, ok = numeric.ParseFloat(item.text)
			valid = valid && ok
			fallthrough
		default:
			item.text = item.element
		}
	}
	if !valid {
		return engine.Error("ERR One or more scores can't be converted into double")
	}
	slices.SortFunc(items, func(a, b sortItem) int {
		order := cmp.Compare(a.score, b.score)
		if order == 0 {
			order = bytes.Compare(a.text, b.text)
		}
		switch {
		case order != 0 && q.descending:
			return -order
		case order != 0:
			return order
		case unordered && q.storeAt != 0:
			return bytes.Compare(a.element, b.element)
		}
		return a.position - b.position
	})
	return nil
}

func (q *sortQuery) output(c *call, items []sortItem) {
	emit := c.Reply.BulkOrNull
	if q.storeAt == 0 {
		c.Reply.Array(len(items) * len(q.gets))
	} else {
		draft := c.DB.Draft()
		result, _ := draft.List() // A draft has no type to be wrong.
		emit = func(value []byte, _ bool) { result.Push(right, value) }
		c.Reply.Count(len(items) * len(q.gets))
		defer store(c, q.storeAt, draft, event(config.EventsList, "sortstore"))
	}
	for _, item := range items {
		for i := range q.gets {
			emit(q.gets[i].lookUp(c, item.element))
		}
	}
}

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
