package keyspace

import "github.com/redpoll/redpoll/internal/table"

// recentChanges remembers when keys last changed, as values of Keyspace.Changes.
// Keys share its slots, so an answer may be too late but never too early.
type recentChanges struct {
	byHash *[8192]int64 // nil while nothing is tracked
	floor  int64        // when any key may last have changed
}

// TrackChanges turns LastChange on or off.
func (ks *Keyspace) TrackChanges(on bool) {
	switch r := &ks.recent; {
	case !on:
		r.byHash = nil
	case r.byHash == nil:
		r.byHash, r.floor = new([8192]int64), ks.Changes
	}
}

// LastChange returns a value of Changes since which a key has not changed.
func (ks *Keyspace) LastChange(hash table.Hash) int64 {
	r := &ks.recent
	return max(r.floor, r.byHash[int(hash)%len(r.byHash)])
}

func (ks *Keyspace) countChange(hash table.Hash) {
	if ks.Changes++; ks.recent.byHash != nil {
		ks.recent.byHash[int(hash)%len(ks.recent.byHash)] = ks.Changes
	}
}

func (ks *Keyspace) countChangeOfAll() {
	ks.Changes++
	ks.recent.floor = ks.Changes
}
