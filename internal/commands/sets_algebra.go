package commands

import (
	"cmp"
	"slices"

	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
)

const storeSyntax = "destination:key key:key ..."

var storeKeys = append(key(overwrite), keysFrom(2, access)...)

var setAlgebraCommands = []command{
	{Name: "sinter", Arity: -2, Flags: reads, Keys: keysFrom(1, access), Run: replyCombined(intersect), Tips: engine.TipUnordered,
		Since: "1.0.0", Syntax: "key:key ...", Summary: "Lists the members that all the sets have."},
	{Name: "sunion", Arity: -2, Flags: reads, Keys: keysFrom(1, access), Run: sunion, Tips: engine.TipUnordered,
		Since: "1.0.0", Syntax: "key:key ...", Summary: "Lists the members that any of the sets has."},
	{Name: "sdiff", Arity: -2, Flags: reads, Keys: keysFrom(1, access), Run: replyCombined(subtract), Tips: engine.TipUnordered,
		Since: "1.0.0", Syntax: "key:key ...", Summary: "Lists the members that only the first set has."},
	{Name: "sinterstore", Arity: -3, Flags: grows, Keys: storeKeys, Run: storeCombined(intersect),
		Since: "1.0.0", Syntax: storeSyntax, Summary: "Stores the members that all the sets have."},
	{Name: "sunionstore", Arity: -3, Flags: grows, Keys: storeKeys, Run: storeCombined(unite),
		Since: "1.0.0", Syntax: storeSyntax, Summary: "Stores the members that any of the sets has."},
	{Name: "sdiffstore", Arity: -3, Flags: grows, Keys: storeKeys, Run: storeCombined(subtract),
		Since: "1.0.0", Syntax: storeSyntax, Summary: "Stores the members that only the first set has."},
	{Name: "sintercard", Arity: -3, Flags: reads, Keys: engine.CountedKeys(1, 1, access), Run: sintercard,
		Since: "7.0.0", Syntax: "numkeys:int key:key ... [LIMIT limit:int]", Summary: "Counts the members that all the sets have."},
}

type combination int

const (
	intersect combination = iota
	subtract
	unite
)

// fewSets is how many inputs a command holds on its stack.
const fewSets = 4

func appendSets(sets []datatypes.Set, c *call, from, to int) ([]datatypes.Set, error) {
	for i := from; i < to; i++ {
		s, err := c.Read(i).Set()
		if err != nil {
			return nil, err
		}
		sets = append(sets, s)
	}
	return sets, nil
}

func sortBySize(sets []datatypes.Set) {
	slices.SortStableFunc(sets, func(a, b datatypes.Set) int { return cmp.Compare(a.Len(), b.Len()) })
}

// mergingIsCheaper reports whether to merge the sets that a difference takes
// away, which hold total members, rather than ask each about every member.
func mergingIsCheaper(members, sets, total int) bool { return sets > 2 && members*sets > 4*total }

// arrange returns sets whose first, filtered by the rest, is their intersection
// or difference. If one of them is a draft, the caller deletes it.
func (how combination) arrange(c *call, sets []datatypes.Set) (_ []datatypes.Set, draft *keyspace.Entry) {
	if how == intersect {
		sortBySize(sets)
		return sets, nil
	}
	others, total := sets[1:], 0
	for i := range others {
		total += others[i].Len()
	}
	if !mergingIsCheaper(sets[0].Len(), len(others), total) {
		return sets, nil
	}
	draft, sets[1] = draftUnion(c, others)
	return sets[:2], draft
}

func draftUnion(c *call, sets []datatypes.Set) (*keyspace.Entry, datatypes.Set) {
	draft := c.DB.Draft()
	result, _ := draft.Set() // A draft has no type to be wrong.
	result.FillUnion(sets)
	return draft, result
}

func (how combination) draft(c *call, sets []datatypes.Set) (*keyspace.Entry, datatypes.Set) {
	if how == unite {
		return draftUnion(c, sets)
	}
	draft := c.DB.Draft()
	result, _ := draft.Set()
	sets, merged := how.arrange(c, sets)
	if result.FillFiltered(&sets[0], sets[1:], how == intersect); merged != nil {
		merged.Delete()
	}
	return draft, result
}

func replyCombined(how combination) handler {
	return func(c *call) error {
		sets, err := appendSets(make([]datatypes.Set, 0, fewSets), c, 1, len(c.Args))
		if err != nil {
			return err
		}
		sets, merged := how.arrange(c, sets)
		if merged != nil {
			defer merged.Delete()
		}
		head, n := c.Reply.Later(), 0
		sets[0].Filter(sets[1:], how == intersect, func(member []byte) bool {
			c.Reply.Bulk(member)
			n++
			return true
		})
		c.Reply.FillSet(head, n)
		return nil
	}
}

func sunion(c *call) error {
	sets, err := appendSets(make([]datatypes.Set, 0, fewSets), c, 1, len(c.Args))
	if err != nil {
		return err
	}
	draft, union := draftUnion(c, sets)
	replySet(c, &union)
	draft.Delete()
	return nil
}

func storeCombined(how combination) handler {
	return func(c *call) error {
		sets, err := appendSets(make([]datatypes.Set, 0, fewSets), c, 2, len(c.Args))
		if err != nil {
			return err
		}
		draft, result := how.draft(c, sets)
		c.Reply.Count(result.Len())
		store(c, 1, draft, event(config.EventsSet, c.Command.Name))
		return nil
	}
}

func sintercard(c *call) error {
	keys, err := intAtLeast(c, 1, 1, errNumKeys)
	if err != nil {
		return err
	}
	if keys > len(c.Args)-2 {
		return engine.Error("ERR Number of keys can't be greater than number of args")
	}
	limit := 0
	for i := 2 + keys; i < len(c.Args); i += 2 {
		if !c.Is(i, "limit") || i+1 == len(c.Args) {
			return errSyntax
		}
		if limit, err = intAtLeast(c, i+1, 0, errLimit); err != nil {
			return err
		}
	}
	sets, err := appendSets(make([]datatypes.Set, 0, fewSets), c, 2, 2+keys)
	if err != nil {
		return err
	}
	sortBySize(sets)
	return replyCount(c, sets[0].CountShared(sets[1:], orAll(limit)), nil)
}
