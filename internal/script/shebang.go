package script

import (
	"bytes"
	"strings"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/resp"
)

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
