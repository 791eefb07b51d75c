package script

import (
	"bytes"
	"strings"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/resp"
)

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

const shebang = "#!"

// firstLine returns the length of a text's first line, or -1 if a NUL or the end comes first.
func firstLine(text []byte) int {
	if end := bytes.IndexAny(text, "\n\x00"); end >= 0 && text[end] == '\n' {
		return end
	}
	return -1
}

// parseScriptHeader returns the flags of a script, and where its Lua starts. That is at
// the shebang's line break, so that lines keep their numbers.
func parseScriptHeader(body []byte) (flags engine.ScriptFlags, start int, err error) {
	if !bytes.HasPrefix(body, []byte(shebang)) {
		return 0, 0, nil
	}
	if start = firstLine(body); start < 0 {
		return 0, 0, engine.Error("ERR Invalid script shebang")
	}
	words, ok := resp.SplitWords(body[:start], nil)
	if !ok {
		return 0, 0, engine.Error("ERR Invalid engine in script shebang")
	}
	if string(words[0]) != shebang+"lua" {
		return 0, 0, engine.Error("ERR Unexpected engine in script shebang: " + string(words[0]))
	}
	var declared declaredFlags
	for _, word := range words[1:] {
		names, ok := strings.CutPrefix(string(word), "flags=")
		if !ok {
			return 0, 0, engine.Error("ERR Unknown lua shebang option: " + string(word))
		}
		for name := range strings.SplitSeq(names, ",") {
			if names != "" && !declared.add(name) {
				return 0, 0, engine.Error("ERR Unexpected flag in script shebang: " + name)
			}
		}
	}
	return declared.forEngine(), start, nil
}

const errBadName engine.Error = "ERR Library names can only contain letters, numbers, or underscores(_) and must be at least one character long"

// parseLibraryHeader returns the name of a library, and where its Lua starts.
func parseLibraryHeader(source []byte) (name string, start int, err error) {
	const errInvalid engine.Error = "ERR Invalid library metadata"
	if !bytes.HasPrefix(source, []byte(shebang)) {
		return "", 0, engine.Error("ERR Missing library metadata")
	}
	if start = firstLine(source); start < 0 {
		return "", 0, errInvalid
	}
	words, ok := resp.SplitWords(source[:start], nil)
	if !ok {
		return "", 0, errInvalid
	}
	named := false
	for _, word := range words[1:] {
		switch option, value, found := bytes.Cut(word, []byte("=")); {
		case !found || !engine.Is(option, "name"):
			return "", 0, engine.Error("ERR Invalid metadata value given: " + string(word))
		case named:
			return "", 0, engine.Error("ERR Invalid metadata value, name argument was given multiple times")
		default:
			name, named = string(value), true
		}
	}
	switch language := words[0][len(shebang):]; {
	case !named:
		return "", 0, engine.Error("ERR Library name was not given")
	case !isName(name):
		return "", 0, errBadName
	case !engine.Is(language, "lua"):
		return "", 0, engine.Error("ERR Engine '" + string(language) + "' not found")
	}
	return name, start, nil
}

// isName reports whether a library or a function may be so called.
func isName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
}

// appendLower folds ASCII letters only.
func appendLower[Text string | []byte](dst []byte, text Text) []byte {
	for i := range len(text) {
		c := text[i]
		if c-'A' < 26 {
			c += 'a' - 'A'
		}
		dst = append(dst, c)
	}
	return dst
}

func lower(text string) string { return string(appendLower(nil, text)) }
