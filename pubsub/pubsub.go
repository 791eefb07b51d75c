// Package pubsub delivers published messages and keyspace events to subscribers.
//
// Channels, patterns and shard channels are three separate spaces of names. With
// no cluster, shard channels differ only in their commands and message types.
package pubsub

import (
	"iter"
	"strconv"

	"github.com/tidwall/redcon"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/glob"
)

// A Hub holds the subscriptions of one server. The engine's lock guards it.
type Hub struct {
	engine                     *engine.Engine
	channels, patterns, shards space
	head                       []byte    // of the message being sent
	channel                    [256]byte // room for the name of an event's channel
}

// New registers the pub/sub commands with an engine, and publishes its keyspace events.
func New(e *engine.Engine) *Hub {
	h := &Hub{
		engine:   e,
		channels: newSpace("message", func(c *engine.Client) *int { return &c.Subscriptions.Channels }),
		patterns: newSpace("pmessage", func(c *engine.Client) *int { return &c.Subscriptions.Patterns }),
		shards:   newSpace("smessage", func(c *engine.Client) *int { return &c.Subscriptions.Shards }),
	}
	e.Commands.Register(engine.GroupPubSub, h.commands())
	e.OnKeyEvent = h.notify
	e.OnReset(func(c *engine.Client) {
		for _, s := range []*space{&h.channels, &h.patterns, &h.shards} {
			for _, name := range s.namesOf(c) {
				s.remove(c, name)
			}
		}
	})
	return h
}

// Counts returns how many channels, patterns and shard channels have subscribers.
func (h *Hub) Counts() (channels, patterns, shards int) {
	return len(h.channels.list), len(h.patterns.list), len(h.shards.list)
}

// Subscriptions yields the names that a client listens to, and whether each is a pattern.
func (h *Hub) Subscriptions(c *engine.Client) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		for _, s := range []*space{&h.channels, &h.patterns, &h.shards} {
			for name := range s.places[c] {
				if !yield(name, s == &h.patterns) {
					return
				}
			}
		}
	}
}

// publish returns the number of deliveries.
func (h *Hub) publish(channel, message []byte) int {
	deliveries := h.deliver(&h.channels, h.channels.topics[string(channel)], channel, message)
	for _, t := range h.patterns.list {
		if glob.Match(t.name, channel) {
			deliveries += h.deliver(&h.patterns, t, channel, message)
		}
	}
	return deliveries
}

// deliver encodes a message once for all the subscribers of a topic, which may be nil.
func (h *Hub) deliver(s *space, t *topic, channel, message []byte) (deliveries int) {
	const maxCopiedBytes = 4 << 10
	if t == nil {
		return 0
	}
	head := redcon.AppendBulkString(redcon.AppendArray(h.head[:0], 3), s.messageType)
	if s == &h.patterns {
		head[1] = '4'
		head = redcon.AppendBulk(head, t.name)
	}
	head = redcon.AppendBulk(head, channel)
	parts := [][]byte{nil, message, []byte("\r\n")}
	if len(message) <= maxCopiedBytes {
		head, parts = redcon.AppendBulk(head, message), parts[:1]
	} else {
		head = append(strconv.AppendInt(append(head, '$'), int64(len(message)), 10), "\r\n"...)
	}
	if parts[0] = head; cap(head) <= 4*maxCopiedBytes {
		h.head = head
	}
	for _, c := range t.subscribers {
		if c.Closing() {
			continue
		}
		if head[0] = '*'; c.Reply.RESP3 {
			head[0] = '>'
		}
		c.Push(parts...)
		deliveries++
	}
	return deliveries
}
