package engine

import (
	"slices"

	"github.com/redpoll/redpoll/internal/keyspace"
)

func watch(c *Call) error {
	e, client := c.Engine, c.Client
	if client.tx != nil {
		return Error("ERR WATCH inside MULTI is not allowed")
	}
	for i := 1; i < len(c.Args); i++ {
		// A key that has expired goes now, so that its removal is no change later.
		c.Peek(i).Done()
		key := dbKey{c.DB.Index, string(c.Args[i])}
		if watchers := e.watchers[key]; !slices.Contains(watchers, client) {
			client.watched, e.watchers[key] = append(client.watched, key), append(watchers, client)
		}
	}
	e.updateWatched()
	c.Reply.OK()
	return nil
}

func unwatch(c *Call) error {
	c.Engine.unwatchAll(c.Client)
	c.Reply.OK()
	return nil
}

func (e *Engine) unwatchAll(c *Client) {
	const maxKept = 4
	if len(c.watched) == 0 {
		return
	}
	for _, key := range c.watched {
		if watchers := e.watchers[key]; len(watchers) == 1 {
			delete(e.watchers, key)
		} else {
			e.watchers[key] = slices.DeleteFunc(watchers, func(other *Client) bool { return other == c })
		}
	}
	clear(c.watched)
	if c.watched, c.watchFailed = c.watched[:0], false; cap(c.watched) > maxKept {
		c.watched = nil
	}
	e.updateWatched()
}

func (e *Engine) abortWatchers(watchers []*Client) {
	for _, c := range watchers {
		c.watchFailed = true
	}
}

// abortWatchersOf precedes a flush or a swap, which changes the keys that exist on either side.
func (e *Engine) abortWatchersOf(a, b *keyspace.DB) {
	for key, watchers := range e.watchers {
		if (key.db == a.Index || key.db == b.Index) && (e.keyExists(a.Index, key.name) || e.keyExists(b.Index, key.name)) {
			e.abortWatchers(watchers)
		}
	}
}

func (e *Engine) keyExists(db int, name string) bool { return e.kindOf(db, name) != keyspace.None }

func (e *Engine) kindOf(db int, name string) keyspace.Kind {
	entry := e.Keyspace.DB(db).Find([]byte(name), nil, keyspace.ToPeek)
	defer entry.Done()
	return entry.Kind()
}

// WatchedKeys returns how many keys some client watches.
func (e *Engine) WatchedKeys() int { return len(e.watchers) }
