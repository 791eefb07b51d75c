package datatypes

import (
	"github.com/redpoll/redpoll/internal/chain"
	"github.com/redpoll/redpoll/internal/memory"
	"github.com/redpoll/redpoll/internal/pack"
	"github.com/redpoll/redpoll/internal/table"
)

// A dict is the large form of a set, or of a hash if its entries are pairs.
//
// Entries are appended to a chain, and the index names each by node and offset.
// A deleted entry is only marked dead, so that no other offset changes. Once a
// node is half dead, the rest of it is appended anew and the node is freed.
type dict struct {
	store       *Store
	index       table.Table
	nodes       chain.Chain // a node's Tag is its dead bytes
	pairs       bool
	stem        stem // of a set
	evacuations uint32
	timed       int // how many entries have a deadline
}

const (
	offsetBits    = 12
	dictNodeBytes = 1 << offsetBits
)

// A place is where an entry lies, as the index names it.
type place uint64

func placeOf(node chain.ID, offset int) place { return place(node)<<offsetBits | place(offset) }
func (p place) node() chain.ID                { return chain.ID(p >> offsetBits) }
func (p place) offset() int                   { return int(p % dictNodeBytes) }

func newDict(store *Store, pairs bool, stem stem) *dict {
	return &dict{store: store, index: table.New(store.Heap), nodes: chain.New(store.Heap), pairs: pairs, stem: stem}
}

func (d *dict) Len() int      { return d.index.Len() }
func (d *dict) Size() int     { return d.index.Size() + d.nodes.Size() }
func (d *dict) Release() bool { return d.index.Release(nil) || d.nodes.Release() }

func (d *dict) Defragment(step int) bool {
	more := d.index.Defragment(step)
	return d.nodes.Defragment(step) || more
}

func (d *dict) Clone() Large { return d.clone() }

// clone copies whole nodes, dead entries too, so that no offset changes.
func (d *dict) clone() *dict {
	clone := newDict(d.store, d.pairs, d.stem)
	var copies []chain.ID // by the original's ID
	for id := d.nodes.First; id != 0; id = d.nodes.Node(id).Next {
		for len(copies) <= int(id) {
			copies = append(copies, 0)
		}
		run := d.nodes.Bytes(id)
		copies[id] = clone.nodes.Insert(clone.nodes.Last, len(run))
		copy(clone.nodes.Splice(copies[id], 0, 0, len(run)), run)
		clone.nodes.Node(copies[id]).Tag = d.nodes.Node(id).Tag
	}
	clone.index = d.index.Clone(func(name uint64) uint64 {
		return uint64(placeOf(copies[place(name).node()], place(name).offset()))
	})
	if d.timed > 0 {
		clone.markDeadlines()
	}
	return clone
}

// subset returns a dict of the entries that some of this one's slots name.
func (d *dict) subset(slots []table.Slot) *dict {
	result := newDict(d.store, d.pairs, d.stem)
	// Slots come in order of hash, which would crowd one end of a growing index.
	result.index.Reserve(len(slots))
	for len(slots) > 0 {
		count, size, offset := 0, 0, d.leadSize()
		for _, slot := range slots {
			entrySize := d.entrySize(d.at(place(slot.Name())))
			if count > 0 && offset+size+entrySize > dictNodeBytes {
				break
			}
			count, size = count+1, size+entrySize
		}
		node := result.appendNode(size)
		gap := result.nodes.Splice(node, offset, 0, size)
		for _, slot := range slots[:count] {
			entry := d.at(place(slot.Name()))
			result.index.Insert(slot.Hash(), uint64(placeOf(node, offset)))
			copied := copy(gap, entry[:d.entrySize(entry)])
			gap, offset = gap[copied:], offset+copied
		}
		slots = slots[count:]
	}
	return result
}

// leadSize returns the bytes before a node's first entry.
func (d *dict) leadSize() int {
	if d.pairs {
		return 0
	}
	return d.stem.leadSize()
}

// appendNode adds a last node, with no entries and room for some bytes of them.
func (d *dict) appendNode(room int) chain.ID {
	lead := d.leadSize()
	id := d.nodes.Insert(d.nodes.Last, lead+room)
	if lead > 0 {
		d.stem.putLead(d.nodes.Splice(id, 0, 0, lead))
		d.nodes.Node(id).Tag = uint32(lead)
	}
	return id
}

func (d *dict) PrefetchIndex(hash table.Hash) { memory.PrefetchAt(d.index.Home(hash)) }

func (d *dict) PrefetchMember(hash table.Hash) {
	if slot, found := d.index.First(hash); found {
		d.prefetch(place(slot.Name()))
	}
}

func (d *dict) prefetch(p place) { memory.Prefetch(d.at(p)[:24]) }

// at returns the bytes from the start of an entry on.
func (d *dict) at(p place) []byte { return d.nodes.At(p.node(), p.offset()) }

func (d *dict) entrySize(entry []byte) int {
	if d.pairs {
		return fieldSize(entry)
	}
	return pack.Size(entry)
}

func (d *dict) hashOf(entry []byte) table.Hash {
	return d.store.Hash(d.stem.decode(entry, &d.store.Scratch))
}

// find returns a member's place and entry, which is nil if it is absent.
func (d *dict) find(hash table.Hash, member *pack.Item) (place, []byte) {
	for _, slot := range d.index.Find(hash) {
		if entry := d.at(place(slot.Name())); member.Starts(entry) {
			return place(slot.Name()), entry
		}
	}
	return 0, nil
}

// add returns the gap for a new entry, for the caller to fill.
func (d *dict) add(hash table.Hash, size int) []byte {
	at, gap := d.append(size)
	d.index.Insert(hash, uint64(at))
	return gap
}

func (d *dict) append(size int) (place, []byte) {
	last := d.nodes.Last
	if last == 0 || d.nodes.Node(last).Size() > d.leadSize() && d.nodes.Node(last).Size()+size > dictNodeBytes {
		if last != 0 {
			d.nodes.Fit(last, dictNodeBytes/8)
		}
		last = d.appendNode(max(size, min(d.Len(), dictNodeBytes-d.leadSize())))
	}
	offset := d.nodes.Node(last).Size()
	return placeOf(last, offset), d.nodes.Splice(last, offset, 0, size)
}

func (d *dict) remove(hash table.Hash, p place) {
	d.index.Delete(hash, uint64(p))
	id := p.node()
	entry := d.nodes.Edit(id)[p.offset():]
	node := d.nodes.Node(id)
	node.Tag += uint32(d.entrySize(entry))
	pack.Kill(entry)
	if int(node.Tag) > node.Size()/2 {
		d.evacuate(id)
	}
}

func (d *dict) evacuate(id chain.ID) {
	d.evacuations++
	if id == d.nodes.Last {
		d.appendNode(d.nodes.Node(id).Size() - int(d.nodes.Node(id).Tag))
	}
	run := d.nodes.Bytes(id)
	for offset := 0; offset < len(run); {
		entry := run[offset:][:d.entrySize(run[offset:])]
		if !pack.Dead(entry) {
			to, gap := d.append(len(entry))
			copy(gap, entry)
			d.index.Rename(d.hashOf(entry), uint64(placeOf(id, offset)), uint64(to))
		}
		offset += len(entry)
	}
	d.nodes.Remove(id)
}

// each yields every entry, as at returns it.
func (d *dict) each(yield func(entry []byte) bool) {
	for id := d.nodes.First; id != 0; id = d.nodes.Node(id).Next {
		for run := d.nodes.Bytes(id); len(run) > 0; run = run[d.entrySize(run):] {
			if !pack.Dead(run) && !yield(run) {
				return
			}
		}
	}
}

func (d *dict) scan(cursor uint64, count int, visit func(entry []byte)) uint64 {
	var buffer [32]table.Slot
	slots, cursor := d.index.Scan(cursor, count, buffer[:0])
	d.visitSlots(slots, visit)
	return cursor
}

func (d *dict) visitSlots(slots []table.Slot, visit func(entry []byte)) {
	for i, slot := range slots {
		if ahead := i + 8; ahead < len(slots) {
			d.prefetch(place(slots[ahead].Name()))
		}
		visit(d.at(place(slot.Name())))
	}
}
