package table

// EarliestDue returns a time before which no item is due, if any was marked.
func (t *Table) EarliestDue() (at int64, found bool) {
	if t.due == nil || t.due.Len() == 0 {
		return 0, false
	}
	s, _ := t.due.Min()
	return s.due, true
}
