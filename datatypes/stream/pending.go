package stream

import "math"

// A Pending is an entry that was delivered, and is not yet acknowledged.
type Pending struct {
	ID ID
	// Owner is nil if the entry was handed back.
	Owner *Consumer
	// Time is that of the last delivery, in Unix milliseconds.
	Time       int64
	Deliveries int64
}

type delivery struct {
	time, count int64
	owner       uint32
	ticket      uint32 // orders the deliveries of one millisecond
}

// NoOwner stands for the consumer of a pending entry that was handed back.
const NoOwner = math.MaxUint32

// turn is the delivery's place in Group.byTime, where those with no owner come first.
func (d *delivery) turn() ID {
	if d.owner == NoOwner {
		return ID{0, uint64(d.ticket)}
	}
	return ID{uint64(max(d.time, 0)) + 1, uint64(d.ticket)}
}

func (g *Group) view(r *record[delivery]) Pending {
	p := Pending{ID: r.id, Time: r.value.time, Deliveries: r.value.count}
	if r.value.owner != NoOwner {
		p.Owner = g.consumers.seats[r.value.owner].occupant
	}
	return p
}

// PendingCount returns the number of pending entries.
func (g *Group) PendingCount() int { return g.pending.count }

// UnownedCount returns the number of pending entries that have no owner.
func (g *Group) UnownedCount() int { return g.unowned }

// PendingCount returns the number of entries that are pending for the consumer.
func (c *Consumer) PendingCount() int { return c.pending.count }

// PendingRange returns the lowest and highest pending IDs, of which there must be some.
func (g *Group) PendingRange() (lowest, highest ID) {
	return g.pending.ceiling(ID{}).id, g.pending.last().id
}

// Pending returns the pending entry with an ID, if there is one.
func (g *Group) Pending(id ID) (_ Pending, found bool) {
	if r := g.pending.get(id); r != nil {
		return g.view(r), true
	}
	return Pending{}, false
}

// EachPending visits the pending entries from an ID on, until visit returns
// false. With an owner, it visits only that one's. visit may change the group.
func (g *Group) EachPending(from ID, owner *Consumer, visit func(Pending) bool) {
	for more := true; more; {
		if owner != nil {
			own := owner.pending.ceiling(from)
			if own == nil {
				return
			}
			from = own.id
		}
		r := g.pending.ceiling(from)
		if r == nil {
			return
		}
		from, more = r.id.Next()
		more = visit(g.view(r)) && more
	}
}

// Assign makes an entry pending, or changes it if it is.
func (g *Group) Assign(p Pending) {
	heap, owner := g.store.heap, uint32(NoOwner)
	if p.Owner != nil {
		owner = p.Owner.number
	}
	r := g.pending.get(p.ID)
	moves := r == nil || r.value.owner != owner
	if r == nil {
		r = g.pending.insert(heap, p.ID, delivery{})
	} else if g.dequeue(&r.value); moves {
		g.disown(p.ID, r.value.owner)
	}
	if moves {
		g.own(p.ID, owner)
	}
	g.ticket++
	if r.value = (delivery{p.Time, p.Deliveries, owner, g.ticket}); g.byTime != nil {
		g.enqueue(r)
	}
}

// Acknowledge ends an entry's being pending, and reports whether it was.
func (g *Group) Acknowledge(id ID) bool {
	d, found := g.pending.remove(g.store.heap, id)
	if found {
		g.dequeue(&d)
		g.disown(id, d.owner)
	}
	return found
}

func (g *Group) own(id ID, owner uint32) {
	if owner == NoOwner {
		g.countUnowned(1)
	} else {
		g.consumers.seats[owner].occupant.pending.insert(g.store.heap, id, struct{}{})
	}
}

func (g *Group) disown(id ID, owner uint32) {
	if owner == NoOwner {
		g.countUnowned(-1)
	} else {
		g.consumers.seats[owner].occupant.pending.remove(g.store.heap, id)
	}
}

func (g *Group) countUnowned(n int) {
	g.unowned += n
	g.store.novelties += n
}

func (g *Group) enqueue(r *record[delivery]) {
	for g.byTime.get(r.value.turn()) != nil { // Tickets wrap around.
		r.value.ticket++
	}
	g.byTime.insert(g.store.heap, r.value.turn(), r.id)
}

func (g *Group) dequeue(d *delivery) {
	if g.byTime != nil {
		g.byTime.remove(g.store.heap, d.turn())
	}
}

// EachByAge visits the pending entries that have no owner and then the others,
// longest idle first, until visit returns false. visit must not change the group.
func (g *Group) EachByAge(visit func(Pending) bool) {
	if g.byTime == nil {
		g.byTime = &index[ID]{}
		g.pending.from(ID{}, func(r *record[delivery]) bool {
			g.enqueue(r)
			return true
		})
	}
	g.byTime.from(ID{}, func(r *record[ID]) bool { return visit(g.view(g.pending.get(r.value))) })
}
