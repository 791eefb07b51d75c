package datatypes

import (
	"slices"

	"github.com/redpoll/redpoll/internal/numeric"
	"github.com/redpoll/redpoll/internal/pack"
)

const maxPackedMembers = 128

// A Set is a set of members. Packed, it is an intset while all of them are
// integers, and otherwise a run in order of insertion. Its large form is a dict.
type Set struct {
	store *Store
	small packed
	large *dict
}

// Open makes a zero Set the set in a cell.
func (s *Set) Open(store *Store, cell Cell) {
	s.store = store
	s.large, _ = s.small.open(cell).(*dict)
}

// Len returns the number of members.
func (s *Set) Len() int {
	if s.large != nil {
		return s.large.Len()
	}
	return s.small.count()
}

// Integers reports whether the set is held as sorted integers.
func (s *Set) Integers() bool { return isIntset(s.small.body()) }

// Compact reports whether Redis would hold this set in one of its compact forms.
func (s *Set) Compact() bool {
	return s.large == nil && (s.Integers() || !hasLongItem(s.small.body()))
}

// findPacked returns where a member lies in the packed body; size is 0 if nowhere.
func (s *Set) findPacked(member []byte) (at, size int) {
	body := s.small.body()
	if ints := intset(body); s.Integers() {
		if n, ok := numeric.ParseInt(member); ok {
			if index, found := ints.search(s.Len(), n); found {
				return ints.offset(index), ints.width()
			}
		}
		return 0, 0
	}
	var item pack.Item
	item.Encode(member)
	if at = item.Find(body, false); at < 0 {
		return 0, 0
	}
	return at, item.Size()
}

// Has reports whether a member is in the set.
func (s *Set) Has(member []byte) bool {
	if s.large == nil {
		_, size := s.findPacked(member)
		return size > 0
	}
	var item pack.Item
	s.large.stem.encode(&item, member)
	_, entry := s.large.find(s.store.Hash(member), &item)
	return entry != nil
}

// Add adds a member, and reports whether it is new.
func (s *Set) Add(member []byte) bool {
	if s.large == nil {
		if added, fits := s.addPacked(member); fits {
			return added
		}
		s.enlarge()
	}
	var item pack.Item
	s.large.stem.encode(&item, member)
	hash := s.store.Hash(member)
	if _, entry := s.large.find(hash, &item); entry != nil {
		return false
	}
	item.Put(s.large.add(hash, item.Size()))
	return true
}

func (s *Set) addPacked(member []byte) (added, fits bool) {
	if n, ok := numeric.ParseInt(member); ok && (s.Len() == 0 || s.Integers()) {
		index, found := intset(s.small.body()).search(s.Len(), n)
		if found || s.Len() == maxPackedInts {
			return false, found
		}
		s.small.insertInt(index, n)
		return true, true
	}
	if found := s.Has(member); found || s.Len() >= maxPackedMembers || !s.small.admits(len(member)) {
		return false, found
	}
	if ints := intset(s.small.body()); s.Integers() {
		count := s.Len()
		ints = slices.Clone(ints)
		s.small.splice(0, len(ints), 0, -count)
		for i := range count {
			s.appendPacked(s.store.Scratch.Int(ints.at(i)))
		}
	}
	s.appendPacked(member)
	return true, true
}

func (s *Set) appendPacked(member []byte) {
	var item pack.Item
	item.Encode(member)
	item.Put(s.small.splice(len(s.small.body()), 0, item.Size(), 1))
}

func (s *Set) enlarge() {
	large := Set{store: s.store, large: newDict(s.store, false, stemOf(s))}
	for member := range s.All {
		large.Add(member)
	}
	s.adopt(large.large)
}

func (s *Set) adopt(large *dict) {
	s.small.replace(large)
	s.large = large
}

// Remove removes a member, and reports whether it was there. The member may lie
// in the set itself.
func (s *Set) Remove(member []byte) bool {
	if s.large == nil {
		at, size := s.findPacked(member)
		if size > 0 {
			s.small.splice(at, size, 0, -1)
		}
		return size > 0
	}
	var item pack.Item
	s.large.stem.encode(&item, member)
	hash := s.store.Hash(member)
	at, entry := s.large.find(hash, &item)
	if entry != nil {
		s.large.remove(hash, at)
	}
	return entry != nil
}

func (s *Set) decode(entry []byte) []byte {
	if s.large != nil {
		return s.large.stem.decode(entry, &s.store.Scratch)
	}
	member, _ := pack.Next(entry, &s.store.Scratch)
	return member
}

// All yields every member.
func (s *Set) All(yield func(member []byte) bool) {
	switch body := s.small.body(); {
	case s.large != nil:
		s.large.each(func(entry []byte) bool { return yield(s.decode(entry)) })
	case s.Integers():
		for i := range s.Len() {
			if !yield(s.store.Scratch.Int(intset(body).at(i))) {
				return
			}
		}
	case len(body) > 0:
		pack.Walk(body, s.Len(), &s.store.Scratch, yield)
	}
}

// Each is All for a caller that is done with each member when yield returns, which saves memory and time.
func (s *Set) Each(yield func(member []byte) bool) {
	if s.large == nil {
		s.All(yield)
		return
	}
	nodes := &s.large.nodes
	for id := nodes.First; id != 0 && s.large.stem.walk(nodes.Bytes(id), &s.store.Scratch, yield); {
		id = nodes.Node(id).Next
	}
}

// Scan is like Hash.Scan. Each member is valid only until visit returns.
func (s *Set) Scan(cursor uint64, count int, visit func(member []byte)) uint64 {
	if s.large == nil {
		for member := range s.All {
			visit(member)
		}
		return 0
	}
	prefix := s.store.Scratch.Prefix(string(s.large.stem))
	return s.large.scan(cursor, count, func(entry []byte) {
		if n, size := pack.AsInt(entry); size > 0 {
			visit(numeric.AppendInt(prefix, n))
		} else {
			visit(s.decode(entry))
		}
	})
}

// Sample yields count random members. If distinct is set, count is at most Len.
func (s *Set) Sample(count int, distinct bool, yield func(member []byte) bool) {
	decoded := func(entry []byte) bool { return yield(s.decode(entry)) }
	switch body := s.small.body(); {
	case s.large != nil:
		s.large.sample(count, distinct, decoded)
	case s.Integers():
		pickIndexes(s.store.Random, s.Len(), count, distinct, func(i int) bool {
			return yield(s.store.Scratch.Int(intset(body).at(i)))
		})
	default:
		sampleRun(s.store.Random, body, s.Len(), count, distinct, pack.Size, decoded)
	}
}
