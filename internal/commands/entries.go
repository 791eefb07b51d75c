package commands

import (
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/keyspace"
)

// This file has the steps that commands of every family take with a key.

func event(class config.Events, name string) keyspace.Event {
	return keyspace.Event{Class: class, Name: name}
}

// unannounced is for a change that Redis has no notification for.
var unannounced = keyspace.Event{}

func genericEvent(name string) keyspace.Event { return event(config.EventsGeneric, name) }

// examine looks a key up to read about it, which leaves its idle time alone.
func examine(c *call, i int) *keyspace.Entry {
	e := c.Peek(i)
	e.CountRead()
	return e
}

// writeKind looks up the first key to change it, and checks its type.
func writeKind(c *call, kind keyspace.Kind) (*keyspace.Entry, error) {
	e := c.Write(1)
	if e.Exists() && e.Kind() != kind {
		return nil, keyspace.ErrWrongType
	}
	return e, nil
}

// deleteKey removes a key and announces that. It reports whether the key existed.
func deleteKey(e *keyspace.Entry) bool {
	if !e.Exists() {
		return false
	}
	e.Delete()
	e.Changed(keyspace.Deleted)
	return true
}

// deleteAndLog is deleteKey for a command that is logged as a plain DEL.
func deleteAndLog(c *call, e *keyspace.Entry) bool {
	deleted := deleteKey(e)
	if deleted {
		c.LogAs("DEL", e.Name())
	}
	return deleted
}

// store makes a draft the value of the key at a position. An empty one deletes the key.
func store(c *call, position int, draft *keyspace.Entry, stored keyspace.Event) {
	e := c.Write(position)
	if draft.Empty() {
		draft.Delete()
		deleteKey(e)
		return
	}
	old := e.Kind()
	e.Take(draft)
	e.NotifyReplaced(old)
	e.Changed(stored)
}
