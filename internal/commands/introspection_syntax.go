package commands

import (
	"cmp"
	"strings"
)

// An argument is a node of a command's syntax, as COMMAND DOCS gives it.
type argument struct {
	name, kind, token  string
	optional, multiple bool
	multipleToken      bool // the token repeats with the value
	children           []argument
}

// syntaxReader parses engine.Command.Syntax.
type syntaxReader struct{ words []string }

func parseSyntax(syntax string) []argument {
	spaced := strings.NewReplacer("[", " [ ", "]", " ] ", "<", " < ", ">", " > ").Replace(syntax)
	return (&syntaxReader{strings.Fields(spaced)}).sequence()
}

// skip reads a word if it is next.
func (r *syntaxReader) skip(word string) bool {
	found := len(r.words) > 0 && r.words[0] == word
	if found {
		r.words = r.words[1:]
	}
	return found
}

func (r *syntaxReader) sequence() (args []argument) {
	for len(r.words) > 0 && !strings.Contains("]>|", r.words[0]) {
		arg := r.item()
		if last := len(r.words) > 1 && r.words[1] == "]"; !last || len(args) == 0 {
			arg.multiple = r.skip("...") || arg.multiple
		}
		if args = append(args, arg); len(r.words) > 0 && r.words[0] == "..." {
			break
		}
	}
	return args
}

func (r *syntaxReader) item() argument {
	word := r.words[0]
	r.words = r.words[1:]
	switch name, kind, _ := strings.Cut(word, ":"); {
	case word == "[" || word == "<":
		arg := r.group()
		arg.optional = word == "["
		return arg
	case word == strings.ToUpper(word):
		signs := map[string]string{"=": "equal", "~": "approximately", "*": "auto-id", "$": "new-id"}
		return argument{name: cmp.Or(signs[word], strings.ToLower(word)), kind: "pure-token", token: word}
	default:
		kinds := map[string]string{"": "string", "int": "integer", "time": "unix-time", "key": "key", "double": "double", "pattern": "pattern"}
		return argument{name: name, kind: kinds[kind]}
	}
}

// group reads alternatives up to a closing bracket. In square brackets, a final
// "..." repeats all of the group.
func (r *syntaxReader) group() argument {
	choices := []argument{join(r.sequence())}
	for r.skip("|") {
		choices = append(choices, join(r.sequence()))
	}
	arg := choices[0]
	if len(choices) > 1 {
		arg = argument{name: arg.name + "-or-other", kind: "oneof", children: choices}
	}
	if r.skip("...") {
		arg.multiple, arg.multipleToken = true, arg.token != ""
	}
	r.words = r.words[1:]
	return arg
}

// join makes one argument of a sequence. A leading word becomes its token.
func join(args []argument) argument {
	switch first := args[0]; {
	case len(args) == 1:
		return first
	case first.kind == "pure-token" && !first.optional && (len(args) > 2 || args[1].token == ""):
		arg := join(args[1:])
		arg.token = first.token
		return arg
	default:
		return argument{name: first.name + "-block", kind: "block", children: args}
	}
}
