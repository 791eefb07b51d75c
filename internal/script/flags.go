package script

import "github.com/redpoll/redpoll/internal/engine"

// declaredFlags has a bit for each of flagNames.
type declaredFlags uint8

// The last two concern only a cluster.
var flagNames = [...]struct {
	name  string
	means engine.ScriptFlags
}{
	{"no-writes", engine.ScriptNoWrites}, {"allow-oom", engine.ScriptAllowOOM}, {"allow-stale", engine.ScriptAllowStale},
	{"no-cluster", 0}, {"allow-cross-slot-keys", 0},
}

// add reports whether the name is that of a flag.
func (f *declaredFlags) add(name string) bool {
	for bit, flag := range flagNames {
		if flag.name == name {
			*f |= 1 << bit
			return true
		}
	}
	return false
}

func (f declaredFlags) names() (names []string) {
	for bit, flag := range flagNames {
		if f&(1<<bit) != 0 {
			names = append(names, flag.name)
		}
	}
	return names
}

func (f declaredFlags) forEngine() engine.ScriptFlags {
	flags := engine.ScriptDeclared
	for bit, flag := range flagNames {
		if f&(1<<bit) != 0 {
			flags |= flag.means
		}
	}
	return flags
}
