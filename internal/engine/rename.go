package engine

import (
	"errors"
	"fmt"
	"strings"
)

// Only clients and their scripts see a new name. The log and the replicas get the
// command's own, so that they do not depend on how any one server is set up.

type renaming struct {
	command *Command
	name    string // empty if clients cannot call it
}

// Rename gives the command that clients call from a new name in lower case, or none.
// It must come before the server runs. Its errors leave the new name out, as that may be a secret.
func (t *Table) Rename(from, to string) error {
	c := t.Find([]byte(from))
	if c == nil {
		return fmt.Errorf("there is no command %.64q", from)
	}
	if taken := t.Find([]byte(to)); taken != nil && taken != c {
		return errors.New("another command has the new name")
	}
	// Redis logs the new name, and a replay could not tell which of the two was meant.
	if owner := t.Original([]byte(to)); owner != nil && owner != c && c.Flags&Write != 0 {
		return fmt.Errorf("%s writes, so it cannot take a name that was another command's", c.Name)
	}
	if t.renamed == nil {
		t.renamed = map[string]renaming{}
	}
	if _, again := t.renamed[c.Name]; !again {
		c.logUnderOwnName(strings.ToUpper(c.Name))
	}
	t.renamed[c.Name] = renaming{c, to}
	clear(t.slots[:])
	for _, c := range t.All() {
		t.insert(t.nameOf(c), c)
	}
	return nil
}

func (t *Table) nameOf(c *Command) string {
	if r, ok := t.renamed[c.Name]; ok {
		return r.name
	}
	return c.Name
}

// logUnderOwnName wraps the handler, so that commands that keep their names pay nothing.
func (c *Command) logUnderOwnName(name string) {
	for i := range c.Subcommands {
		c.Subcommands[i].logUnderOwnName(name)
	}
	run, own := c.Run, []byte(name)
	if run == nil {
		return
	}
	c.Run = func(call *Call) error {
		args, given, changes := call.Args, call.Args[0], call.Engine.Keyspace.Changes
		args[0] = own
		err := run(call)
		if args[0] = given; call.Engine.Keyspace.Changes != changes && !call.logged {
			call.LogAs(name, args[1:]...)
		}
		return err
	}
}

// Original returns a top-level command by its own name, whatever clients call it, or nil.
func (t *Table) Original(name []byte) *Command {
	if t.renamed == nil {
		return t.Find(name)
	}
	if r, ok := t.renamed[strings.ToLower(string(name))]; ok {
		return r.command
	}
	if c := t.Find(name); c != nil && Is(name, c.Name) {
		return c
	}
	return nil
}

// ResolveLogged is Resolve for a request from the log or from a master. Redis
// puts both names there: the new in what a client sent, and the old in the rest.
func (t *Table) ResolveLogged(args [][]byte) *Command {
	if c := t.Original(args[0]); c != nil {
		return c.narrow(args)
	}
	return t.Resolve(args)
}
