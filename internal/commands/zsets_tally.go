package commands

import (
	"bytes"
	"math/bits"

	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/table"
)

// A tally is a list of members that finds each by name. It lasts for one command and
// never removes any, so plain probing serves it, and is quicker than a table.Table.
type tally struct {
	store   *datatypes.Store
	slots   []tallySlot // a power of two of them, at most half in use
	members []datatypes.Scored
}

type tallySlot struct {
	hash   table.Hash
	number uint32 // one more than the member's index, or 0 if the slot is free
}

func newTally(store *datatypes.Store, expected int) tally {
	return tally{store, make([]tallySlot, 2<<bits.Len(uint(expected))), make([]datatypes.Scored, 0, expected)}
}

// slot returns a member's slot, or else the free one where it belongs.
func (t *tally) slot(hash table.Hash, member []byte) *tallySlot {
	const spread = 17 // There may be more slots than a hash has values.
	for at := int(hash) * spread; ; at++ {
		s := &t.slots[at&(len(t.slots)-1)]
		if s.number == 0 || s.hash == hash && bytes.Equal(t.members[s.number-1].Member, member) {
			return s
		}
	}
}

func (t *tally) has(member []byte) bool { return t.slot(t.store.Hash(member), member).number != 0 }

// add adds a member if it is new, and otherwise returns the entry that it has.
func (t *tally) add(e datatypes.Scored) (known *datatypes.Scored) {
	hash := t.store.Hash(e.Member)
	s := t.slot(hash, e.Member)
	if s.number != 0 {
		return &t.members[s.number-1]
	}
	t.members = append(t.members, e)
	if *s = (tallySlot{hash, uint32(len(t.members))}); 2*len(t.members) > len(t.slots) {
		t.grow()
	}
	return nil
}

func (t *tally) grow() {
	old := t.slots
	t.slots = make([]tallySlot, 2*len(old))
	for _, s := range old {
		if s.number != 0 {
			*t.slot(s.hash, t.members[s.number-1].Member) = s
		}
	}
}
