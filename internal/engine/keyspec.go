package engine

import "github.com/redpoll/redpoll/internal/numeric"

// KeyFlags say what a command does with a key.
type KeyFlags uint16

// The key flags, in the order in which COMMAND shows them.
const (
	RO KeyFlags = 1 << iota
	RW
	OW
	RM
	Access
	Update
	Insert
	Delete
	NotKey
	Incomplete
	VariableFlags
)

// Names returns the flags as COMMAND shows them.
func (f KeyFlags) Names() []string {
	return namesOf(uint32(f), "RO RW OW RM access update insert delete not_key incomplete variable_flags")
}

// A KeySpec says where a run of keys lies among a command's arguments.
type KeySpec struct {
	Flags KeyFlags
	// Index is the position of the first key, or of their count if Counted is set.
	// It is 0 if no position can be stated.
	Index   int
	Counted bool
	// Last is the last key's distance from the first, or if negative, from the
	// end of the arguments.
	Last int
	Step int
	// Keyword is set if the keys follow a word, which is sought from the position
	// SearchFrom. Only COMMAND uses these; such a command needs FindKeys too.
	Keyword    string
	SearchFrom int
	// Limit is 2 if only the first half of those arguments are keys.
	Limit int
}

// Key declares one key.
func Key(index int, flags KeyFlags) []KeySpec { return KeyRange(index, 0, 1, flags) }

// KeyRange declares a run of keys.
func KeyRange(index, last, step int, flags KeyFlags) []KeySpec {
	return []KeySpec{{Flags: flags, Index: index, Last: last, Step: step}}
}

// CountedKeys declares keys that follow their count.
func CountedKeys(index, step int, flags KeyFlags) []KeySpec {
	return []KeySpec{{Flags: flags, Index: index, Counted: true, Step: step}}
}

// KeysAfter declares that all the arguments after a word are keys.
func KeysAfter(keyword string, searchFrom int, flags KeyFlags) []KeySpec {
	return []KeySpec{{Flags: flags, Keyword: keyword, SearchFrom: searchFrom, Last: -1, Step: 1}}
}

// span returns the positions of the first and last key. ok is false if the
// arguments do not fit the spec.
func (s *KeySpec) span(args [][]byte) (first, last int, ok bool) {
	first, last = s.Index, s.Index+s.Last
	switch {
	case s.Index == 0 || s.Index >= len(args):
		return 0, -1, false
	case s.Counted:
		count, ok := numeric.ParseInt(args[s.Index])
		if !ok || count < 0 || count > int64(len(args)) {
			return 0, -1, false
		}
		first = s.Index + 1
		last = first + (int(count)-1)*s.Step
	case s.Last < 0:
		last = len(args) + s.Last
	}
	if last >= len(args) {
		return 0, -1, false
	}
	return first, last, true
}

// A KeyUse is the position of a key among a command's arguments, and what is done with it.
type KeyUse struct {
	Index int
	Flags KeyFlags
}

// KeysOf appends the keys of a request that has the command's arity. ok is false
// if its arguments do not say where they are.
func (c *Command) KeysOf(keys []KeyUse, args [][]byte) (_ []KeyUse, ok bool) {
	if c.FindKeys != nil {
		return append(keys, c.FindKeys(args)...), true
	}
	for _, spec := range c.Keys {
		if spec.Index >= len(args) && !spec.Counted {
			continue // These keys are optional, as PFMERGE's sources are.
		}
		first, last, ok := spec.span(args)
		if !ok {
			return keys[:0], false
		}
		for i := first; i <= last && spec.Flags&NotKey == 0; i += spec.Step {
			keys = append(keys, KeyUse{i, spec.Flags})
		}
	}
	return keys, true
}
