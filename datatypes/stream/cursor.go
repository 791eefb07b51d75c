package stream

import "github.com/redpoll/redpoll/internal/chain"

// A Cursor stands between two entries. It is valid until entries are added or removed.
type Cursor struct {
	// Entry is the last one that it passed.
	Entry
	stream *Stream
	node   chain.ID // 0 if the stream is empty
	block  Block
	at     int
}

func (c *Cursor) enter(node chain.ID) {
	c.node, c.block, c.at = node, c.stream.block(node), int(c.stream.nodes.Node(node).Tag)
}

// Seek puts a cursor before the first entry that is not below an ID.
func (s *Stream) Seek(c *Cursor, id ID) {
	c.stream, c.node, c.block, c.at = s, 0, nil, 0
	if s.length == 0 {
		return
	}
	node := s.nodes.Last
	if s.sealed != nil {
		if r := s.sealed.ceiling(id); r != nil {
			node = r.value
		}
	}
	if c.enter(node); s.LastID.Less(id) {
		c.at = len(c.block)
	} else if s.hint.node == node && int(s.hint.at) > c.at {
		if hinted, _, _, _ := c.block.locate(int(s.hint.at)); !id.Less(hinted) {
			c.at = int(s.hint.at)
		}
	}
	for c.at < len(c.block) {
		found, _, _, next := c.block.locate(c.at)
		if !found.Less(id) {
			return
		}
		c.at = next
	}
}

// SeekAfter puts a cursor after the last entry that is not above an ID.
func (s *Stream) SeekAfter(c *Cursor, id ID) {
	if next, ok := id.Next(); ok {
		s.Seek(c, next)
	} else if *c = (Cursor{stream: s}); s.length > 0 {
		c.enter(s.nodes.Last)
		c.at = len(c.block)
	}
}

// Next passes the next entry, and reports whether there was one.
func (c *Cursor) Next() bool {
	for c.node != 0 {
		if c.at == len(c.block) {
			next := c.stream.nodes.Node(c.node).Next
			if next == 0 {
				break
			}
			c.enter(next)
		}
		at := c.at
		if c.at = c.block.read(at, &c.Entry); !c.Deleted {
			c.stream.hint = position{c.node, uint32(at)}
			return true
		}
	}
	return false
}

// Previous is Next in the other direction.
func (c *Cursor) Previous() bool {
	for c.node != 0 {
		if n := c.stream.nodes.Node(c.node); c.at <= int(n.Tag) {
			if n.Prev == 0 {
				break
			}
			c.enter(n.Prev)
			c.at = len(c.block)
		}
		c.at = c.block.before(c.at)
		if c.block.read(c.at, &c.Entry); !c.Deleted {
			return true
		}
	}
	return false
}

// Find passes a cursor over the entry with an ID, and reports whether there is one.
func (s *Stream) Find(c *Cursor, id ID) bool {
	s.Seek(c, id)
	return c.Next() && c.ID == id
}

// Has reports whether there is an entry with an ID.
func (s *Stream) Has(id ID) bool {
	var c Cursor
	return s.Find(&c, id)
}

// FirstID returns the ID of the first entry, or zero if there is none.
func (s *Stream) FirstID() ID {
	if s.length == 0 {
		return ID{}
	}
	for b, at := s.block(s.nodes.First), int(s.nodes.Node(s.nodes.First).Tag); ; {
		id, flags, _, next := b.locate(at)
		if at = next; flags&flagDeleted == 0 {
			return id
		}
	}
}

// TopID returns the ID of the last entry, or zero if there is none.
func (s *Stream) TopID() ID {
	var c Cursor
	if s.SeekAfter(&c, MaxID()); c.Previous() {
		return c.ID
	}
	return ID{}
}
