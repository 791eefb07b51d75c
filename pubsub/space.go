package pubsub

import (
	"maps"
	"slices"

	"github.com/redpoll/redpoll/internal/engine"
)

type kind uint8

const (
	channelKind kind = iota
	patternKind
	shardKind
)

// A space holds the subscriptions of one kind.
type space struct {
	kind   kind
	topics map[string]*topic
	list   []*topic // the same, quick to walk
	// places holds each client's position among the subscribers of each of its topics.
	places map[*engine.Client]map[string]int
}

// A topic is a name that has subscribers.
type topic struct {
	name        []byte
	subscribers []*engine.Client
	position    int // in space.list
}

func newSpace(k kind) space {
	return space{kind: k, topics: map[string]*topic{}, places: map[*engine.Client]map[string]int{}}
}

// counter returns where a client counts its subscriptions of this kind.
func (s *space) counter(c *engine.Client) *int {
	switch s.kind {
	case patternKind:
		return &c.Subscriptions.Patterns
	case shardKind:
		return &c.Subscriptions.Shards
	}
	return &c.Subscriptions.Channels
}

func (s *space) namesOf(c *engine.Client) []string { return slices.Sorted(maps.Keys(s.places[c])) }

func (s *space) add(c *engine.Client, name string) {
	if _, subscribed := s.places[c][name]; subscribed {
		return
	}
	t := s.topics[name]
	if t == nil {
		t = &topic{name: []byte(name), position: len(s.list)}
		s.topics[name], s.list = t, append(s.list, t)
	}
	if s.places[c] == nil {
		s.places[c] = map[string]int{}
	}
	s.places[c][name], t.subscribers = len(t.subscribers), append(t.subscribers, c)
	*s.counter(c)++
}

func (s *space) remove(c *engine.Client, name string) {
	position, subscribed := s.places[c][name]
	if !subscribed {
		return
	}
	t := s.topics[name]
	s.places[swapOut(&t.subscribers, position)][name] = position
	if len(t.subscribers) == 0 {
		swapOut(&s.list, t.position).position = t.position
		delete(s.topics, name)
	}
	delete(s.places[c], name)
	if *s.counter(c)--; len(s.places[c]) == 0 {
		delete(s.places, c)
	}
}

// swapOut removes an element by moving the last one into its place, and returns that one.
func swapOut[T comparable](list *[]T, i int) (moved T) {
	last := len(*list) - 1
	moved = (*list)[last]
	(*list)[i] = moved
	*list = slices.Delete(*list, last, last+1)
	return moved
}
