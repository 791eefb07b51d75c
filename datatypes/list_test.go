package datatypes

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

type listModel struct {
	*fixture
	want []string
}

// indexesOf returns where an item is within a window of an end, nearest first.
func (m *listModel) indexesOf(item string, from End, window int) (indexes []int) {
	for i := range min(window, len(m.want)) {
		if from == Right {
			i = len(m.want) - 1 - i
		}
		if m.want[i] == item {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (m *listModel) step(grow bool) {
	l, n := openList(m.store, m.cell), len(m.want)
	item, end, op := m.item(), End(m.IntN(2) == 0), m.IntN(12)
	if m.IntN(4) == 0 {
		item = m.name(1) // so that Remove finds many
	}
	// edge returns where count elements at the end start.
	edge := func(count int) int { return map[End]int{Right: n - count}[end] }
	switch {
	case n == 0 || grow && op < 8:
		l.Push(end, []byte(item))
		m.want = slices.Insert(m.want, edge(0), item)
	case grow:
		i := m.IntN(n + 1)
		l.Insert(i, []byte(item))
		m.want = slices.Insert(m.want, i, item)
	case op < 6:
		l.Pop(end, func(got []byte) { require.Equal(m.t, m.want[edge(1)], string(got)) })
		m.want = slices.Delete(m.want, edge(1), edge(1)+1)
	case op < 9:
		i := m.IntN(n)
		require.Equal(m.t, m.want[i], string(l.At(i)))
		l.Set(i, []byte(item))
		m.want[i] = item
	case op == 9:
		count := m.IntN(6)
		l.Trim(end, count)
		count = min(count, n)
		m.want = slices.Delete(m.want, edge(count), edge(count)+count)
	default:
		window, limit := m.IntN(n+2), 1+m.IntN(1<<m.IntN(7))
		var got []int
		l.Find([]byte(item), end, window, func(i int) bool { got = append(got, i); return true })
		require.Equal(m.t, m.indexesOf(item, end, window), got)
		doomed := m.indexesOf(item, end, n)
		doomed = doomed[:min(limit, len(doomed))]
		require.Equal(m.t, len(doomed), l.Remove([]byte(item), end, limit))
		slices.Sort(doomed)
		for _, i := range slices.Backward(doomed) {
			m.want = slices.Delete(m.want, i, i+1)
		}
	}
	require.Equal(m.t, len(m.want), l.Len())
}

func (m *listModel) check() {
	l := openList(m.store, m.cell)
	for _, from := range []int{0, m.IntN(len(m.want) + 1)} {
		var got []string
		l.Range(from, len(m.want)-from, func(e []byte) bool { got = append(got, string(e)); return true })
		require.True(m.t, slices.Equal(m.want[from:], got), "Range from %d", from)
	}
	for id := l.end(Left); l.large != nil && id != 0; id = l.beside(id, Right) {
		require.Positive(m.t, l.countOf(id))
		require.LessOrEqual(m.t, l.countOf(id), listNodeElements)
		require.True(m.t, l.countOf(id) == 1 || len(l.run(id)) <= listNodeBytes)
	}
}

func TestListMatchesASlice(t *testing.T) {
	forEachShape(t, func(f *fixture) {
		m := &listModel{fixture: f}
		f.run(m.step, m.check)
	})
}
