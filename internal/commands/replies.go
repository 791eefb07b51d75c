package commands

import "github.com/redpoll/redpoll/internal/engine"

// replyCount ends a handler whose reply is one integer. An error takes its place.
func replyCount(c *call, n int, err error) error {
	c.Reply.Count(n)
	return err
}

type namedFlag struct {
	name string
	set  bool
}

// raisedFlags returns the names of those that are set.
func raisedFlags(flags []namedFlag) (names []string) {
	for _, flag := range flags {
		if flag.set {
			names = append(names, flag.name)
		}
	}
	return names
}

func replyFlags(c *call, prefix string, names []string) {
	c.Reply.Set(len(names))
	for _, name := range names {
		c.Reply.Status(prefix + name)
	}
}

// verbatim returns an argument as an error may repeat it.
func verbatim(arg []byte) engine.Error { return engine.Error(engine.Quote(arg, len(arg))) }

func quoted(arg []byte) engine.Error { return "'" + verbatim(arg) + "'" }
