package stream

import "github.com/redpoll/redpoll/internal/chain"

// Delete removes an entry, and reports whether there was one.
func (s *Stream) Delete(id ID) bool {
	var c Cursor
	if !s.Find(&c, id) {
		return false
	}
	if s.MaxDeletedID.Less(id) {
		s.MaxDeletedID = id
	}
	s.strike(c.node, c.block.before(c.at), c.at)
	return true
}

// strike deletes the entry between two offsets, and reports whether its block went with it.
func (s *Stream) strike(node chain.ID, at, end int) (emptied bool) {
	if live, _ := s.block(node).Counts(); live == 1 {
		s.dropBlock(node)
		return true
	}
	b := Block(s.nodes.Edit(node))
	b[at] |= flagDeleted
	b.add(liveAt, -1)
	b.add(deletedAt, 1)
	s.length--
	if n := s.nodes.Node(node); int(n.Tag) == at {
		for b[end]&flagDeleted != 0 {
			_, _, _, end = b.locate(end)
		}
		n.Tag = uint32(end)
	}
	return false
}

func (s *Stream) dropBlock(node chain.ID) {
	live, _ := s.block(node).Counts()
	s.length -= live
	unsealed := node
	if node == s.nodes.Last {
		unsealed = s.nodes.Node(node).Prev
	}
	if unsealed != 0 {
		s.sealed.remove(s.store.heap, s.block(unsealed).lastID())
	}
	if s.hint.node == node {
		s.hint.node = 0
	}
	s.nodes.Remove(node)
}

// A Trim says which entries to remove from the front of a stream.
type Trim struct {
	// Those below MinID go if ByID is set, and otherwise all but MaxLen.
	ByID   bool
	MinID  ID
	MaxLen int
	// Roughly spares a block that would not go whole.
	Roughly bool
	// Limit, unless it is 0, stops at a block that would take the count past it.
	Limit int
}

// Trim removes entries, and returns how many. Unless approve is nil, it is asked
// about each one, and may change the stream's groups.
func (s *Stream) Trim(t *Trim, approve func(ID) bool) (removed int) {
	before := s.length
	for node := s.nodes.First; node != 0 && (t.ByID || s.length > t.MaxLen); {
		b, next := s.block(node), s.nodes.Node(node).Next
		live, _ := b.Counts()
		if t.Limit != 0 && before-s.length+live > t.Limit {
			break
		}
		whole := !t.ByID && s.length-live >= t.MaxLen || t.ByID && b.lastID().Less(t.MinID)
		if whole && approve == nil {
			s.dropBlock(node)
		} else if !t.Roughly || approve != nil {
			s.trimBlock(node, t, approve)
		}
		if !whole {
			break
		}
		node = next
	}
	return before - s.length
}

func (s *Stream) trimBlock(node chain.ID, t *Trim, approve func(ID) bool) {
	for b, at := s.block(node), int(s.nodes.Node(node).Tag); at < len(b); {
		id, flags, _, next := b.locate(at)
		if t.ByID && !id.Less(t.MinID) || !t.ByID && s.length <= t.MaxLen {
			return
		}
		if flags&flagDeleted == 0 && (approve == nil || approve(id)) && s.strike(node, at, next) {
			return
		}
		at = next
	}
}
