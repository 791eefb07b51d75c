package skiplist

// A Cursor is a place between entries, valid until they change. The zero value is
// before them all. Unlike a rank, it takes one descent to find and none to use.
type Cursor struct {
	leaf Leaf
	at   int
}

// Advance moves a cursor on to the first entry whose score is at least one.
func (l *List) Advance(c Cursor, score float64) Cursor {
	if c.leaf == 0 || !l.reaches(c.leaf, score) {
		c = Cursor{leaf: l.leafFor(Entry{Score: score})}
		l.load(c.leaf)
	}
	return l.Run(c.leaf).Advance(c, score)
}

// reaches reports whether no entry after a leaf has a score below one.
func (l *List) reaches(leaf Leaf, score float64) bool {
	next := l.leaves.Node(leaf).Next
	return next == 0 || l.Run(next).score(0) >= score
}

// From yields the entries after a cursor that Advance gave.
func (l *List) From(c Cursor, yield func(Entry) bool) {
	for run := l.Run(c.leaf); run.From(c, yield); run = l.load(c.leaf) {
		if c = (Cursor{leaf: l.leaves.Node(c.leaf).Next}); c.leaf == 0 {
			return
		}
	}
}

// Advance is like List.Advance.
func (r Run) Advance(c Cursor, score float64) Cursor {
	skipped, _ := r[c.at:].seekScore(score)
	return Cursor{c.leaf, c.at + skipped}
}

// From is like List.From. It reports whether yield asked for all the entries.
func (r Run) From(c Cursor, yield func(Entry) bool) bool {
	for at := c.at; at < len(r); {
		start, end := r.member(at)
		if !yield(Entry{r.score(at), r[start:end]}) {
			return false
		}
		at = end
	}
	return true
}
