package skiplist

const (
	leafBytes      = 768
	smallLeafBytes = leafBytes / 4     // a leaf below this looks for a neighbour to join
	mergedBytes    = leafBytes * 3 / 4 // and leaves room, so as not to split again at once
	maxLeafSlack   = 96
)

func (l *List) seatOf(leaf Leaf) seat { return seat(l.leaves.Node(leaf).Tag) }

// Insert adds an entry whose member is not in the list, and returns its leaf.
func (l *List) Insert(e Entry) Leaf {
	size := e.Size()
	for {
		leaf := l.leafFor(e)
		run, node := l.load(leaf), l.leaves.Node(leaf)
		at, index := run.Seek(e)
		if len(run)+size <= leafBytes || node.Count < 2 {
			e.Put(l.leaves.Splice(leaf, at, 0, size))
			l.addCount(leaf, 1)
			return leaf
		}
		// Ascending inserts, such as timestamps, leave full leaves behind them.
		if node.Next != 0 || at < len(run) {
			index = int(node.Count) / 2
		}
		l.splitLeaf(leaf, index, e)
	}
}

// splitLeaf moves the entries from an index on to a new leaf. If there are none,
// the new leaf starts at coming.
func (l *List) splitLeaf(left Leaf, index int, coming Entry) {
	run := l.Run(left)
	last, cut := run.At(run.Skip(0, index-1))
	capacity := leafBytes
	if cut < len(run) {
		coming, _ = run.At(cut)
		capacity = (len(run)-cut)&^63 + 64
	}
	bound := l.newBound(last, coming)
	right := l.leaves.Insert(left, capacity)
	moved := int(l.leaves.Node(left).Count) - index
	l.copyEntries(run[cut:], moved, left, right, 0)
	l.leaves.Splice(left, cut, len(run)-cut, 0)
	l.leaves.Node(left).Count = uint16(index)
	l.leaves.Fit(left, maxLeafSlack)
	l.addSibling(l.seatOf(left), child{bound, uint32(right), uint32(moved)})
}

// copyEntries puts count entries from one leaf at an offset of another.
func (l *List) copyEntries(entries Run, count int, from, to Leaf, at int) {
	copy(l.leaves.Splice(to, at, 0, len(entries)), entries)
	l.leaves.Node(to).Count += uint16(count)
	entries.Walk(0, count, false, func(e Entry) bool {
		l.index.Moved(e.Member, from, to)
		return true
	})
}

// Remove deletes count entries of a leaf, from the one at an offset on.
func (l *List) Remove(leaf Leaf, at, count int) {
	l.leaves.Splice(leaf, at, l.Run(leaf).Skip(at, count)-at, 0)
	l.addCount(leaf, -count)
	if l.leaves.Node(leaf).Size() >= smallLeafBytes || !l.dissolveLeaf(leaf) {
		l.leaves.Fit(leaf, maxLeafSlack)
	}
}

// RemoveRanks deletes the entries with ranks in [from, to). It passes each to
// removing first.
func (l *List) RemoveRanks(from, to int, removing func(member []byte, leaf Leaf)) {
	for from < to {
		leaf, index := l.leafAt(from)
		count := min(to-from, int(l.leaves.Node(leaf).Count)-index)
		run := l.Run(leaf)
		at := run.Skip(0, index)
		run[at:].Walk(0, count, false, func(e Entry) bool {
			removing(e.Member, leaf)
			return true
		})
		l.Remove(leaf, at, count)
		to -= count
	}
}

// dissolveLeaf removes a leaf that is empty or fits into a sibling, and reports
// whether it did. The last leaf always stays.
func (l *List) dissolveLeaf(leaf Leaf) bool {
	node, parent, i := l.leaves.Node(leaf), l.seatOf(leaf).branch(), l.seatOf(leaf).index()
	b := l.branch(parent)
	fits := func(sibling Leaf) bool { return l.leaves.Node(sibling).Size()+node.Size() <= mergedBytes }
	switch {
	case node.Count == 0 && l.leaves.First != l.leaves.Last:
	case i > 0 && fits(node.Prev):
		l.copyEntries(l.Run(leaf), int(node.Count), leaf, node.Prev, l.leaves.Node(node.Prev).Size())
		b.counts[i-1] += b.counts[i]
	case i+1 < int(b.length) && fits(node.Next):
		l.copyEntries(l.Run(leaf), int(node.Count), leaf, node.Next, 0)
		// The next leaf takes this one's place, and so its lower bound.
		l.seatChild(parent, i, child{b.child(i).bound, b.children[i+1], b.counts[i] + b.counts[i+1]})
		i++
	default:
		return false
	}
	l.leaves.Remove(leaf)
	l.removeChild(parent, i)
	return true
}

func (l *List) addCount(leaf Leaf, delta int) {
	l.count += delta
	l.leaves.Node(leaf).Count += uint16(delta)
	for at := l.seatOf(leaf); at != 0; {
		b := l.branch(at.branch())
		b.counts[at.index()] += uint32(delta)
		at = b.seat
	}
}
