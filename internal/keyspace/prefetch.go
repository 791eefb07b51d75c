package keyspace

import (
	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/memory"
	"github.com/redpoll/redpoll/internal/table"
)

// A Hint says that a key, and perhaps a member of it, is about to be used.
// A wrong one only wastes time.
type Hint struct {
	DB          int32
	Key, Member table.Hash
	HasMember   bool
	found       memory.Ref
}

const (
	recordPrefetchBytes = 60
	valuePrefetchBytes  = 512
)

// Prefetch loads what some lookups will read. Each step of a lookup waits for
// the one before, so it takes a step for all of them at a time, and the cache
// misses overlap.
func (ks *Keyspace) Prefetch(hints []Hint) {
	for i := range hints {
		ks.dbs[hints[i].DB].index.Prefetch(hints[i].Key)
	}
	for i := range hints {
		if slots := ks.dbs[hints[i].DB].index.Find(hints[i].Key); len(slots) > 0 {
			hints[i].found = memory.Ref(slots[0].Name())
			ks.prefetchRecord(slots[0])
		}
	}
	members := false
	for i := range hints {
		if indexed := ks.prefetchValue(&hints[i]); indexed != nil {
			indexed.PrefetchIndex(hints[i].Member)
			members = true
		}
	}
	for i := 0; members && i < len(hints); i++ {
		if indexed := ks.prefetchValue(&hints[i]); indexed != nil {
			indexed.PrefetchMember(hints[i].Member)
		}
	}
}

func (ks *Keyspace) prefetchRecord(slot table.Slot) {
	r := ks.heap.At(memory.Ref(slot.Name()))
	memory.Prefetch(r[:min(len(r), recordPrefetchBytes)])
}

// prefetchValue loads the start of a value, or returns a large collection in
// which to look for the hint's member.
func (ks *Keyspace) prefetchValue(hint *Hint) (indexed datatypes.Indexed) {
	if hint.found == 0 {
		return nil
	}
	switch r := record(ks.heap.At(hint.found)); {
	case r.has(flagLarge):
		if hint.HasMember {
			indexed, _ = ks.larges.get(r.payload()).(datatypes.Indexed)
		}
	case r.has(flagExternal):
		block, size := external(r.payload())
		memory.Prefetch(ks.heap.Bytes(block, min(size, valuePrefetchBytes)))
	case headerBytes+int(r[keySizeAt])+r.payloadSize() > recordPrefetchBytes:
		memory.Prefetch(r.payload())
	}
	return indexed
}
