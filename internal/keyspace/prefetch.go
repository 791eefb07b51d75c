package keyspace

import (
	"encoding/binary"

	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/memory"
	"github.com/redpoll/redpoll/internal/table"
)

// A Hint says that a key, and perhaps a member of it, is about to be used.
// A wrong one only wastes time.
type Hint struct {
	DB int32
	// Arg is the caller's to use.
	Arg         int32
	Key, Member table.Hash
	HasMember   bool

	large uint32     // one more than the number of the key's large value, if it has one
	found memory.Ref // a record with the key's hash
	epoch uint64     // the keyspace's, when that was found
}

const (
	recordPrefetchBytes = 56
	// stride is how many lookups take a step together, so that their misses
	// overlap, and by how many each step runs ahead of the next.
	stride = 12
)

// A Prefetcher loads what lookups will read, while earlier commands run. Each
// step of a lookup needs the one before: the slot, the record, the value or a
// member's slot, the member. So it keeps a front for each, moving through Hints.
//
// Those commands may free what a step has found, so the next takes nothing on trust.
type Prefetcher struct {
	Hints                           []Hint
	slots, records, values, members int
}

// Add returns a new hint, which is valid until the next.
func (p *Prefetcher) Add(db int32, arg int, key table.Hash) *Hint {
	p.Hints = append(p.Hints, Hint{})
	hint := &p.Hints[len(p.Hints)-1]
	hint.DB, hint.Arg, hint.Key = db, int32(arg), key
	return hint
}

// Reset forgets the hints.
func (p *Prefetcher) Reset() { *p = Prefetcher{Hints: p.Hints[:0]} }

// Prepare precedes the use of the hints before end.
func (p *Prefetcher) Prepare(ks *Keyspace, end int) {
	if end > p.members {
		p.advance(ks, max(end, p.members+stride))
	}
}

func (p *Prefetcher) advance(ks *Keyspace, end int) {
	step := func(front *int, lead int) []Hint {
		from := *front
		*front = min(end+lead*stride, len(p.Hints))
		return p.Hints[from:*front]
	}
	hints := step(&p.slots, 3)
	for i := range hints {
		ks.dbs[hints[i].DB].index.Prefetch(hints[i].Key)
	}
	hints = step(&p.records, 2)
	for i := range hints {
		if slot, found := ks.dbs[hints[i].DB].index.First(hints[i].Key); found {
			hints[i].found, hints[i].epoch = memory.Ref(slot.Name()), ks.epoch
			ks.prefetchRecord(slot)
		}
	}
	hints = step(&p.values, 1)
	for i := range hints {
		ks.prefetchValue(&hints[i])
	}
	hints = step(&p.members, 0)
	for i := range hints {
		if indexed := ks.indexed(&hints[i]); indexed != nil {
			indexed.PrefetchMember(hints[i].Member)
		}
	}
}

func (ks *Keyspace) prefetchRecord(slot table.Slot) {
	ks.heap.Prefetch(memory.Ref(slot.Name()), recordPrefetchBytes)
}

// prefetchAhead is called for each of some slots in turn, before its record is read.
func (ks *Keyspace) prefetchAhead(slots []table.Slot, i int) {
	const ahead, headBytes = 24, 24
	from := i + ahead
	if i == 0 {
		from = 0
	}
	for _, slot := range slots[min(from, len(slots)):min(i+ahead+1, len(slots))] {
		ks.heap.Prefetch(memory.Ref(slot.Name()), headBytes)
	}
}

func (ks *Keyspace) prefetchValue(hint *Hint) {
	glimpse := ks.heap.Glimpse(hint.found)
	if glimpse == nil {
		return
	}
	r := record(glimpse[:])
	start := keyOffset(r[0]) + int(r[keySizeAt])
	switch end := start + r.payloadSize(); {
	case r.has(flagLarge) && (hint.HasMember || r.kind() == Stream):
		hint.large = 1 + binary.LittleEndian.Uint32(r[start:])
		if indexed := ks.indexed(hint); indexed != nil {
			indexed.PrefetchIndex(hint.Member)
		}
	case r.has(flagExternal):
		block, size := external(r[start:])
		if start := ks.heap.Glimpse(block); start != nil {
			memory.Prefetch(start[:min(size, len(start))])
		}
	case end > recordPrefetchBytes:
		memory.Prefetch(r[recordPrefetchBytes:end])
	}
}

func (ks *Keyspace) indexed(hint *Hint) (indexed datatypes.Indexed) {
	if number := int(hint.large) - 1; number >= 0 && number < len(ks.larges.values) {
		indexed, _ = ks.larges.values[number].(datatypes.Indexed)
	}
	return indexed
}
