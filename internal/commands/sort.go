package commands

import (
	"bytes"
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
	byElement                   bool // breaks ties, instead of position
	offset, limit               int64
	by                          *sortPattern
	gets                        []sortPattern
	storeAt                     int
}

// fewSortItems is how many items are sorted on the stack.
const fewSortItems = 16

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
			if q.by, q.unsorted = &by, q.unsorted || !by.starred; by.starred && !c.MayReadAnyKey() {
				err = engine.Error("ERR BY option of SORT denied due to insufficient ACL permissions.")
			}
		case c.Is(i, "get") && rest > 0:
			i++
			if q.gets = append(q.gets, parseSortPattern(c.Args[i])); !c.MayReadAnyKey() {
				err = engine.Error("ERR GET option of SORT denied due to insufficient ACL permissions.")
			}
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
	var source sortSource
	if err := source.open(e); err != nil {
		return err
	}
	// What is stored must not depend on a hash table's order, or a replica would differ.
	// Redis keeps that order from scripts too.
	q.byElement = q.storeAt != 0 && e.Kind() == keyspace.Set
	if q.unsorted && (q.byElement || e.Kind() == keyspace.Set && c.InScript()) {
		q.unsorted, q.alpha, q.by = false, true, nil
	}
	items := make([]sortItem, 0, fewSortItems)
	from := int(min(max(q.offset, 0), int64(source.len())))
	to := source.len()
	if q.limit >= 0 {
		to = from + int(min(q.limit, int64(to-from)))
	}
	if q.unsorted {
		items = source.appendPage(items, from, to, q.descending)
	} else {
		var err error
		if items, err = q.sort(c, &source, items); err != nil {
			return err
		}
		items = items[from:to]
	}
	q.output(c, items)
	return nil
}

// sort returns the items in order, at least as far as LIMIT reaches. Whenever it
// holds twice that many it drops the later half, and from then on any item that
// comes after the last one kept.
func (q *sortQuery) sort(c *call, source *sortSource, items []sortItem) ([]sortItem, error) {
	wanted := source.len()
	if n := int64(wanted); q.limit >= 0 {
		wanted = int(max(min(max(q.offset, 0), n)+min(q.limit, n), 1))
	}
	items = slices.Grow(items, min(2*wanted, source.len()))
	position, valid, trimmed := 0, true, false
	source.all(func(element []byte) bool {
		if len(items) == 2*wanted {
			q.order(items)
			items, trimmed = items[:wanted], true
		}
		item := sortItem{element: element, position: position}
		position++
		valid = q.weigh(c, &item) && valid
		if !trimmed || q.compare(&item, &items[wanted-1]) < 0 {
			items = append(items, item)
		}
		return true
	})
	if !valid {
		return nil, engine.Error("ERR One or more scores can't be converted into double")
	}
	q.order(items)
	return items, nil
}

// weigh finds what an item is sorted by, and reports whether that is valid.
func (q *sortQuery) weigh(c *call, item *sortItem) (valid bool) {
	text, found := item.element, true
	if q.by != nil {
		text, found = q.by.lookUp(c, item.element)
	}
	if !q.alpha {
		if item.text, valid = item.element, true; found {
			item.score, valid = numeric.ParseFloat(text)
		}
		return valid
	}
	if item.text = text; found {
		item.score = 1 // A missing text sorts before the empty one.
	}
	if q.storeAt == 0 {
		item.text, _, _ = bytes.Cut(text, []byte{0}) // Redis compares C strings here.
	}
	return true
}

func (q *sortQuery) order(items []sortItem) {
	sign := 1.0
	if q.descending {
		sign = -1
	}
	orderByScore(items, func(item sortItem) float64 { return sign * item.score }, func(a, b sortItem) int { return q.compare(&a, &b) })
}

func (q *sortQuery) compare(a, b *sortItem) int {
	order := 1
	if a.score < b.score {
		order = -1
	} else if a.score == b.score {
		order = bytes.Compare(a.text, b.text)
	}
	switch {
	case order != 0 && q.descending:
		return -order
	case order != 0:
		return order
	case q.byElement:
		return bytes.Compare(a.element, b.element)
	}
	return a.position - b.position
}

func (q *sortQuery) output(c *call, items []sortItem) {
	gets := q.gets
	if gets == nil {
		gets = []sortPattern{{self: true}}
	}
	emit := c.Reply.BulkOrNull
	if q.storeAt == 0 {
		c.Reply.Array(len(items) * len(gets))
	} else {
		draft := c.DB.Draft()
		result, _ := draft.List() // A draft has no type to be wrong.
		emit = func(value []byte, _ bool) { result.Push(right, value) }
		c.Reply.Count(len(items) * len(gets))
		defer store(c, q.storeAt, draft, event(config.EventsList, "sortstore"))
	}
	for _, item := range items {
		for i := range gets {
			emit(gets[i].lookUp(c, item.element))
		}
	}
}
