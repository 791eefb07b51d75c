package commands

import "slices"

func commandDocs(c *call) error {
	commands := slices.DeleteFunc(namedCommands(c), func(cmd *command) bool { return cmd == nil })
	c.Reply.Map(len(commands))
	for _, cmd := range commands {
		documentCommand(c, cmd)
	}
	return nil
}

// A docField is a key of a map and the function that writes its value.
type docField struct {
	name    string
	present bool
	write   func()
}

func replyFields(c *call, fields ...docField) {
	fields = slices.DeleteFunc(fields, func(f docField) bool { return !f.present })
	c.Reply.Map(len(fields))
	for _, f := range fields {
		c.Reply.String(f.name)
		f.write()
	}
}

func textField(c *call, name, text string) docField {
	return docField{name, text != "", func() { c.Reply.String(text) }}
}

func documentCommand(c *call, cmd *command) {
	args, keysSeen := parseSyntax(cmd.Syntax), 0
	nextKeySpec := func() int {
		// No syntax shows more than two runs of keys: the first spec's and the last's.
		keysSeen++
		return min(keysSeen-1, 1) * (len(cmd.Keys) - 1)
	}
	c.Reply.String(cmd.Name)
	replyFields(c,
		textField(c, "summary", cmd.Summary),
		textField(c, "since", cmd.Since),
		textField(c, "group", cmd.Group.Name),
		docField{"doc_flags", cmd.ReplacedBy != "", func() { replyFlags(c, "", []string{"deprecated"}) }},
		textField(c, "replaced_by", cmd.ReplacedBy),
		docField{"arguments", len(args) > 0, func() { documentArguments(c, args, nextKeySpec) }},
		docField{"subcommands", len(cmd.Subcommands) > 0, func() {
			c.Reply.Map(len(cmd.Subcommands))
			for i := range cmd.Subcommands {
				documentCommand(c, &cmd.Subcommands[i])
			}
		}})
}

func documentArguments(c *call, args []argument, nextKeySpec func() int) {
	c.Reply.Array(len(args))
	for _, arg := range args {
		flags := raisedFlags([]namedFlag{{"optional", arg.optional}, {"multiple", arg.multiple}, {"multiple_token", arg.multipleToken}})
		replyFields(c,
			textField(c, "name", arg.name),
			textField(c, "type", arg.kind),
			docField{"display_text", arg.children == nil, func() { c.Reply.String(arg.name) }},
			docField{"key_spec_index", arg.kind == "key", func() { c.Reply.Count(nextKeySpec()) }},
			textField(c, "token", arg.token),
			docField{"flags", flags != nil, func() { replyFlags(c, "", flags) }},
			docField{"arguments", arg.children != nil, func() { documentArguments(c, arg.children, nextKeySpec) }})
	}
}
