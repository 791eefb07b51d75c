package acl

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"strings"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/resp"
)

func (r *Registry) commands() []engine.Command {
	const (
		open  = engine.NoScript | engine.Loading | engine.Stale
		admin = open | engine.Admin
	)
	secret := engine.SecretsFrom(2)
	return []engine.Command{{Name: "acl", Arity: -2, Since: "6.0.0", Summary: "Shows and changes users and their rules.", Subcommands: []engine.Command{
		{Name: "cat", Arity: -2, Flags: open, Run: listCategory,
			Since: "6.0.0", Syntax: "[category]", Summary: "Lists the categories, or the commands in one."},
		{Name: "deluser", Arity: -3, Flags: admin, Run: r.deleteUsers, Secrets: secret, Tips: engine.TipAllNodes,
			Since: "6.0.0", Syntax: "username ...", Summary: "Removes users and closes their connections."},
		{Name: "dryrun", Arity: -4, Flags: admin, Run: r.dryRun, Secrets: r.dryRunSecrets,
			Since: "7.0.0", Syntax: "username command [arg ...]", Summary: "Says whether a user may make a request."},
		{Name: "genpass", Arity: -2, Flags: open, Run: generatePassword,
			Since: "6.0.0", Syntax: "[bits:int]", Summary: "Makes up a random password."},
		{Name: "getuser", Arity: 3, Flags: admin, Run: r.getUser, Secrets: secret,
			Since: "6.0.0", Syntax: "username", Summary: "Describes a user."},
		{Name: "list", Arity: 2, Flags: admin, Run: r.listRules,
			Since: "6.0.0", Summary: "Gives every user's rules, a line to each."},
		{Name: "load", Arity: 2, Flags: admin, Run: r.load,
			Since: "6.0.0", Summary: "Replaces the users with those in the ACL file."},
		{Name: "log", Arity: -2, Flags: admin, Run: r.showLog,
			Since: "6.0.0", Syntax: "[count:int | RESET]", Summary: "Lists the latest refusals, or forgets them."},
		{Name: "save", Arity: 2, Flags: admin, Run: r.save, Tips: engine.TipAllNodes,
			Since: "6.0.0", Summary: "Writes the users to the ACL file."},
		{Name: "setuser", Arity: -3, Flags: admin, Run: r.setUser, Secrets: secret, Tips: engine.TipAllNodes,
			Since: "6.0.0", Syntax: "username [rule ...]", Summary: "Applies rules to a user, who may be new."},
		{Name: "users", Arity: 2, Flags: admin, Run: r.listNames,
			Since: "6.0.0", Summary: "Lists the names of the users."},
		{Name: "whoami", Arity: 2, Flags: open, Run: whoAmI,
			Since: "6.0.0", Summary: "Names the connection's user."},
	}}}
}

func replyList(c *engine.Call, texts []string) error {
	c.Reply.Array(len(texts))
	c.Reply.Strings(texts...)
	return nil
}

// quote returns a text as errors show it.
func quote[T string | []byte](text T) string {
	return "'" + engine.Quote([]byte(text), len(text)) + "'"
}

func whoAmI(c *engine.Call) error {
	c.Reply.String(c.Client.User.Name)
	return nil
}

func (r *Registry) listNames(c *engine.Call) error { return replyList(c, r.names()) }

func (r *Registry) listRules(c *engine.Call) error { return replyList(c, r.lines(toShow)) }

func (r *Registry) lines(why purpose) (lines []string) {
	for _, name := range r.names() {
		lines = append(lines, r.users[name].line(why))
	}
	return lines
}

func (r *Registry) setUser(c *engine.Call) error {
	name := string(c.Args[2])
	if hasSpace(name) {
		return engine.Error("ERR Usernames can't contain spaces or null characters")
	}
	var current *profile
	if u := r.users[name]; u != nil {
		current = u.profile
	}
	var rules []string
	for _, arg := range c.Args[3:] {
		rules = append(rules, string(arg))
	}
	draft := r.edit(current, false)
	if culprit, err := draft.applyAll(rules); errors.Is(err, errOpenSelector) {
		return engine.Error("ERR Unmatched parenthesis in acl selector starting at " + quote(culprit) + ".")
	} else if err != nil {
		return engine.Error("ERR Error in ACL SETUSER modifier " + quote(culprit) + ": " + err.Error())
	}
	if r.install(name, draft.profile); current != nil {
		r.dropClients(c.Client, func(u *engine.User) bool { return u.Name == name })
	}
	c.Reply.OK()
	return nil
}

func (r *Registry) deleteUsers(c *engine.Call) error {
	for _, name := range c.Args[2:] {
		if string(name) == defaultName {
			return engine.Error("ERR The 'default' user cannot be removed")
		}
	}
	before := len(r.users)
	for _, name := range c.Args[2:] {
		delete(r.users, string(name))
	}
	r.dropClients(c.Client, func(u *engine.User) bool { return r.users[u.Name] == nil })
	c.Reply.Count(before - len(r.users))
	return nil
}

func (r *Registry) getUser(c *engine.Call) error {
	u := r.users[string(c.Args[2])]
	if u == nil {
		c.Reply.Null()
		return nil
	}
	flags, hashes, selectors := u.profile.flags(), u.profile.hashes(), u.profile.selectors
	c.Reply.Map(6)
	c.Reply.String("flags")
	c.Reply.Set(len(flags))
	c.Reply.Strings(append(flags, "passwords")...)
	c.Reply.Array(len(hashes))
	c.Reply.Strings(hashes...)
	selectors[0].reply(c)
	c.Reply.String("selectors")
	c.Reply.Array(len(selectors) - 1)
	for _, s := range selectors[1:] {
		c.Reply.Map(3)
		s.reply(c)
	}
	return nil
}

func (s *selector) reply(c *engine.Call) {
	c.Reply.Strings("commands", strings.Join(s.commandRules, " "),
		"keys", strings.Join(s.keyRules(toShow), " "), "channels", strings.Join(s.channelRules(), " "))
}

func (r *Registry) dryRun(c *engine.Call) error {
	u, args := r.users[string(c.Args[2])], c.Args[3:]
	command := c.Engine.Commands.Resolve(args)
	switch {
	case u == nil:
		return engine.Error("ERR User " + quote(c.Args[2]) + " not found")
	case command == nil:
		return engine.Error("ERR Command " + quote(args[0]) + " not found")
	case !command.Accepts(len(args)):
		return (&engine.Call{Command: command}).ArityError()
	}
	if v := u.profile.judge(command, args); v.reason != granted {
		c.Reply.String(u.explain(v, command, args))
	} else {
		c.Reply.OK()
	}
	return nil
}

// dryRunSecrets are those of the request that is tried.
func (r *Registry) dryRunSecrets(args [][]byte) (positions []int) {
	const first = 3
	if len(args) <= first {
		return nil
	}
	switch command := r.engine.Commands.Resolve(args[first:]); {
	case command == nil, command.Secrets == nil:
	case command.Name == "acl|dryrun", !command.Accepts(len(args) - first):
		return engine.SecretsFrom(first + 1)(args)
	default:
		for _, at := range command.Secrets(args[first:]) {
			positions = append(positions, first+at)
		}
	}
	return positions
}

func listCategory(c *engine.Call) error {
	switch {
	case len(c.Args) == 2:
		return replyList(c, categoryNames())
	case len(c.Args) > 3:
		return c.SubcommandError()
	}
	category := findCategory(resp.Lower(string(c.Args[2])))
	if category == 0 {
		return engine.Error("ERR Unknown category '" + engine.Quote(c.Args[2], engine.QuoteBytes) + "'")
	}
	var names []string
	for command := range c.Engine.Commands.Each {
		if command.Categories&category != 0 {
			names = append(names, command.Name)
		}
	}
	return replyList(c, names)
}

func generatePassword(c *engine.Call) (err error) {
	const maxBits = 4096
	bits := int64(256)
	if len(c.Args) > 3 {
		return c.SubcommandError()
	} else if len(c.Args) == 3 {
		if bits, err = c.Int(2); err != nil {
			return err
		}
	}
	if bits <= 0 || bits > maxBits {
		return engine.Error("ERR ACL GENPASS argument must be the number of bits for the output password, a positive number up to 4096")
	}
	random := make([]byte, (bits+7)/8)
	_, _ = rand.Read(random) // It never fails.
	c.Reply.String(hex.EncodeToString(random)[:(bits+3)/4])
	return nil
}
