package engine

import (
	"slices"
	"strings"
)

const tableSlots = 2048

// A Table finds commands by name, in any letter case. It does not change once
// the server runs, so it needs no lock.
type Table struct {
	all   []*Command
	slots [tableSlots]*Command
}

// All returns the commands in the order of registration.
func (t *Table) All() []*Command { return t.all }

// Each yields every command, and after each its subcommands.
func (t *Table) Each(yield func(*Command) bool) {
	for _, c := range t.all {
		if !yield(c) {
			return
		}
		for i := range c.Subcommands {
			if !yield(&c.Subcommands[i]) {
				return
			}
		}
	}
}

// Register adds copies of commands. One that has subcommands is given HELP too.
func (t *Table) Register(group Group, commands []Command) {
	for _, c := range commands {
		c.prepare(group)
		t.all = append(t.all, &c)
		slot := slotOf([]byte(c.Name))
		for t.slots[slot] != nil {
			slot = (slot + 1) % tableSlots
		}
		t.slots[slot] = &c
	}
}

func (c *Command) prepare(group Group) {
	c.Group = group
	for _, spec := range c.Keys {
		if spec.Counted || spec.Index == 0 {
			c.Flags |= MovableKeys
		}
	}
	shared := c.Categories
	if c.Run == nil {
		c.Categories = 0 // they are its subcommands'
	} else {
		c.Categories |= group.category
	}
	c.Categories |= c.Flags.categories()
	if c.Subcommands == nil {
		return
	}
	c.Subcommands = slices.Clone(c.Subcommands)
	if c.Subcommand([]byte("help")) == nil {
		c.Subcommands = append(c.Subcommands, Command{
			Name: "help", Arity: 2, Flags: Loading | Stale, Run: c.help, Since: c.Since, Summary: "Lists the subcommands.",
		})
	}
	for i := range c.Subcommands {
		sub := &c.Subcommands[i]
		sub.Name = c.Name + "|" + sub.Name
		sub.Categories |= shared
		sub.prepare(group)
	}
}

func (c *Command) help(call *Call) error {
	call.Reply.Array(1 + 2*len(c.Subcommands))
	call.Reply.Status(strings.ToUpper(c.Name) + " <subcommand> [<arg> [value] [opt] ...]. Subcommands are:")
	for _, sub := range c.Subcommands {
		call.Reply.Status(strings.TrimSpace(strings.ToUpper(sub.shortName()) + " " + sub.Usage()))
		call.Reply.Status("    " + sub.Summary)
	}
	return nil
}

// Usage returns the syntax for people to read, without the types.
func (c *Command) Usage() string {
	return strings.NewReplacer(":int", "", ":double", "", ":key", "", ":pattern", "", ":time", "").Replace(c.Syntax)
}

func (c *Command) shortName() string { return c.Name[strings.IndexByte(c.Name, '|')+1:] }

func slotOf(name []byte) uint {
	last := len(name) - 1
	sum := uint32(name[0]|0x20) | uint32(name[last/2]|0x20)<<8 | uint32(name[last]|0x20)<<16 | uint32(last)<<24
	return uint(sum * 0x9E3779B1 >> 21)
}

// Find returns a top-level command, or nil.
func (t *Table) Find(name []byte) *Command {
	if len(name) == 0 {
		return nil
	}
	for slot := slotOf(name); ; slot++ {
		if c := t.slots[slot%tableSlots]; c == nil || Is(name, c.Name) {
			return c
		}
	}
}

// Subcommand returns a subcommand, or nil.
func (c *Command) Subcommand(name []byte) *Command {
	for i := range c.Subcommands {
		if sub := &c.Subcommands[i]; Is(name, sub.shortName()) {
			return sub
		}
	}
	return nil
}

// Resolve returns the command or subcommand that a request names, or nil.
func (t *Table) Resolve(args [][]byte) *Command {
	c := t.Find(args[0])
	if c != nil && c.Subcommands != nil && len(args) > 1 {
		return c.Subcommand(args[1])
	}
	return c
}

// Is reports whether an argument is a word, given in lower case, in any case.
func Is(arg []byte, word string) bool {
	if len(arg) != len(word) {
		return false
	}
	for i, c := range arg {
		if c-'A' < 26 {
			c += 'a' - 'A'
		}
		if c != word[i] {
			return false
		}
	}
	return true
}
