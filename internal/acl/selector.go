package acl

import (
	"maps"
	"slices"
	"strings"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/resp"
)

// A selector is a set of commands, and the keys and channels that they may be used on.
type selector struct {
	catalogue *catalogue

	allowed []bool // by Command.ID
	// firstArguments, in lower case, let through a command that is otherwise not allowed.
	firstArguments map[int][]string
	// commandRules led to those two. The first is "+@all" or "-@all".
	commandRules []string

	allKeys, allChannels bool
	keys, channels       patterns
	// databases are Valkey's rules that limit it to some. While it has any, it allows nothing.
	databases []string
}

func newSelector(c *catalogue, allChannels bool) *selector {
	s := &selector{catalogue: c, allowed: make([]bool, len(c.shapes)), allChannels: allChannels}
	s.resetCommands(false)
	return s
}

func (s *selector) clone() *selector {
	c := *s
	c.allowed, c.commandRules, c.firstArguments = slices.Clone(s.allowed), slices.Clone(s.commandRules), maps.Clone(s.firstArguments)
	for id, arguments := range c.firstArguments {
		c.firstArguments[id] = slices.Clone(arguments)
	}
	c.keys, c.channels = s.keys.clone(), s.channels.clone()
	return &c
}

const spaces = " \t\n\v\f\r"

func hasSpace(text string) bool { return strings.ContainsAny(text, spaces+"\x00") }

// apply follows one rule. Those about databases are taken only from a file.
func (s *selector) apply(rule string, stored bool) error {
	switch word := resp.Lower(rule); {
	case word == "allkeys", word == "~*", word == "resetkeys":
		s.allKeys, s.keys = word != "resetkeys", patterns{}
	case word == "allchannels", word == "&*", word == "resetchannels":
		s.allChannels, s.channels = word != "resetchannels", patterns{}
	case word == "allcommands", word == "+@all":
		s.resetCommands(true)
	case word == "nocommands", word == "-@all":
		s.resetCommands(false)
	case stored && word == "alldbs":
		s.databases = nil
	case stored && (word == "resetdbs" || strings.HasPrefix(word, "db=") && strings.Trim(word[len("db="):], "0123456789,") == ""):
		s.databases = append(slices.Clip(s.databases), word)
	case rule == "":
		return errSyntax
	case rule[0] == '~', rule[0] == '%':
		return s.addKeys(rule)
	case rule[0] == '&':
		return s.addChannels(rule[1:])
	case rule[0] == '+', rule[0] == '-':
		return s.changeCommands(rule)
	default:
		return errSyntax
	}
	return nil
}

func (s *selector) addKeys(rule string) error {
	if s.allKeys {
		return errAfterAllKeys
	}
	letters, text, _ := strings.Cut(rule, "~")
	grants := read | write
	if letters != "" {
		grants = 0
		for _, letter := range resp.Lower(letters[1:]) {
			switch letter {
			case 'r':
				grants |= read
			case 'w':
				grants |= write
			default:
				return errSyntax
			}
		}
	}
	if grants == 0 || hasSpace(text) {
		return errSyntax
	}
	s.keys.add(text, grants)
	return nil
}

func (s *selector) addChannels(text string) error {
	switch {
	case s.allChannels:
		return errAfterAllChannels
	case hasSpace(text):
		return errSyntax
	}
	s.channels.add(text, 0)
	return nil
}

func (s *selector) resetCommands(allow bool) {
	for id := range s.allowed {
		s.allowed[id] = allow
	}
	s.firstArguments, s.commandRules = map[int][]string{}, []string{"-@all"}
	if allow {
		s.commandRules[0] = "+@all"
	}
}

func (s *selector) changeCommands(rule string) error {
	name, allow := resp.Lower(rule[1:]), rule[0] == '+'
	command, bar := s.catalogue.byName[name], strings.LastIndexByte(name, '|')
	known := true
	switch {
	case strings.HasPrefix(name, "@"):
		known = s.setCategory(name[1:], allow)
	case command != nil:
		s.set(command, allow)
	case s.catalogue.isForeign(name):
	case allow && bar >= 0:
		var err error
		if known, err = s.allowFirstArgument(name[:bar], name[bar+1:]); err != nil {
			return err
		}
	default:
		known = false
	}
	if !known {
		return unknownName(rule)
	}
	// The rule overrides all that was said of the same name, or of its subcommands.
	family := name + "|"
	s.commandRules = slices.DeleteFunc(s.commandRules, func(old string) bool { return old[1:] == name || strings.HasPrefix(old[1:], family) })
	s.commandRules = append(s.commandRules, rule[:1]+name)
	return nil
}

func (s *selector) set(command *engine.Command, allow bool) {
	s.allowed[command.ID] = allow
	delete(s.firstArguments, command.ID)
	for i := range command.Subcommands {
		s.allowed[command.Subcommands[i].ID] = allow
	}
}

func (s *selector) setCategory(name string, allow bool) (known bool) {
	category := findCategory(name)
	for _, command := range s.catalogue.byName {
		if command.Categories&category != 0 {
			s.set(command, allow)
		}
	}
	return category != 0 || isListed(foreignCategories, name)
}

func (s *selector) allowFirstArgument(name, argument string) (known bool, err error) {
	command := s.catalogue.byName[name]
	switch {
	case command == nil && !s.catalogue.isForeign(name):
		return false, nil
	case strings.Contains(name, "|"):
		return true, errNestedArgument
	case argument == "":
		return true, errSyntax
	case hasForeignSubcommands(name), command != nil && command.Subcommands != nil:
		return false, nil
	case hasSpace(argument):
		return true, errSyntax // It could not be written to a file.
	case command != nil && !slices.Contains(s.firstArguments[command.ID], argument):
		s.firstArguments[command.ID] = append(s.firstArguments[command.ID], argument)
	}
	return true, nil
}
