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
	DB *DB
	// Arg is the caller's to use.
	Arg         int32
	Key, Member table.Hash
	HasMember   bool

	large uint32     // one more than the number of the key's large value, if it has one
	found memory.Ref // a record with the key's hash
	epoch uint64     // the keyspace's, when that was found
}

// stride is how many lookups take a step together, so that their misses
// overlap, and by how many each step runs ahead of the next.
const stride = 6

// A Prefetcher loads what lookups will read, while earlier commands run. Each
// step of a lookup needs the one before: the slot, the record, the value or a
// member's slot, the member. So it keeps a front for each, moving through Hints.
//
// Those commands may free what a step has found, so the next takes nothing on trust.
type Prefetcher struct {
	Hints                           []Hint
	slots, records, values, members int
	anyLarge                        bool
}

// Add returns a new hint, which is valid until the next.
func (p *Prefetcher) Add(db *DB, arg int, key table.Hash) *Hint {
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
	prefetchSlots(step(&p.slots, 3))
	ks.prefetchRecords(step(&p.records, 2))
	p.anyLarge = ks.prefetchValues(step(&p.values, 1)) || p.anyLarge
	if hints := step(&p.members, 0); p.anyLarge {
		ks.prefetchMembers(hints)
	}
}

func prefetchSlots(hints []Hint) {
	for i := range hints {
		memory.PrefetchAt(hints[i].DB.index.Home(hints[i].Key))
	}
}

func (ks *Keyspace) prefetchRecords(hints []Hint) {
	for i := range hints {
		hint := &hints[i]
		if slot, found := hint.DB.index.First(hint.Key); found {
			hint.found, hint.epoch = memory.Ref(slot.Name()), ks.epoch
			ks.prefetchRecord(slot)
		}
	}
}

func (ks *Keyspace) prefetchValues(hints []Hint) (anyLarge bool) {
	for i := range hints {
		glimpse := ks.heap.Glimpse(hints[i].found)
		if glimpse == nil {
			continue
		}
		// Most values lie in what was loaded with the record's start.
		if r := record(glimpse[:]); r.has(flagLarge|flagExternal) || r.narrowSize() > memory.PrefetchAtBytes {
			ks.prefetchValue(&hints[i], r)
			anyLarge = anyLarge || hints[i].large != 0
		}
	}
	return anyLarge
}

func (ks *Keyspace) prefetchMembers(hints []Hint) {
	for i := range hints {
		if indexed := ks.indexed(&hints[i]); indexed != nil {
			indexed.PrefetchMember(hints[i].Member)
		}
	}
}

func (ks *Keyspace) prefetchRecord(slot table.Slot) {
	memory.PrefetchAt(ks.heap.Start(memory.Ref(slot.Name())))
}

// prefetchAhead is called for each of some slots in turn, before its record is read.
func (ks *Keyspace) prefetchAhead(slots []table.Slot, i int) {
	const ahead, headBytes = 24, 24
	from := i + ahead
	if i == 0 {
		from = 0
	}
	for _, slot := range slots[min(from, len(slots)):min(i+ahead+1, len(slots))] {
		memory.Prefetch(ks.recordOf(slot)[:headBytes])
	}
}

func (ks *Keyspace) prefetchValue(hint *Hint, r record) {
	end := r.narrowSize()
	switch start := end - r.payloadSize(); {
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
	case end > memory.PrefetchAtBytes:
		memory.Prefetch(r[memory.PrefetchAtBytes:end])
	}
}

func (ks *Keyspace) indexed(hint *Hint) (indexed datatypes.Indexed) {
	if number := int(hint.large) - 1; number >= 0 && number < len(ks.larges.values) {
		indexed, _ = ks.larges.values[number].(datatypes.Indexed)
	}
	return indexed
}
