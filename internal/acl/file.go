package acl

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/resp"
	"github.com/redpoll/redpoll/internal/wholefile"
)

const (
	errNoFile engine.Error = "ERR This Redis instance is not configured to use an ACL file. You may want to specify users via the " +
		"ACL SETUSER command and then issue a CONFIG REWRITE (assuming you have a Redis configuration file set) in order to " +
		"store users in the Redis configuration."

	errNoName       ruleError = "a user needs a name"
	errNameSpaces   ruleError = "Spaces not allowed in ACL usernames"
	errDuplicate    ruleError = "Duplicate user found. A user can only be defined once in config files"
	errLateComment  ruleError = "a comment needs a line of its own"
	errUnchanged    ruleError = "WARNING: ACL errors detected, no change to the previously active ACL rules was performed"
	maxFaultsListed           = 20
)

func (r *Registry) filePath() string { return r.engine.Config().Path(r.engine.Config().ACLFile) }

func (r *Registry) load(c *engine.Call) error {
	if c.Engine.Config().ACLFile == "" {
		return errNoFile
	}
	if err := r.loadFile(); err != nil {
		return engine.Error("ERR " + err.Error())
	}
	r.dropClients(c.Client, func(*engine.User) bool { return true })
	c.Reply.OK()
	return nil
}

func (r *Registry) save(c *engine.Call) error {
	if c.Engine.Config().ACLFile == "" {
		return errNoFile
	}
	if err := wholefile.Replace(r.filePath(), []byte(r.fileText())); err != nil {
		c.Engine.Logger.Warn("cannot save the ACL file", "error", err)
		return engine.Error("ERR There was an error trying to save the ACLs. Please check the server logs for more information")
	}
	c.Reply.OK()
	return nil
}

func (r *Registry) fileText() string { return strings.Join(r.lines(toStore), "\n") + "\n" }

func (r *Registry) loadFile() error {
	name := r.engine.Config().ACLFile
	text, err := os.ReadFile(r.filePath())
	if cause := errors.Unwrap(err); cause != nil {
		reason := cause.Error()
		return ruleError("Error loading ACLs, opening file " + quote(name) + ": " + strings.ToUpper(reason[:1]) + reason[1:])
	} else if err != nil {
		return err
	}
	profiles, err := r.parseFile(name, string(text))
	if err == nil {
		r.replaceAll(profiles)
	}
	return err
}

// parseFile reports the faults of several lines at once. As in Redis, a quotation
// mark outside a selector is a character like any other.
func (r *Registry) parseFile(name, text string) (map[string]*profile, error) {
	if strings.Contains(text, "\x00") {
		line := 1 + strings.Count(text[:strings.IndexByte(text, 0)], "\n")
		return nil, fmt.Errorf("%s:%d: the file has zero bytes in it, as UTF-16 does: save it as UTF-8. %w", name, line, errUnchanged)
	}
	profiles, number := map[string]*profile{}, 0
	var faults []string
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
		number++
		words := splitLine(line)
		if len(words) == 0 || strings.HasPrefix(words[0], "#") {
			continue
		}
		before := len(faults)
		if len(words) < 2 || resp.Lower(words[0]) != "user" {
			faults = append(faults, fmt.Sprintf("%s:%d should start with user keyword followed by the username. ", name, number))
		} else if err := r.declare(profiles, words[1:]); errors.Is(err, errDuplicate) {
			faults = append(faults, fmt.Sprintf("WARNING: Duplicate user %s found on line %d. ", quote(words[1]), number))
		} else if err != nil {
			faults = append(faults, fmt.Sprintf("%s:%d: %s. ", name, number, err))
		}
		if len(faults) > before && strings.ContainsFunc(strings.Join(words, ""), func(c rune) bool { return !unicode.IsPrint(c) }) {
			faults[before] += "That line has a character that does not show, such as a no-break space. "
		}
		if len(faults) == maxFaultsListed {
			break
		}
	}
	if faults != nil {
		return nil, fmt.Errorf("%s%w", strings.Join(faults, ""), errUnchanged)
	}
	return profiles, nil
}

func splitLine(line string) []string {
	const byteOrderMark = "\uFEFF"
	line = strings.TrimPrefix(line, byteOrderMark)
	words := strings.FieldsFunc(line, func(c rune) bool { return strings.ContainsRune(spaces, c) })
	// This is how the user whose name is empty is saved.
	if strings.HasPrefix(line, "user  on ") || strings.HasPrefix(line, "user  off ") {
		return slices.Insert(words, 1, "")
	}
	return words
}

// declare adds a user, given as a name and rules. Its errors quote no rule but one that
// names a command, since they are logged, and a mistyped line may hold a password anywhere.
func (r *Registry) declare(profiles map[string]*profile, words []string) error {
	switch {
	case len(words) == 0:
		return errNoName
	case hasSpace(words[0]):
		return errNameSpaces
	case profiles[words[0]] != nil:
		return errDuplicate
	}
	draft := r.edit(nil, true)
	profiles[words[0]] = draft.profile
	culprit, err := draft.applyAll(words[1:])
	if rule, ok := errors.AsType[unknownName](err); ok {
		return ruleError("Error in applying operation " + quote(string(rule)) + ": " + err.Error())
	} else if culprit == "#" {
		return errLateComment
	} else if errors.Is(err, errSyntax) {
		first, _, _ := strings.Cut(culprit, " ")
		at := slices.IndexFunc(words[1:], func(word string) bool { return word == culprit || word == first })
		return fmt.Errorf("%w in word %d after the user's name", err, at+1)
	}
	return err
}
