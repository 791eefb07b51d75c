package commands

import (
	"bytes"
	"math/bits"

	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/table"
)

// A tally finds each of a list of members by name. It lasts for one command and never
// removes any, so plain probing serves it, and is quicker than a table.Table.
// The list is its user's, which lets both stay on the stack while they are short.
type tally struct {
	store *datatypes.Store
	slots []tallySlot // a power of two of them, at most half in use
}

type tallySlot struct {
	hash   table.Hash
	number uint32 // one more than the member's index, or 0 if the slot is free
}

// reserve makes room for a number of members in all.
func (t *tally) reserve(count int, members []datatypes.Scored) {
	if 2*count <= len(t.slots) {
		return
	}
	old := t.slots
	t.slots = make([]tallySlot, 2<<bits.Len(uint(count)))
	for _, s := range old {
		if s.number != 0 {
			*t.slot(members, s.hash, members[s.number-1].Member) = s
		}
	}
}

// slot returns a member's slot, or else the free one where it belongs.
func (t *tally) slot(members []datatypes.Scored, hash table.Hash, name []byte) *tallySlot {
	const spread = 17 // There may be more slots than a hash has values.
	for at := int(hash) * spread; ; at++ {
		s := &t.slots[at&(len(t.slots)-1)]
		if s.number == 0 || s.hash == hash && bytes.Equal(members[s.number-1].Member, name) {
			return s
		}
	}
}

// place returns a member's index. A new one gets the next, and the caller must append it.
func (t *tally) place(members []datatypes.Scored, name []byte) int {
	t.reserve(len(members)+1, members)
	hash := t.store.Hash(name)
	s := t.slot(members, hash, name)
	if s.number == 0 {
		*s = tallySlot{hash, uint32(len(members) + 1)}
	}
	return int(s.number) - 1
}

func (t *tally) has(members []datatypes.Scored, name []byte) bool {
	return t.slot(members, t.store.Hash(name), name).number != 0
}
