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
	{Name: "sunionstore", Arity: -3, Flags: grows, Keys: storeKeys, Run: storeCombined(concatenate),
		Since: "1.0.0", Syntax: storeSyntax, Summary: "Stores the members that any of the sets has."},
	{Name: "sdiffstore", Arity: -3, Flags: grows, Keys: storeKeys, Run: storeCombined(subtract),
		Since: "1.0.0", Syntax: storeSyntax, Summary: "Stores the members that only the first set has."},
	{Name: "sintercard", Arity: -3, Flags: reads, Keys: engine.CountedKeys(1, 1, access), Run: sintercard,
		Since: "7.0.0", Syntax: "numkeys:int key:key ... [LIMIT limit:int]", Summary: "Counts the members that all the sets have."},
}

// A combination yields members of some sets.
type combination func(c *call, sets []datatypes.Set, yield func(member []byte) bool)

func readSets(c *call, from, to int) ([]datatypes.Set, error) {
	sets := make([]datatypes.Set, to-from)
	for i := range sets {
		var err error
		if sets[i], err = c.Read(from + i).Set(); err != nil {
			return nil, err
		}
	}
	return sets, nil
}

func sortBySize(sets []datatypes.Set) {
	slices.SortStableFunc(sets, func(a, b datatypes.Set) int { return cmp.Compare(a.Len(), b.Len()) })
}

func intersect(_ *call, sets []datatypes.Set, yield func([]byte) bool) {
	sortBySize(sets)
	sets[0].Filter(sets[1:], true, yield)
}

// concatenate yields a member once for each set that has it.
func concatenate(_ *call, sets []datatypes.Set, yield func([]byte) bool) {
	for i := range sets {
		sets[i].All(yield)
	}
}

// mergingIsCheaper reports whether to merge the sets that a difference takes
// away, which hold total members, rather than ask each about every member.
func mergingIsCheaper(members, sets, total int) bool { return sets > 2 && members*sets > 4*total }

func subtract(c *call, sets []datatypes.Set, yield func([]byte) bool) {
	others, total := sets[1:], 0
	for i := range others {
		total += others[i].Len()
	}
	if mergingIsCheaper(sets[0].Len(), len(others), total) {
		draft, merged := draftSet(c, concatenate, others)
		defer draft.Delete()
		others = []datatypes.Set{merged}
	}
	sets[0].Filter(others, false, yield)
}

func draftSet(c *call, combine combination, sets []datatypes.Set) (*keyspace.Entry, datatypes.Set) {
	draft := c.DB.Draft()
	result, _ := draft.Set() // A draft has no type to be wrong.
	combine(c, sets, func(member []byte) bool {
		result.Add(member)
		return true
	})
	return draft, result
}

func replyCombined(combine combination) handler {
	return func(c *call) error {
		sets, err := readSets(c, 1, len(c.Args))
		if err != nil {
			return err
		}
		head, n := c.Reply.Later(), 0
		combine(c, sets, func(member []byte) bool {
			c.Reply.Bulk(member)
			n++
			return true
		})
		c.Reply.FillSet(head, n)
		return nil
	}
}

func sunion(c *call) error {
	sets, err := readSets(c, 1, len(c.Args))
	if err != nil {
		return err
	}
	draft, _ := draftSet(c, concatenate, sets)
	defer draft.Delete()
	return replySet(c, draft)
}

func storeCombined(combine combination) handler {
	return func(c *call) error {
		sets, err := readSets(c, 2, len(c.Args))
		if err != nil {
			return err
		}
		draft, result := draftSet(c, combine, sets)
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
	sets, err := readSets(c, 2, 2+keys)
	if err != nil {
		return err
	}
	sortBySize(sets)
	return replyLength(c, sets[0].CountShared(sets[1:], orAll(limit)), nil)
}
