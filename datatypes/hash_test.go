package datatypes

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestHashMatchesAMap(t *testing.T) {
	forEachShape(t, func(f *fixture) {
		want := map[string]string{}
		var order []string
		f.run(func(grow bool) {
			h, name := openHash(f.store, f.cell), f.item()
			old, had := want[name]
			got, found := h.Get([]byte(name))
			require.Equal(f.t, had, found)
			require.Equal(f.t, old, string(got))
			if grow {
				want[name] = f.item()
				require.Equal(f.t, !had, h.Set([]byte(name), []byte(want[name])))
			} else {
				delete(want, name)
				require.Equal(f.t, had, h.Delete([]byte(name)))
			}
			order = track(order, name, had, grow)
			require.Equal(f.t, len(want), h.Len())
		}, func() {
			h := openHash(f.store, f.cell)
			checked := func(name, value []byte) string {
				if want[string(name)] != string(value) {
					f.t.Fatalf("field %.40q has the value %.40q", name, value)
				}
				return string(name)
			}
			var got []string
			for name, value := range h.All {
				got = append(got, checked(name, value))
			}
			sorted := slices.Sorted(slices.Values(order))
			require.True(f.t, h.large != nil || slices.Equal(order, got), "order of insertion")
			require.Equal(f.t, sorted, slices.Sorted(slices.Values(got)))
			f.checkUnordered(sorted, func(cursor uint64, visit func(string)) uint64 {
				return h.Scan(cursor, 7, func(name, value []byte) { visit(checked(name, value)) })
			}, func(count int, distinct bool, visit func(string)) {
				h.Sample(count, distinct, func(name, value []byte) bool { visit(checked(name, value)); return true })
			})
		})
	})
}

// track keeps names in order of insertion.
func track(order []string, name string, had, has bool) []string {
	switch {
	case has && !had:
		return append(order, name)
	case had && !has:
		i := slices.Index(order, name)
		return slices.Delete(order, i, i+1)
	}
	return order
}
