package commands

import (
	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
)

const (
	moveSyntax         = "source:key destination:key <LEFT | RIGHT> <LEFT | RIGHT>"
	listMultiPopSyntax = "numkeys:int key:key ... <LEFT | RIGHT> [COUNT count:int]"
)

var listPopCommands = []command{
	{Name: "lpop", Arity: -2, Flags: writes | fast, Keys: key(take), Run: pop(left),
		Since: "1.0.0", Syntax: "key:key [count:int]", Summary: "Takes elements from the head of a list."},
	{Name: "rpop", Arity: -2, Flags: writes | fast, Keys: key(take), Run: pop(right),
		Since: "1.0.0", Syntax: "key:key [count:int]", Summary: "Takes elements from the tail of a list."},
	{Name: "blpop", Arity: -3, Flags: writes | blocks | brief, Keys: waitKeys, Run: blockingPop(left),
		Since: "2.0.0", Syntax: waitSyntax, Summary: "Takes the head of the first list that has one, waiting if none has."},
	{Name: "brpop", Arity: -3, Flags: writes | blocks | brief, Keys: waitKeys, Run: blockingPop(right),
		Since: "2.0.0", Syntax: waitSyntax, Summary: "Takes the tail of the first list that has one, waiting if none has."},
	{Name: "lmpop", Arity: -4, Flags: writes | brief, Keys: engine.CountedKeys(1, 1, take), Run: lmpop,
		Since: "7.0.0", Syntax: listMultiPopSyntax, Summary: "Takes elements from the first list that has some."},
	{Name: "blmpop", Arity: -5, Flags: writes | blocks | brief, Keys: engine.CountedKeys(2, 1, take), Run: lmpop,
		Since: "7.0.0", Syntax: "timeout:double " + listMultiPopSyntax, Summary: "Takes elements from the first list that has some, waiting if none has."},
	{Name: "lmove", Arity: 5, Flags: grows | brief, Keys: twoKeys(take, insert), Run: lmove,
		Since: "6.2.0", Syntax: moveSyntax, Summary: "Moves an element from an end of one list to an end of another."},
	{Name: "blmove", Arity: 6, Flags: grows | blocks | brief, Keys: twoKeys(take, insert), Run: lmove,
		Since: "6.2.0", Syntax: moveSyntax + " timeout:double", Summary: "Moves an element between lists, waiting for one if need be."},
	{Name: "rpoplpush", Arity: 3, Flags: grows | brief, Keys: twoKeys(take, insert), Run: rpoplpush, ReplacedBy: "LMOVE",
		Since: "1.2.0", Syntax: "source:key destination:key", Summary: "Moves the tail of one list to the head of another."},
	{Name: "brpoplpush", Arity: 4, Flags: grows | blocks | brief, Keys: twoKeys(take, insert), Run: rpoplpush, ReplacedBy: "BLMOVE",
		Since: "2.2.0", Syntax: "source:key destination:key timeout:double", Summary: "Moves the tail of one list to the head of another, waiting if need be."},
}

// popElements replies with count elements from an end, and removes them.
func popElements(c *call, e *keyspace.Entry, list *datatypes.List, end datatypes.End, count int) {
	for range count {
		list.Pop(end, c.Reply.Bulk)
	}
	if count > 0 {
		e.Changed(popEvent(end))
	}
}

func pop(end datatypes.End) handler {
	return func(c *call) error {
		if len(c.Args) > 3 {
			return c.ArityError()
		}
		p, err := beginPop(c, keyspace.List)
		if err != nil {
			return err
		}
		list, err := p.entry.List()
		count := min(p.count, list.Len())
		switch exists := p.entry.Exists(); {
		case p.counted && exists:
			c.Reply.Array(count)
		case p.counted:
			c.Reply.NullArray()
		case !exists:
			c.Reply.Null()
		}
		popElements(c, p.entry, &list, end, count)
		return err
	}
}

func blockingPop(end datatypes.End) handler {
	return func(c *call) error {
		e, err := firstToPop(c, keyspace.List)
		if e == nil {
			return err
		}
		list, err := e.List()
		c.Reply.Array(2)
		c.Reply.Bulk(e.Name())
		popElements(c, e, &list, end, 1)
		logPop(c, e, popEvent(end))
		return err
	}
}

func lmpop(c *call) error {
	p, err := beginMultiPop(c, keyspace.List, "left", "right")
	if p.entry == nil {
		return err
	}
	list, err := p.entry.List()
	end := datatypes.End(p.secondEnd)
	p.beginReply(c, list.Len())
	popElements(c, p.entry, &list, end, p.count)
	logPop(c, p.entry, popEvent(end), c.Digits(int64(p.count)))
	return err
}

func lmove(c *call) error {
	from, errFrom := choice(c, 3, "left", "right")
	to, errTo := choice(c, 4, "left", "right")
	if errFrom != nil || errTo != nil {
		return errSyntax
	}
	return moveElement(c, from == 1, to == 1, "LMOVE")
}

func rpoplpush(c *call) error { return moveElement(c, right, left, "RPOPLPUSH") }

// moveElement serves a blocking command too, which it logs under the plain name.
func moveElement(c *call, from, to datatypes.End, plainName string) (err error) {
	waits, last, deadline := c.Command.Flags&blocks != 0, len(c.Args)-1, int64(0)
	if waits {
		if deadline, err = waitDeadline(c, last); err != nil {
			return err
		}
	}
	source := c.Write(1)
	list, err := source.List()
	if err == nil && !source.Exists() && waits && c.MayBlock() {
		return c.Block(keyspace.List, c.Args[1:2], deadline)
	}
	if err != nil || !source.Exists() {
		c.Reply.Null()
		return err
	}
	destination, target := source, &list
	if string(c.Args[1]) != string(c.Args[2]) {
		destination = c.Write(2)
		other, err := destination.List()
		if err != nil {
			return err
		}
		target = &other
	}
	var element []byte
	list.Pop(from, func(popped []byte) { element = c.Engine.Keyspace.Store.Scratch.Copy(popped) })
	target.Push(to, element)
	destination.Changed(pushEvent(to))
	source.Changed(popEvent(from))
	if waits {
		c.LogAs(plainName, c.Args[1:last]...)
	}
	c.Reply.Bulk(element)
	return nil
}
