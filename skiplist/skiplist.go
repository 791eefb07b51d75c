// Package skiplist is the ordered index of a large sorted set.
//
// It differs from the textbook in that its nodes are blocks. The bottom level is
// a chain of leaves, each a few hundred bytes of packed entries. Each level above holds
// branches: runs of (lower bound, child, count) for the level below. A search, a
// rank or a range so touches a handful of blocks, where a node per entry costs a
// cache miss per step. Nodes split when full instead of by chance, which makes
// every search equally deep.
//
// A List cannot find a member without its score. Its owner keeps an index from
// members to leaves, and is told when an entry moves to another leaf.
package skiplist

import (
	"github.com/redpoll/redpoll/internal/chain"
	"github.com/redpoll/redpoll/internal/memory"
)

// A Leaf names a node of the bottom level.
type Leaf = chain.ID

// An Index is told of every entry that moves while another is added or removed.
type Index interface {
	Moved(member []byte, from, to Leaf)
}

// A List is a set of entries in order. Members that it returns are valid until
// it changes.
type List struct {
	heap     *memory.Heap
	index    Index
	leaves   chain.Chain // a leaf's Tag is its seat
	branches memory.Vector[branch]
	root     branchID
	unused   branchID // the head of a list, through seat, of IDs to use again
	count    int
}

// New returns an empty list.
func New(heap *memory.Heap, index Index) List {
	l := List{heap: heap, index: index, leaves: chain.New(heap)}
	l.root = l.newBranch(1)
	l.insertChild(l.root, 0, child{id: uint32(l.leaves.Insert(0, 0))})
	return l
}

// Len returns the number of entries.
func (l *List) Len() int { return l.count }

// Size returns the bytes that the list occupies.
func (l *List) Size() int { return l.leaves.Size() + l.branches.Size() }

// Leaves returns the bottom level, each node of which is a Run.
func (l *List) Leaves() *chain.Chain { return &l.leaves }

// Run returns the entries of a leaf.
func (l *List) Run(leaf Leaf) Run { return l.leaves.Bytes(leaf) }

// load is Run for a leaf that is about to be searched and may not be cached.
func (l *List) load(leaf Leaf) Run {
	run := l.Run(leaf)
	memory.Prefetch(run[:min(len(run), leafBytes)])
	return run
}

// Prefetch starts loading a leaf.
func (l *List) Prefetch(leaf Leaf) { l.load(leaf) }

// leafFor returns the leaf where e belongs.
func (l *List) leafFor(e Entry) Leaf {
	for b := l.branch(l.root); ; {
		id := b.children[l.search(b, e)]
		if b.level == 1 {
			return Leaf(id)
		}
		b = l.branch(branchID(id))
	}
}

// leafAt returns the leaf that holds a rank, and the rank's index there.
func (l *List) leafAt(rank int) (leaf Leaf, index int) {
	if rank == l.count-1 {
		return l.leaves.Last, int(l.leaves.Node(l.leaves.Last).Count) - 1
	}
	for b := l.branch(l.root); ; {
		i := 0
		for ; rank >= int(b.counts[i]); i++ {
			rank -= int(b.counts[i])
		}
		if b.level == 1 {
			return Leaf(b.children[i]), rank
		}
		b = l.branch(branchID(b.children[i]))
	}
}

// RankOf returns the rank of a leaf's first entry.
func (l *List) RankOf(leaf Leaf) (rank int) {
	for at := l.seatOf(leaf); at != 0; {
		b := l.branch(at.branch())
		for _, count := range b.counts[:at.index()] {
			rank += int(count)
		}
		at = b.seat
	}
	return rank
}

// Seek returns how many entries are less than e.
func (l *List) Seek(e Entry) int {
	leaf := l.leafFor(e)
	run := l.load(leaf)
	rank := l.RankOf(leaf) // while the leaf loads
	_, index := run.Seek(e)
	return rank + index
}

// Walk yields the entries with ranks in [from, to), downwards if reverse is set.
func (l *List) Walk(from, to int, reverse bool, yield func(Entry) bool) {
	if from >= to {
		return
	}
	first := from
	if reverse {
		first = to - 1
	}
	leaf, index := l.leafAt(first)
	for base := first - index; ; {
		node := l.leaves.Node(leaf)
		end := base + int(node.Count)
		following, more := node.Next, end < to
		if reverse {
			following, more = node.Prev, base > from
		}
		if more {
			l.load(following)
		}
		if !l.Run(leaf).Walk(max(from, base)-base, min(to, end)-base, reverse, yield) || !more {
			return
		}
		if leaf = following; reverse {
			base -= int(l.leaves.Node(leaf).Count)
		} else {
			base = end
		}
	}
}

// Defragment is like table.Table.Defragment.
func (l *List) Defragment(step int) (more bool) {
	if step == 0 {
		l.branches.Relocate(l.heap)
	}
	if step < len(l.branches.Items) {
		members := &l.branches.Items[step].members
		for i, member := range members {
			members[i] = l.heap.Relocate(member)
		}
	}
	return l.leaves.Defragment(step) || step+1 < len(l.branches.Items)
}

// Release frees part of the list and reports whether any is left. The list is of
// no other use after.
func (l *List) Release() (more bool) {
	if last := len(l.branches.Items) - 1; last >= 0 {
		for _, member := range l.branches.Items[last].members {
			l.heap.Free(member)
		}
		l.branches.Items = l.branches.Items[:last]
	}
	if l.leaves.Release() || len(l.branches.Items) > 0 {
		return true
	}
	l.branches.Free(l.heap)
	return false
}
