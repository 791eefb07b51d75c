package keyspace

import (
	"github.com/redpoll/redpoll/internal/memory"
	"github.com/redpoll/redpoll/internal/table"
)

// A defragmenter offers blocks to memory.Heap.Relocate, a few at a time.
//
// A pass starts once waste has grown by a share of the data, so its cost stays in
// proportion to the frees that caused it. Indexes and large collections are cheap
// to walk and come first. Records are walked only if much waste is left.
type defragmenter struct {
	phase        int
	item, step   int // a database or a large value, and how far into it
	cursor       uint64
	settledWaste int64 // the least since the last pass
}

const (
	resting = iota
	movingIndexes
	movingLarges
	movingRecords
)

// defragment does a step, and reports whether there was one to do.
func (ks *Keyspace) defragment() bool {
	d := &ks.defragmenter
	var items int
	var more bool
	switch d.phase {
	case resting:
		waste := ks.heap.Waste()
		d.settledWaste = min(d.settledWaste, waste)
		if waste-d.settledWaste < 128<<10+ks.heap.Used()/256 {
			return false
		}
	case movingIndexes:
		items, more = len(ks.dbs), ks.dbs[d.item].index.Defragment(d.step)
	case movingLarges:
		items = len(ks.larges.values)
		more = d.item < items && ks.larges.values[d.item] != nil && ks.larges.values[d.item].Defragment(d.step)
	case movingRecords:
		d.cursor = ks.dbs[d.item].relocateRecords(d.cursor)
		items, more = len(ks.dbs), d.cursor != 0
	}
	if d.step++; more {
		return true
	}
	if d.item, d.step = d.item+1, 0; d.item < items {
		return true
	}
	d.item, d.phase = 0, d.phase+1
	if waste := ks.heap.Waste(); d.phase > movingRecords || d.phase == movingRecords && waste < 1<<20+ks.heap.Used()/16 {
		d.phase, d.settledWaste = resting, waste
	}
	return true
}

func (db *DB) relocateRecords(cursor uint64) uint64 {
	var buffer [80]table.Slot
	heap := db.ks.heap
	slots, cursor := db.ks.scanSlots(db.contents, cursor, 64, buffer[:0])
	for _, slot := range slots {
		ref := heap.Relocate(memory.Ref(slot.Name()))
		if uint64(ref) != slot.Name() {
			db.ks.epoch++
			db.index.Rename(slot.Hash(), slot.Name(), uint64(ref))
		}
		if r := record(heap.At(ref)); r.has(flagExternal) {
			block, size := external(r.payload())
			putExternal(r.payload(), heap.Relocate(block), size)
		}
	}
	return cursor
}
