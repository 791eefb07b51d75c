package datatypes

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

type timedValue struct {
	value    string
	deadline int64
}

// timedModel is a hash that keeps expired fields until it is told to remove them.
type timedModel struct {
	*fixture
	fields map[string]timedValue
	now    int64
}

func (m *timedModel) open() Hash {
	h := openHash(m.store, m.cell)
	h.HideExpired(m.now)
	return h
}

func (m *timedModel) expired(name string) bool {
	return m.fields[name].deadline != 0 && m.fields[name].deadline < m.now
}

func (m *timedModel) step(grow bool) {
	h, name, value := m.open(), m.item(), m.item()
	deadline := []int64{0, m.now + m.Int64N(int64(m.size)), MaxFieldDeadline}[m.IntN(3)]
	old, stored := m.fields[name]
	var f Field
	h.Find(&f, []byte(name))
	require.Equal(m.t, []bool{stored && !m.expired(name), m.expired(name)}, []bool{f.Exists(), f.Expired()})
	if f.Exists() {
		require.Equal(m.t, old, timedValue{string(h.Value(&f)), f.Deadline()})
	}
	switch action := m.IntN(20); {
	case action == 0:
		m.now += m.Int64N(30)
	case action == 1:
		m.removeExpired(&h)
	case !grow:
		h.Delete([]byte(name))
		delete(m.fields, name)
	case f.Exists() && action < 10:
		h.SetDeadline(&f, deadline)
		m.fields[name] = timedValue{old.value, deadline}
	case !f.Expired() && action < 14:
		h.Put(&f, []byte(value))
		m.fields[name] = timedValue{value, old.deadline}
	default:
		h.PutUntil(&f, []byte(value), deadline)
		m.fields[name] = timedValue{value, deadline}
	}
	require.Equal(m.t, len(m.fields), h.Len())
}

func (m *timedModel) removeExpired(h *Hash) {
	for h.Due() {
		names, read := h.RemoveExpired(nil)
		require.Less(m.t, read, 1200)
		for _, name := range names {
			require.True(m.t, m.expired(string(name)))
			delete(m.fields, string(name))
		}
	}
	require.Equal(m.t, len(m.fields), len(m.visible()), "an expired field was left")
}

func (m *timedModel) visible() []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(m.fields)), m.expired)
}

func (m *timedModel) check() {
	h, want := m.open(), m.visible()
	slices.Sort(want)
	var earliest int64
	for _, field := range m.fields {
		if field.deadline != 0 && (earliest == 0 || field.deadline < earliest) {
			earliest = field.deadline
		}
	}
	require.Equal(m.t, earliest == 0, h.NextDeadline() == 0)
	require.LessOrEqual(m.t, h.NextDeadline(), earliest)
	require.Equal(m.t, len(want), h.Visible(h.Len()))

	var got []string
	var ranks []uint64
	for name, value := range h.All {
		require.Equal(m.t, m.fields[string(name)].value, string(value))
		got, ranks = append(got, string(name)), append(ranks, uint64(m.fields[string(name)].deadline-1))
	}
	require.True(m.t, h.large != nil || slices.IsSorted(ranks), "soonest first")
	require.True(m.t, slices.Equal(want, slices.Sorted(slices.Values(got))))
	m.checkUnordered(want, func(cursor uint64, visit func(string)) uint64 {
		return h.Scan(cursor, 7, func(name, _ []byte) { visit(string(name)) })
	}, func(count int, distinct bool, visit func(string)) {
		h.Sample(count, distinct, func(name, _ []byte) bool { visit(string(name)); return true })
	})
}

func TestTimedHashMatchesAMap(t *testing.T) {
	forEachShape(t, func(f *fixture) {
		m := &timedModel{fixture: f, fields: map[string]timedValue{}, now: 1}
		f.run(m.step, func() {
			m.now += 20 // so that some are hidden
			m.check()
		})
	})
}
