package stream

import "unsafe"

// Unknown stands for a count of entries read that cannot be told, and for the
// active time of a consumer that has never had an entry.
const Unknown = -1

// Progress is how far a group has read.
type Progress struct {
	LastID ID
	// Read is how many entries were ever added up to LastID, or Unknown.
	Read int64
}

// A Group shares a stream's entries among its consumers.
type Group struct {
	Name string
	Progress
	store     *Store
	pending   index[delivery]
	byTime    *index[ID] // nil until it is first needed
	consumers roster[Consumer]
	unowned   int
	number    uint32
	ticket    uint32
}

// Times are when a consumer last asked for entries and last got one, in Unix milliseconds.
type Times struct{ Seen, Active int64 }

// A Consumer is a member of a group.
type Consumer struct {
	Name string
	Times
	pending index[struct{}]
	number  uint32
}

// Group returns the group with a name, or nil. The stream may be nil.
func (s *Stream) Group(name []byte) *Group {
	if s == nil || s.groups == nil {
		return nil
	}
	return s.groups.find(name)
}

// GroupCount returns the number of groups.
func (s *Stream) GroupCount() int {
	if s.groups == nil {
		return 0
	}
	return s.groups.count
}

// Groups returns the groups in the order of their names.
func (s *Stream) Groups() []*Group {
	if s.groups == nil {
		return nil
	}
	return s.groups.sorted()
}

// EachGroup yields the groups in no particular order.
func (s *Stream) EachGroup(yield func(*Group) bool) {
	if s.groups != nil {
		s.groups.all(yield)
	}
}

// AddGroup creates a group whose name is new.
func (s *Stream) AddGroup(name string, progress Progress) *Group {
	if s.groups == nil {
		s.groups = &roster[Group]{}
	}
	g := &Group{Name: name, Progress: progress, store: s.store}
	g.number = s.groups.add(name, g)
	s.store.goBytes += g.goBytes()
	return g
}

// RemoveGroup takes a group away, to be freed by its Release.
func (s *Stream) RemoveGroup(g *Group) {
	s.groups.remove(g.number)
	g.countUnowned(-g.unowned)
}

// Referenced reports whether some group has yet to read an ID, or to acknowledge it.
func (s *Stream) Referenced(id ID) bool {
	for g := range s.EachGroup {
		if g.LastID.Less(id) || g.pending.get(id) != nil {
			return true
		}
	}
	return false
}

// deletedFrom reports whether an entry may have been deleted at or after an ID.
func (s *Stream) deletedFrom(id ID) bool {
	return s.length > 0 && !s.MaxDeletedID.IsZero() && !s.MaxDeletedID.Less(id)
}

// AddedUpTo returns how many entries were ever added up to an ID, or Unknown.
func (s *Stream) AddedUpTo(id ID) int64 { return s.addedUpTo(id, s.FirstID()) }

func (s *Stream) addedUpTo(id, first ID) int64 {
	added := int64(s.Added)
	switch {
	case added == 0 || s.length == 0 && !s.LastID.Less(id):
		return added
	case !id.IsZero() && id.Less(s.MaxDeletedID):
		return Unknown
	case id == s.LastID:
		return added
	case s.LastID.Less(id) || first.Less(id) || !s.MaxDeletedID.IsZero() && !s.MaxDeletedID.Less(first):
		return Unknown
	case id == first:
		return added - int64(s.length) + 1
	}
	return added - int64(s.length)
}

// Advance moves a group on to the next entry, given the stream's FirstID.
func (s *Stream) Advance(g *Group, id, first ID) {
	if g.Read != Unknown && !g.LastID.Less(first) && !s.deletedFrom(g.LastID) {
		g.Read++
	} else if s.Added != 0 {
		g.Read = s.addedUpTo(id, first)
	}
	g.LastID = id
}

// Lag returns how many entries a group has yet to read, if that can be told.
func (s *Stream) Lag(g *Group) (lag int64, known bool) {
	first, read := s.FirstID(), g.Read
	switch {
	case s.Added == 0 || s.length == 0:
		return 0, true
	case g.LastID.Less(first) && s.MaxDeletedID.Less(first):
		return int64(s.length), true
	case read == Unknown || s.deletedFrom(g.LastID):
		read = s.addedUpTo(g.LastID, first)
	}
	return int64(s.Added) - read, read != Unknown
}

// Consumer returns the consumer with a name, or nil.
func (g *Group) Consumer(name []byte) *Consumer { return g.consumers.find(name) }

// ConsumerCount returns the number of consumers.
func (g *Group) ConsumerCount() int { return g.consumers.count }

// Consumers returns the consumers in the order of their names.
func (g *Group) Consumers() []*Consumer { return g.consumers.sorted() }

// AddConsumer creates a consumer whose name is new.
func (g *Group) AddConsumer(name string, times Times) *Consumer {
	c := &Consumer{Name: name, Times: times}
	c.number = g.consumers.add(name, c)
	g.store.goBytes += c.goBytes()
	return c
}

// RemoveConsumer deletes a consumer, with the entries that are pending for it.
func (g *Group) RemoveConsumer(c *Consumer) {
	for c.pending.count > 0 {
		g.Acknowledge(c.pending.ceiling(ID{}).id)
	}
	g.consumers.remove(c.number)
	g.store.goBytes -= c.goBytes()
}

func (g *Group) goBytes() int    { return int(unsafe.Sizeof(*g)) + seatBytes + len(g.Name) }
func (c *Consumer) goBytes() int { return int(unsafe.Sizeof(*c)) + seatBytes + len(c.Name) }

func (g *Group) size() int {
	size := g.goBytes() + g.pending.size()
	if g.byTime != nil {
		size += g.byTime.size()
	}
	for c := range g.consumers.all {
		size += c.goBytes() + c.pending.size()
	}
	return size
}

// defragmentGroups moves a step's worth of each group's own indexes. Those of
// consumers are left, as a step through all of them would have no bound.
func (s *Stream) defragmentGroups(step int) (more bool) {
	const maxGroups = 64
	for _, seat := range s.groups.seats[:min(len(s.groups.seats), maxGroups)] {
		if g := seat.occupant; g != nil {
			more = g.pending.defragment(s.store.heap, step) || more
			more = g.byTime != nil && g.byTime.defragment(s.store.heap, step) || more
		}
	}
	return more
}

const seatsPerRelease = 16

func (s *Stream) releaseGroups() (more bool) {
	for range seatsPerRelease {
		if s.groups == nil || len(s.groups.seats) == 0 {
			return false
		}
		if g := s.groups.lastOccupant(); g != nil && g.Release() {
			break
		}
		s.groups.dropLast()
	}
	return true
}

// Release frees a bounded part of a group that is out of use, and reports whether any is left.
func (g *Group) Release() (more bool) {
	heap := g.store.heap
	if g.countUnowned(-g.unowned); g.pending.release(heap) || g.byTime != nil && g.byTime.release(heap) {
		return true
	}
	for range seatsPerRelease {
		if len(g.consumers.seats) == 0 {
			g.store.goBytes -= g.goBytes()
			return false
		}
		if c := g.consumers.lastOccupant(); c != nil {
			if c.pending.release(heap) {
				break
			}
			g.store.goBytes -= c.goBytes()
		}
		g.consumers.dropLast()
	}
	return true
}
