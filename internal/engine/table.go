package engine

import (
	"encoding/binary"
	"slices"
	"strings"
)

const (
	tableBits  = 10
	tableSlots = 1 << tableBits
)

type tableSlot struct {
	command     *Command
	name        *string // by which clients call it
	folded      foldedName
	plainLength int // of a name that folded covers whole, or 0
}

// A Table finds commands by name, in any letter case. It does not change once
// the server runs, so it needs no lock.
type Table struct {
	all   []*Command
	count int
	slots [tableSlots]tableSlot
	// renamed holds the commands that clients know by another name or by none, under their own names.
	renamed map[string]renaming
}

// All returns the commands that clients can call, in the order of registration.
func (t *Table) All() []*Command {
	return slices.DeleteFunc(slices.Clone(t.all), func(c *Command) bool { return t.nameOf(c) == "" })
}

// Count returns the number of commands and subcommands.
func (t *Table) Count() int { return t.count }

// Each yields every command, even one that was taken from clients, and after each its subcommands.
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
		c.ID = t.count
		for i := range c.Subcommands {
			c.Subcommands[i].ID = c.ID + 1 + i
		}
		t.count += 1 + len(c.Subcommands)
		t.all = append(t.all, &c)
		t.insert(c.Name, &c)
	}
}

func (t *Table) insert(name string, c *Command) {
	s := tableSlot{command: c, name: &name, folded: fold([]byte(name))}
	if len(name) <= maxFoldedBytes && !strings.ContainsFunc(name, func(r rune) bool { return r < 'a' || r > 'z' }) {
		s.plainLength = len(name)
	}
	i := homeOf(s.folded)
	for t.slots[i].command != nil {
		i = (i + 1) % tableSlots
	}
	t.slots[i] = s
}

func (c *Command) prepare(group Group) {
	c.Group = group
	for _, spec := range c.Keys {
		if spec.Counted || spec.Index == 0 {
			c.Flags |= MovableKeys
		}
	}
	if len(c.Keys) == 1 && c.Keys[0].Last == 0 && !c.Keys[0].Counted {
		c.onlyKey = c.Keys[0].Index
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

// A foldedName is the start and the end of a name, as lower case if they are letters.
// Names of up to maxFoldedBytes letters are equal if their lengths and folds are.
type foldedName struct{ start, end uint64 }

const maxFoldedBytes = 16

func fold(name []byte) foldedName {
	const lowerCase = 0x2020202020202020
	switch size := len(name); {
	case size >= 8:
		return foldedName{binary.LittleEndian.Uint64(name) | lowerCase, binary.LittleEndian.Uint64(name[size-8:]) | lowerCase}
	case size >= 4:
		return foldedName{uint64(binary.LittleEndian.Uint32(name)) | lowerCase, uint64(binary.LittleEndian.Uint32(name[size-4:])) | lowerCase}
	default:
		return foldedName{uint64(name[0]) | uint64(name[size/2])<<8 | lowerCase, uint64(name[size-1]) | lowerCase}
	}
}

func homeOf(name foldedName) uint64 {
	return (name.start + 31*name.end) * 0x9E3779B97F4A7C15 >> (64 - tableBits)
}

// Find returns a top-level command, or nil.
func (t *Table) Find(name []byte) *Command {
	if len(name) == 0 {
		return nil
	}
	folded := fold(name)
	for i := homeOf(folded); ; i++ {
		s := &t.slots[i%tableSlots]
		if s.folded == folded && (s.plainLength == len(name) || Is(name, *s.name)) || s.command == nil {
			return s.command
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
func (t *Table) Resolve(args [][]byte) *Command { return t.Find(args[0]).narrow(args) }

// narrow returns the subcommand that a request names, if c, which may be nil, has any.
func (c *Command) narrow(args [][]byte) *Command {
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
