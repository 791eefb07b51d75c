package datatypes

import (
	"bytes"

	"github.com/redpoll/redpoll/internal/numeric"
	"github.com/redpoll/redpoll/internal/pack"
)

// A stem is what the members of a large set have before their number, as in
// "item:1234". A member of that form is stored as the number alone, and any
// other as text. With an empty stem, that is how pack stores every item.
type stem string

// stemOf returns the stem of a packed set's first member, if most of them have it.
func stemOf(s *Set) (found stem) {
	sharing := -1
	for member := range s.All {
		if sharing < 0 {
			if _, isInt := numeric.ParseInt(member); isInt || len(member) > shortItemBytes {
				return ""
			}
			found, sharing = stem(bytes.TrimRight(member, "0123456789")), 0
		}
		if _, ok := found.number(member); ok {
			sharing++
		}
	}
	if sharing <= s.Len()/2 {
		return ""
	}
	return found
}

func (s stem) number(member []byte) (n int64, ok bool) {
	if len(member) <= len(s) || string(member[:len(s)]) != string(s) {
		return 0, false
	}
	return numeric.ParseInt(member[len(s):])
}

func (s stem) encode(item *pack.Item, member []byte) {
	if n, ok := s.number(member); ok {
		item.EncodeInt(n)
	} else {
		item.EncodeText(member)
	}
}

// decode returns the member that an entry starts with.
func (s stem) decode(entry []byte, scratch *pack.Scratch) []byte {
	if n, size := pack.AsInt(entry); size > 0 {
		return numeric.AppendInt(scratch.Prefix(string(s)), n)
	}
	member, _ := pack.Next(entry, scratch)
	return member
}

// walk yields the items of a run that are not dead, each valid only until yield returns.
// It reports whether yield asked for all of them.
func (s stem) walk(run []byte, scratch *pack.Scratch, yield func(member []byte) bool) bool {
	prefix := scratch.Prefix(string(s))
	for len(run) > 0 {
		if n, size := pack.AsInt(run); size > 0 {
			if run = run[size:]; !yield(numeric.AppendInt(prefix, n)) {
				return false
			}
			continue
		}
		if pack.Dead(run) {
			run = run[pack.Size(run):]
			continue
		}
		var member []byte
		if member, run = pack.Next(run, scratch); !yield(member) {
			return false
		}
	}
	return true
}

// Each node of a set starts with the stem, as a dead item, so that a Run can be read alone.

func (s stem) leadSize() int { return 1 + len(s) }

func (s stem) putLead(run []byte) {
	var item pack.Item
	item.EncodeText([]byte(s))
	item.Put(run)
	pack.Kill(run)
}

// leadOf returns the stem of a set's node, and none for a packed set or a list, which have nothing dead.
func leadOf(run []byte) stem {
	if len(run) == 0 || !pack.Dead(run) {
		return ""
	}
	return stem(run[1:pack.Size(run)])
}
