package table

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCloneRenamesAndOutlivesItsOriginal(t *testing.T) {
	for _, count := range []int{0, 5, 5000} {
		m := newModel(t)
		for i := range count {
			m.add(m.uniform(), i)
		}
		clone := m.Clone(func(name uint64) uint64 { return name + 7 })
		for more := true; more; {
			more = m.Release(nil)
		}
		require.Equal(t, count, clone.Len())
		for _, slot := range m.slots {
			require.Contains(t, clone.Find(slot.Hash()), makeSlot(slot.Hash(), slot.Name()+7))
			clone.Delete(slot.Hash(), slot.Name()+7)
		}
		clone.Insert(1, 1)
		require.Equal(t, 1, clone.Len())
	}
}
