package tests

import (
	"strings"
	"testing"
)

func TestHsetexWithoutDeadlines(t *testing.T) {
	const seedWithEvents = 2
	d := newDuel(t, seedWithEvents)
	d.pipeline(command{"SET", "s", "v"})
	for _, arguments := range []string{
		"h FXX FIELDS 1 a 1", "h FNX FIELDS 2 a 1 a 2", "h FNX FIELDS 2 b 1 a 3", "h FXX FIELDS 2 a 4 b 1",
		"h FIELDS 1 a 5 FXX", "h KEEPTTL FIELDS 2 c 1 b 2.5", "s FIELDS 1 a b", "s WHAT 1 a b",
		"h FIELDS 0 a b", "h FIELDS x a b", "h FIELDS 2 a b", "h FIELDS 99999999999 a b", "h FIELDS 1 a b c",
		"h FIELDS 1 a b FIELDS 1 c d", "h FNX FXX FIELDS 1 a b", "h KEEPTTL EX 1 FIELDS 1 a b",
		"h FNX EX 100 FIELDS", "h FNX KEEPTTL FIELDS 1", "h FIELDS 1 a b EX",
	} {
		d.pipeline(strings.Fields("HSETEX "+arguments), command{"HGETALL", "h"})
	}
	d.compareData()
}
