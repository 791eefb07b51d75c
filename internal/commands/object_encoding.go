package commands

import (
	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/numeric"
)

// Redis's default limits. A value remembers having outgrown these, as it would there.
// Under higher ones it is judged by its present contents alone.
const (
	usualHashEntries   = 512
	usualIntsetEntries = 512
	usualEntries       = 128
	usualItemBytes     = 64
	usualListNodeSize  = -2
)

// Encoding returns what OBJECT ENCODING gives for a key that exists.
func Encoding(cfg *config.Config, e *keyspace.Entry) string {
	if e.Kind() == keyspace.Stream {
		return "stream"
	}
	if list, err := e.List(); err == nil {
		return listpackOr("quicklist", listFits(&list, cfg.ListNodeSize))
	}
	if h, err := e.Hash(); err == nil {
		fits := fitsListpack(cfg.HashLimits, usualHashEntries, h.Compact(), h.Len(), func(short func([]byte) bool) {
			h.All(func(name, value []byte) bool { return short(name) && short(value) })
		})
		if fits && h.Timed() {
			return "listpackex"
		}
		return listpackOr("hashtable", fits)
	}
	if z, err := e.SortedSet(); err == nil {
		return listpackOr("skiplist", fitsListpack(cfg.SortedSetLimits, usualEntries, z.Compact(), z.Len(), func(short func([]byte) bool) {
			z.All(func(entry datatypes.Scored) bool { return short(entry.Member) })
		}))
	}
	if s, err := e.Set(); err == nil {
		return setEncoding(&s, cfg)
	}
	// Redis embeds a string that shares a cache line with its key.
	const maxEmbeddedBytes = 41
	switch _, isInt := numeric.ParseInt(e.Bytes()); {
	case e.Edited():
	case isInt:
		return "int"
	case len(e.Name())+len(e.Bytes()) <= maxEmbeddedBytes:
		return "embstr"
	}
	return "raw"
}

func listpackOr(otherwise string, fits bool) string {
	if fits {
		return "listpack"
	}
	return otherwise
}

func fitsListpack(limits config.ListpackLimits, usualCount int64, compact bool, count int, items func(func([]byte) bool)) bool {
	if raised := limits.Entries > usualCount || limits.ItemBytes > usualItemBytes; !compact && !raised || int64(count) > limits.Entries {
		return false
	}
	return every(items, func(item []byte) bool { return int64(len(item)) <= limits.ItemBytes })
}

func every(items func(func([]byte) bool), test func([]byte) bool) bool {
	for item := range items {
		if !test(item) {
			return false
		}
	}
	return true
}

func setEncoding(s *datatypes.Set, cfg *config.Config) string {
	isInt := func(member []byte) bool { _, ok := numeric.ParseInt(member); return ok }
	switch few := int64(s.Len()) <= cfg.IntsetEntries; {
	case few && (s.Integers() || cfg.IntsetEntries > usualIntsetEntries && !s.Compact() && every(s.All, isInt)):
		return "intset"
	case s.Integers() && cfg.IntsetEntries > 0:
		return "hashtable" // An intset that overflows does not stop at a listpack.
	}
	return listpackOr("hashtable", fitsListpack(cfg.SetLimits, usualEntries, s.Compact(), s.Len(), s.All))
}

func listFits(list *datatypes.List, nodeSize int64) bool {
	const smallestNodeBytes, lowestClass, itemFrameBytes = 4 << 10, -5, 2
	switch {
	case nodeSize == usualListNodeSize:
		return list.Compact()
	case nodeSize >= 0:
		return list.Compact() && int64(list.Len()) <= max(nodeSize, 1)
	}
	room := smallestNodeBytes << (-max(nodeSize, lowestClass) - 1)
	list.Range(0, list.Len(), func(element []byte) bool {
		room -= len(element) + itemFrameBytes
		return room >= 0
	})
	return room >= 0
}
