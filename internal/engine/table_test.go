package engine

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFindTellsEveryNameFromItsNeighbours(t *testing.T) {
	var table Table
	var names []string
	for size := 1; size <= 20; size++ {
		names = append(names, "abcdefghijklmnopqrstuvwxyz"[:size], "x_"+strings.Repeat("y", size))
	}
	for _, name := range names {
		table.Register(GroupGeneric, []Command{{Name: name}})
	}
	for _, name := range names {
		for at := range len(name) {
			for c := range 256 {
				changed := []byte(name)
				changed[at] = byte(c)
				if found := table.Find(changed); Is(changed, name) {
					require.Equal(t, name, found.Name)
				} else if found != nil {
					require.True(t, Is(changed, found.Name), "%q found %q", changed, found.Name)
				}
			}
		}
	}
}
