package pubsub

import (
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/glob"
)

func (h *Hub) commands() []engine.Command {
	const (
		query = engine.PubSub | engine.Loading | engine.Stale
		leave = query | engine.NoScript | engine.WhileSubscribed | engine.Pushes
		join  = leave | engine.DenyOOM
	)
	shardChannels := engine.KeyRange(1, -1, 1, engine.NotKey)
	return []engine.Command{
		{Name: "subscribe", Arity: -2, Flags: join, Run: h.channels.subscribe,
			Since: "2.0.0", Syntax: "channel ...", Summary: "Starts receiving the messages of channels."},
		{Name: "unsubscribe", Arity: -1, Flags: leave, Run: h.channels.unsubscribe,
			Since: "2.0.0", Syntax: "[channel ...]", Summary: "Leaves some channels, or all."},
		{Name: "psubscribe", Arity: -2, Flags: join, Run: h.patterns.subscribe,
			Since: "2.0.0", Syntax: "pattern:pattern ...", Summary: "Starts receiving the messages of every channel that matches."},
		{Name: "punsubscribe", Arity: -1, Flags: leave, Run: h.patterns.unsubscribe,
			Since: "2.0.0", Syntax: "[pattern:pattern ...]", Summary: "Leaves some patterns, or all."},
		{Name: "ssubscribe", Arity: -2, Flags: join, Keys: shardChannels, Run: h.shards.subscribe,
			Since: "7.0.0", Syntax: "shardchannel ...", Summary: "Starts receiving the messages of shard channels."},
		{Name: "sunsubscribe", Arity: -1, Flags: leave, Keys: shardChannels, Run: h.shards.unsubscribe,
			Since: "7.0.0", Syntax: "[shardchannel ...]", Summary: "Leaves some shard channels, or all."},
		{Name: "publish", Arity: 3, Flags: query | engine.Fast | engine.Replicated, Run: h.publishCommand,
			Since: "2.0.0", Syntax: "channel message", Summary: "Sends a message and counts its receivers."},
		{Name: "spublish", Arity: 3, Flags: query | engine.Fast | engine.Replicated, Keys: engine.Key(1, engine.NotKey), Run: h.spublish,
			Since: "7.0.0", Syntax: "shardchannel message", Summary: "Sends a message on a shard channel and counts its receivers."},
		{Name: "pubsub", Arity: -2, Since: "2.8.0", Summary: "Shows who listens to what.", Subcommands: []engine.Command{
			{Name: "channels", Arity: -2, Flags: query, Run: h.channels.listNames,
				Since: "2.8.0", Syntax: "[pattern:pattern]", Summary: "Lists the channels that have subscribers."},
			{Name: "numsub", Arity: -2, Flags: query, Run: h.channels.countSubscribers,
				Since: "2.8.0", Syntax: "[channel ...]", Summary: "Counts the subscribers of each channel."},
			{Name: "numpat", Arity: 2, Flags: query, Run: h.patterns.countNames,
				Since: "2.8.0", Summary: "Counts the patterns that have subscribers."},
			{Name: "shardchannels", Arity: -2, Flags: query, Run: h.shards.listNames,
				Since: "7.0.0", Syntax: "[pattern:pattern]", Summary: "Lists the shard channels that have subscribers."},
			{Name: "shardnumsub", Arity: -2, Flags: query, Run: h.shards.countSubscribers,
				Since: "7.0.0", Syntax: "[shardchannel ...]", Summary: "Counts the subscribers of each shard channel."},
		}},
	}
}

func (h *Hub) publishCommand(c *engine.Call) error {
	c.Replicate()
	c.Reply.Count(h.publish(c.Args[1], c.Args[2]))
	return nil
}

func (h *Hub) spublish(c *engine.Call) error {
	c.Replicate()
	c.Reply.Count(h.deliver(&h.shards, h.shards.topics[string(c.Args[1])], c.Args[1], c.Args[2]))
	return nil
}

func (s *space) subscribe(c *engine.Call) error {
	for _, name := range c.Args[1:] {
		s.add(c.Client, string(name))
		s.confirm(c, name, true)
	}
	return nil
}

func (s *space) unsubscribe(c *engine.Call) error {
	names := c.Args[1:]
	if len(names) == 0 {
		names = nil
		for _, name := range s.namesOf(c.Client) {
			names = append(names, []byte(name))
		}
	}
	for _, name := range names {
		s.remove(c.Client, string(name))
		s.confirm(c, name, true)
	}
	if len(names) == 0 {
		s.confirm(c, nil, false)
	}
	return nil
}

func (s *space) confirm(c *engine.Call, name []byte, named bool) {
	counts := &c.Client.Subscriptions
	c.Reply.Push(3)
	c.Reply.String(c.Command.Name)
	c.Reply.BulkOrNull(name, named)
	if s.kind == shardKind {
		c.Reply.Count(counts.Shards)
	} else {
		c.Reply.Count(counts.Channels + counts.Patterns)
	}
}

func (s *space) listNames(c *engine.Call) error {
	if len(c.Args) > 3 {
		return c.SubcommandError()
	}
	head, n := c.Reply.Later(), 0
	for _, t := range s.list {
		if len(c.Args) == 2 || glob.Match(c.Args[2], t.name) {
			c.Reply.Bulk(t.name)
			n++
		}
	}
	c.Reply.FillArray(head, n)
	return nil
}

func (s *space) countSubscribers(c *engine.Call) error {
	c.Reply.Array(2 * len(c.Args[2:]))
	for _, name := range c.Args[2:] {
		c.Reply.Bulk(name)
		if t := s.topics[string(name)]; t != nil {
			c.Reply.Count(len(t.subscribers))
		} else {
			c.Reply.Count(0)
		}
	}
	return nil
}

func (s *space) countNames(c *engine.Call) error {
	c.Reply.Count(len(s.list))
	return nil
}
