package commands

import (
	"slices"
	"strings"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/glob"
)

var introspectionCommands = []command{
	{Name: "command", Arity: -1, Flags: anytime, Run: commandInfo, Categories: engine.CatConnection, Tips: engine.TipUnordered,
		Since: "2.8.13", Summary: "Describes every command.", Subcommands: []command{
			{Name: "count", Arity: 2, Flags: anytime, Run: commandCount,
				Since: "2.8.13", Summary: "Counts the commands."},
			{Name: "list", Arity: -2, Flags: anytime, Run: commandList, Tips: engine.TipUnordered,
				Since: "7.0.0", Syntax: "[FILTERBY <MODULE module-name | ACLCAT category | PATTERN pattern:pattern>]", Summary: "Lists the names of commands."},
			{Name: "info", Arity: -2, Flags: anytime, Run: commandInfo, Tips: engine.TipUnordered,
				Since: "2.8.13", Syntax: "[command-name ...]", Summary: "Gives the arity, flags and key positions of commands."},
			{Name: "docs", Arity: -2, Flags: anytime, Run: commandDocs, Tips: engine.TipUnordered,
				Since: "7.0.0", Syntax: "[command-name ...]", Summary: "Gives the summaries and arguments of commands."},
			{Name: "getkeys", Arity: -3, Flags: anytime, Run: commandGetKeys(false), Secrets: quotedSecrets,
				Since: "2.8.13", Syntax: "command [arg ...]", Summary: "Picks out the keys of a request."},
			{Name: "getkeysandflags", Arity: -3, Flags: anytime, Run: commandGetKeys(true), Secrets: quotedSecrets,
				Since: "7.0.0", Syntax: "command [arg ...]", Summary: "Picks out the keys of a request, and says what it does with each."},
		}},
}

// namedCommands returns the commands that the arguments name, with nil for an
// unknown one, or all if they name none.
func namedCommands(c *call) (commands []*command) {
	if len(c.Args) <= 2 {
		return slices.Clone(c.Engine.Commands.All())
	}
	for _, arg := range c.Args[2:] {
		name, subName, nested := strings.Cut(string(arg), "|")
		found := c.Engine.Commands.Find([]byte(name))
		if found != nil && nested {
			found = found.Subcommand([]byte(subName))
		}
		commands = append(commands, found)
	}
	return commands
}

func commandCount(c *call) error { return replyCount(c, len(c.Engine.Commands.All()), nil) }

func commandList(c *call) error {
	matches := func(*command) bool { return true }
	if len(c.Args) > 2 {
		if len(c.Args) != 5 || !c.Is(2, "filterby") {
			return errSyntax
		}
		filter, err := choice(c, 3, "pattern", "aclcat", "module")
		if err != nil {
			return err
		}
		matches = func(cmd *command) bool {
			return filter == 0 && glob.MatchFold(c.Args[4], []byte(cmd.Name)) ||
				filter == 1 && slices.Contains(cmd.Categories.Names(), strings.ToLower(string(c.Args[4])))
		}
	}
	var names []string
	for cmd := range c.Engine.Commands.Each {
		if matches(cmd) {
			names = append(names, cmd.Name)
		}
	}
	c.Reply.Array(len(names))
	c.Reply.Strings(names...)
	return nil
}

func commandInfo(c *call) error {
	commands := namedCommands(c)
	c.Reply.Array(len(commands))
	for _, cmd := range commands {
		if cmd == nil {
			c.Reply.Null()
		} else {
			describeCommand(c, cmd)
		}
	}
	return nil
}

func describeCommand(c *call, cmd *command) {
	c.Reply.Array(10)
	c.Reply.String(cmd.Name)
	c.Reply.Count(cmd.Arity)
	flags := cmd.Flags.Names()
	if strings.HasSuffix(cmd.Name, "-asking") {
		flags = append(flags, "asking") // which means nothing to dispatch outside a cluster
	}
	replyFlags(c, "", flags)
	first, last, step := fixedKeyRange(cmd.Keys)
	c.Reply.Count(first)
	c.Reply.Count(last)
	c.Reply.Count(step)
	replyFlags(c, "@", cmd.Categories.Names())
	tips := strings.Fields(cmd.Tips)
	c.Reply.Set(len(tips))
	c.Reply.Strings(tips...)
	c.Reply.Set(len(cmd.Keys))
	for _, spec := range cmd.Keys {
		describeKeySpec(c, spec)
	}
	if len(cmd.Subcommands) == 0 {
		c.Reply.Set(0)
		return
	}
	c.Reply.Array(len(cmd.Subcommands))
	for i := range cmd.Subcommands {
		describeCommand(c, &cmd.Subcommands[i])
	}
}

// fixedKeyRange joins the specs whose positions are fixed, for older clients.
func fixedKeyRange(specs []engine.KeySpec) (first, last, step int) {
	for _, spec := range specs {
		if spec.Counted || spec.Index == 0 {
			break
		}
		if first == 0 {
			first, step = spec.Index, spec.Step
		}
		if last = spec.Last; last >= 0 {
			last += spec.Index
		}
	}
	return first, last, step
}

func describeKeySpec(c *call, spec engine.KeySpec) {
	type setting struct {
		name  string
		value int
	}
	search := func(name, kind string, settings ...setting) {
		if spec.Index == 0 && spec.Keyword == "" {
			kind, settings = "unknown", nil
		}
		c.Reply.String(name)
		c.Reply.Map(2)
		c.Reply.Strings("type", kind, "spec")
		c.Reply.Map(len(settings))
		for _, s := range settings {
			c.Reply.String(s.name)
			c.Reply.Count(s.value)
		}
	}
	c.Reply.Map(3)
	c.Reply.String("flags")
	replyFlags(c, "", spec.Flags.Names())
	if spec.Keyword == "" {
		search("begin_search", "index", setting{"index", spec.Index})
	} else {
		c.Reply.String("begin_search")
		c.Reply.Map(2)
		c.Reply.Strings("type", "keyword", "spec")
		c.Reply.Map(2)
		c.Reply.Strings("keyword", spec.Keyword, "startfrom")
		c.Reply.Count(spec.SearchFrom)
	}
	if spec.Counted {
		search("find_keys", "keynum", setting{"keynumidx", 0}, setting{"firstkey", 1}, setting{"keystep", spec.Step})
	} else {
		search("find_keys", "range", setting{"lastkey", spec.Last}, setting{"keystep", spec.Step}, setting{"limit", spec.Limit})
	}
}

func commandGetKeys(withFlags bool) handler {
	return func(c *call) error {
		args := c.Args[2:]
		cmd := c.Engine.Commands.Resolve(args)
		switch {
		case cmd == nil:
			return engine.Error("ERR Invalid command specified")
		case len(cmd.Keys) == 0 || cmd.Keys[0].Flags&engine.NotKey != 0:
			return engine.Error("ERR The command has no key arguments")
		case !cmd.Accepts(len(args)):
			return engine.Error("ERR Invalid number of arguments specified for command")
		}
		keys, ok := cmd.KeysOf(nil, args)
		if !ok || len(keys) == 0 && cmd.Flags&engine.NoMandatoryKeys == 0 {
			return engine.Error("ERR Invalid arguments specified for command")
		}
		c.Reply.Array(len(keys))
		for _, use := range keys {
			if withFlags {
				c.Reply.Array(2)
			}
			if c.Reply.Bulk(args[use.Index]); withFlags {
				replyFlags(c, "", use.Flags.Names())
			}
		}
		return nil
	}
}

// quotedSecrets hides the request that COMMAND GETKEYS is asked about, if it is of a kind that can hold a password.
func quotedSecrets(args [][]byte) []int {
	for _, name := range []string{"migrate", "auth", "hello", "config", "acl"} {
		if engine.Is(args[2], name) {
			return engine.SecretsFrom(3)(args)
		}
	}
	return nil
}
