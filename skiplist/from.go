package skiplist

// From yields the entries whose scores are at least one, in order. Unlike Seek and
// Walk, it descends once and works out no rank.
func (l *List) From(score float64, yield func(Entry) bool) {
	if l.Len() == 0 {
		return
	}
	for leaf := l.leafFor(Entry{Score: score}); leaf != 0; leaf = l.leaves.Node(leaf).Next {
		if !l.load(leaf).From(score, yield) {
			return
		}
	}
}

// From is like List.From. It reports whether yield asked for all the entries.
func (r Run) From(score float64, yield func(Entry) bool) bool {
	for at, _ := r.seekScore(score); at < len(r); {
		start, end := r.member(at)
		if !yield(Entry{r.score(at), r[start:end]}) {
			return false
		}
		at = end
	}
	return true
}
