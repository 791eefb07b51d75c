package engine

import "github.com/redpoll/redpoll/internal/keyspace"

const maxHintedArgs = 256

// A hintRange is one request's part of its lane's hints, which are in the order of its keys.
type hintRange struct{ next, end int32 }

// addHints hashes a request's keys, so that they can be prefetched.
func (l *Lane) addHints(db *keyspace.DB, r *request) {
	r.hints.next = int32(len(l.prefetcher.Hints))
	switch command := r.command; {
	case command == nil:
	case command.onlyKey == 0:
		l.hintKeys(db, r)
	case command.onlyKey < len(r.args):
		hash := l.engine.Keyspace.Store.Hash(r.args[command.onlyKey])
		if hint := l.prefetcher.Add(db, command.onlyKey, hash); command.Member != 0 {
			l.hintMembers(db, hint, r)
		}
	}
	r.hints.end = int32(len(l.prefetcher.Hints))
}

func (l *Lane) hintKeys(db *keyspace.DB, r *request) {
	for s := range r.command.Keys {
		spec := &r.command.Keys[s]
		first, last, _ := spec.span(r.args)
		for i := first; i <= min(last, maxHintedArgs); i += spec.Step {
			l.prefetcher.Add(db, i, l.engine.Keyspace.Store.Hash(r.args[i]))
		}
	}
}

func (l *Lane) hintMembers(db *keyspace.DB, hint *keyspace.Hint, r *request) {
	store, member := l.engine.Keyspace.Store, r.command.Member
	if member < 0 {
		member += len(r.args)
	}
	if member < len(r.args) {
		hint.Member, hint.HasMember = store.Hash(r.args[member]), true
	}
	if second := r.command.SecondMember; second != 0 && second < len(r.args) {
		hint = l.prefetcher.Add(db, r.command.onlyKey, hint.Key)
		hint.Member, hint.HasMember = store.Hash(r.args[second]), true
	}
}

// hintsOf returns the hints of a request, which has some only in the batch that it came in.
func (l *Lane) hintsOf(r *request) []keyspace.Hint {
	if r.hints.next == r.hints.end {
		return nil // It may be running on another lane, while this one parses.
	}
	return l.prefetcher.Hints[r.hints.next:r.hints.end]
}

// hint takes the call's next hint, if that is for the key at a position.
func (c *Call) hint(i int) *keyspace.Hint {
	if c.hints.next < c.hints.end {
		if hint := &c.Client.lane.prefetcher.Hints[c.hints.next]; int(hint.Arg) == i {
			c.hints.next++
			return hint
		}
	}
	return nil
}
