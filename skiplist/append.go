package skiplist

// Append adds the first of some entries, and as many more as fit the same leaf. They
// must be in order, and follow all that are in the list.
func (l *List) Append(entries []Entry) (leaf Leaf, count int) {
	leaf = l.Insert(entries[0])
	used := len(l.Run(leaf))
	size := 0
	for count = 1; count < len(entries); count++ {
		next := entries[count].Size()
		if used+size+next > leafBytes {
			break
		}
		size += next
	}
	gap := l.leaves.Splice(leaf, used, 0, size)
	for _, e := range entries[1:count] {
		size = e.Size()
		e.Put(gap[:size])
		gap = gap[size:]
	}
	l.addCount(leaf, count-1)
	return leaf, count
}
