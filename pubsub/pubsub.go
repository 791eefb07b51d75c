// Package pubsub delivers published messages and keyspace events to subscribers.
//
// Channels, patterns and shard channels are three separate spaces of names. With
// no cluster, shard channels differ only in their commands and message types.
package pubsub

import (
	"iter"

	"github.com/redpoll/redpoll/internal/engine"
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
	h := &Hub{engine: e, channels: newSpace(channelKind), patterns: newSpace(patternKind), shards: newSpace(shardKind)}
	e.Commands.Register(engine.GroupPubSub, h.commands())
	e.OnKeyEvent = h.notify
	e.OnReset(func(c *engine.Client) {
		for _, s := range h.spaces() {
			for _, name := range s.namesOf(c) {
				s.remove(c, name)
			}
		}
	})
	return h
}

func (h *Hub) spaces() []*space { return []*space{&h.channels, &h.patterns, &h.shards} }

// Counts returns how many channels, patterns and shard channels have subscribers.
func (h *Hub) Counts() (channels, patterns, shards int) {
	return len(h.channels.list), len(h.patterns.list), len(h.shards.list)
}

// Subscriptions yields the names that a client listens to, and whether each is a pattern.
func (h *Hub) Subscriptions(c *engine.Client) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		for _, s := range h.spaces() {
			for name := range s.places[c] {
				if !yield(name, s.kind == patternKind) {
					return
				}
			}
		}
	}
}
