package commands

import (
	"slices"

	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/keyspace"
)

// A sortSource is a set, a sorted set or a list. The other two are empty.
type sortSource struct {
	set    datatypes.Set
	sorted datatypes.SortedSet
	list   datatypes.List
}

func (s *sortSource) open(e *keyspace.Entry) (err error) {
	switch e.Kind() {
	case keyspace.Set:
		s.set, err = e.Set()
	case keyspace.SortedSet:
		s.sorted, err = e.SortedSet()
	default:
		s.list, err = e.List()
	}
	return err
}

func (s *sortSource) len() int { return s.set.Len() + s.sorted.Len() + s.list.Len() }

func (s *sortSource) all(yield func(element []byte) bool) {
	switch {
	case s.set.Len() > 0:
		s.set.All(yield)
	case s.sorted.Len() > 0:
		s.sorted.All(func(e datatypes.Scored) bool { return yield(e.Member) })
	case s.list.Len() > 0:
		s.list.Range(0, s.list.Len(), yield)
	}
}

// appendPage appends the elements [from, to) in the source's own order, or for a
// list or a sorted set in the reverse of that.
func (s *sortSource) appendPage(items []sortItem, from, to int, reverse bool) []sortItem {
	items = slices.Grow(items, to-from)
	add := func(element []byte) bool {
		items = append(items, sortItem{element: element})
		return true
	}
	if s.set.Len() > 0 {
		passed := 0
		s.set.All(func(member []byte) bool {
			passed++
			return passed <= from || passed <= to && add(member)
		})
		return items
	}
	if reverse {
		from, to = s.len()-to, s.len()-from
	}
	if s.sorted.Len() > 0 {
		s.sorted.Walk(from, to, false, func(e datatypes.Scored) bool { return add(e.Member) })
	} else {
		s.list.Range(from, to-from, add)
	}
	if reverse {
		slices.Reverse(items)
	}
	return items
}
