package skiplist

import (
	"encoding/binary"

	"github.com/redpoll/redpoll/internal/memory"
)

const fanout = 64

type branchID uint32

// A seat is a node's place in the level above: a branch, and an index in it. The root has none, 0.
type seat uint32

func (s seat) branch() branchID { return branchID(s / fanout) }
func (s seat) index() int       { return int(s % fanout) }

// A branch is a node above the bottom level, laid out in columns so that a
// search reads only scores and a rank only counts. Its first child has no bound.
type branch struct {
	seat     seat
	length   uint16
	level    uint16 // 1 if its children are leaves
	children [fanout]uint32
	counts   [fanout]uint32
	scores   [fanout]float64
	members  [fanout]memory.Ref
}

// A bound is above every entry of one child, and not above any of the next.
// Its member, a block that starts with its length, is needed only where the
// scores on both sides are equal.
type bound struct {
	score  float64
	member memory.Ref
}

type child struct {
	bound
	id, count uint32
}

func (l *List) branch(id branchID) *branch { return &l.branches.Items[id-1] }

// newBranch may move the other branches.
func (l *List) newBranch(level uint16) branchID {
	id := l.unused
	if id != 0 {
		l.unused = branchID(l.branch(id).seat)
	} else {
		l.branches.Append(l.heap)
		id = branchID(len(l.branches.Items))
	}
	*l.branch(id) = branch{level: level}
	return id
}

func (l *List) freeBranch(id branchID) {
	*l.branch(id) = branch{seat: seat(l.unused)}
	l.unused = id
}

// newBound returns the shortest bound between two neighbouring entries.
func (l *List) newBound(below, above Entry) bound {
	if below.Score != above.Score {
		return bound{score: above.Score}
	}
	shared := 0
	for shared < len(below.Member) && below.Member[shared] == above.Member[shared] {
		shared++
	}
	member := above.Member[:shared+1]
	ref := l.heap.Alloc(4 + len(member))
	binary.LittleEndian.PutUint32(l.heap.At(ref), uint32(len(member)))
	copy(l.heap.At(ref)[4:], member)
	return bound{above.Score, ref}
}

func (l *List) boundMember(ref memory.Ref) []byte {
	if ref == 0 {
		return nil
	}
	block := l.heap.At(ref)
	return block[4:][:binary.LittleEndian.Uint32(block)]
}

// search returns the index of the last child whose bound is not above e.
func (l *List) search(b *branch, e Entry) int {
	low := 0
	for n := int(b.length); n > 1; {
		half := n / 2
		score := b.scores[(low+half)%fanout]
		// Written so that it compiles to a conditional move: the outcome is a coin toss.
		step := 0
		if score < e.Score {
			step = half
		}
		if score == e.Score && string(l.boundMember(b.members[low+half])) <= string(e.Member) {
			step = half
		}
		low += step
		n -= half
	}
	return low
}

func (b *branch) child(i int) child {
	return child{bound{b.scores[i], b.members[i]}, b.children[i], b.counts[i]}
}

func (b *branch) setChild(i int, c child) {
	b.scores[i], b.members[i], b.children[i], b.counts[i] = c.score, c.member, c.id, c.count
}

// takeBound moves a child's bound out, since only one branch may own its member.
func (b *branch) takeBound(i int) bound {
	taken := b.child(i).bound
	b.members[i] = 0
	return taken
}

// seatChild puts a child at an index of a branch, and tells it so.
func (l *List) seatChild(id branchID, i int, c child) {
	b := l.branch(id)
	b.setChild(i, c)
	if at := seat(id)*fanout + seat(i); b.level == 1 {
		l.leaves.Node(Leaf(c.id)).Tag = uint32(at)
	} else {
		l.branch(branchID(c.id)).seat = at
	}
}

func (l *List) insertChild(id branchID, at int, c child) {
	b := l.branch(id)
	for i := int(b.length); i > at; i-- {
		l.seatChild(id, i, b.child(i-1))
	}
	l.seatChild(id, at, c)
	b.length++
}

// moveChildren appends the children of one branch, from an index on, to another.
// It returns how many entries they hold.
func (l *List) moveChildren(from branchID, start int, to branchID) (count uint32) {
	b := l.branch(from)
	for i := start; i < int(b.length); i++ {
		count += b.counts[i]
		l.insertChild(to, int(l.branch(to).length), b.child(i))
		b.setChild(i, child{})
	}
	b.length = uint16(start)
	return count
}

// addSibling enters a node that was split off from the one at a seat.
func (l *List) addSibling(left seat, right child) {
	parent, i := left.branch(), left.index()
	b := l.branch(parent)
	b.counts[i] -= right.count
	l.insertChild(parent, i+1, right)
	if b.length < fanout {
		return
	}
	level := b.level
	if parent == l.root {
		l.root = l.newBranch(level + 1)
		l.insertChild(l.root, 0, child{id: uint32(parent), count: uint32(l.count)})
	}
	sibling := l.newBranch(level)
	count := l.moveChildren(parent, fanout/2, sibling)
	l.addSibling(l.branch(parent).seat, child{l.branch(sibling).takeBound(0), uint32(sibling), count})
}

// removeChild drops a child that holds no entries any more.
func (l *List) removeChild(id branchID, at int) {
	b := l.branch(id)
	l.heap.Free(b.members[at])
	b.length--
	for i := at; i < int(b.length); i++ {
		l.seatChild(id, i, b.child(i+1))
	}
	b.setChild(int(b.length), child{})
	l.heap.Free(b.takeBound(0).member)
	if id != l.root {
		l.mergeBranch(id)
		return
	}
	for ; b.length == 1 && b.level > 1; b = l.branch(l.root) {
		old := l.root
		l.root = branchID(b.children[0])
		l.branch(l.root).seat = 0
		l.freeBranch(old)
	}
}

// mergeBranch joins a branch that has few children with a sibling, if they fit.
func (l *List) mergeBranch(id branchID) {
	b := l.branch(id)
	if b.length >= fanout/4 {
		return
	}
	parentID, i := b.seat.branch(), b.seat.index()
	parent := l.branch(parentID)
	if b.length > 0 {
		if i = max(i, 1); parent.length == 1 {
			return
		}
		left, right := branchID(parent.children[i-1]), branchID(parent.children[i])
		if l.branch(left).length+l.branch(right).length > fanout*3/4 {
			return
		}
		first := l.branch(right).child(0)
		first.bound = parent.takeBound(i)
		l.branch(right).setChild(0, first)
		parent.counts[i-1] += l.moveChildren(right, 0, left)
	}
	l.freeBranch(branchID(parent.children[i]))
	l.removeChild(parentID, i)
}
