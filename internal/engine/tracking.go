package engine

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/redcon"
)

// Tracking is how a client wants to hear that keys which it may have cached have changed.
// As in Redis, a key is known by its name alone, whatever its database.
type Tracking struct {
	Broadcast, OptIn, OptOut, NoLoop bool
	// Redirect is the ID of the client that gets the messages, or 0.
	Redirect       int64
	RedirectBroken bool
	// Caching is set from CLIENT CACHING to the end of the next command or transaction.
	Caching  bool
	Prefixes []string // sorted
}

type tracker struct {
	clients int
	// readers holds the sorted IDs of those who read a key. Clients that have left are dropped lazily.
	readers   map[string][]int64
	items     int
	nameBytes int // of the keys in readers
	prefixes  map[string]*broadcast
	changed   []*broadcast
	flushed   int64 // one more than Stats.Commands at the last flush
	keys      []KeyUse
	message   []byte
}

// A broadcast gathers the changes under one prefix until the batch ends.
type broadcast struct {
	clients []*Client
	keys    map[string]*Client // who changed each, if just one client did
}

func (k *tracker) forgetReaders() { k.readers, k.items, k.nameBytes = map[string][]int64{}, 0, 0 }

func (k *tracker) memoryBytes() int64 {
	const entryBytes, idBytes = 96, 8
	return int64(len(k.readers)*entryBytes + k.nameBytes + k.items*idBytes)
}

// Tracking returns nil while it is off.
func (c *Client) Tracking() *Tracking { return c.tracking }

// SetTracking turns tracking on, or off if t is nil.
func (c *Client) SetTracking(t *Tracking) {
	const broadcastBytes = 150
	k := &c.engine.tracker
	c.prefixBytes = 0
	if old := c.tracking; old != nil {
		k.clients--
		for _, prefix := range old.Prefixes {
			b := k.prefixes[prefix]
			if b.clients = slices.DeleteFunc(b.clients, func(other *Client) bool { return other == c }); len(b.clients) == 0 {
				delete(k.prefixes, prefix)
			}
		}
	}
	if c.tracking = t; t != nil {
		k.clients++
		for _, prefix := range t.Prefixes {
			if c.prefixBytes += broadcastBytes + len(prefix); k.prefixes[prefix] == nil {
				k.prefixes[prefix] = &broadcast{keys: map[string]*Client{}}
			}
			k.prefixes[prefix].clients = append(k.prefixes[prefix].clients, c)
		}
	} else if k.clients == 0 {
		k.forgetReaders()
	}
	c.engine.updateWatched()
}

// TrackingCounts returns how many clients track, and the sizes of the table.
func (e *Engine) TrackingCounts() (clients, keys, items, prefixes int) {
	k := &e.tracker
	return k.clients, len(k.readers), k.items, len(k.prefixes)
}

// rememberReads follows a command that read keys, which may have been a script's.
func (e *Engine) rememberReads(r *request) {
	k, c := &e.tracker, e.running
	t := c.tracking
	if t == nil || t.Broadcast || t.OptIn && !t.Caching || t.OptOut && t.Caching {
		return
	}
	k.keys, _ = r.command.KeysOf(k.keys[:0], r.args)
	for _, key := range k.keys {
		ids := k.readers[string(r.args[key.Index])]
		if _, found := slices.BinarySearch(ids, c.ID); found {
			continue
		}
		if ids == nil {
			k.nameBytes += len(r.args[key.Index])
		}
		if k.items -= len(ids); len(ids) == cap(ids) {
			ids = slices.DeleteFunc(ids, func(id int64) bool { return e.clients[id] == nil })
		}
		at, _ := slices.BinarySearch(ids, c.ID)
		k.readers[string(r.args[key.Index])] = slices.Insert(ids, at, c.ID)
		k.items += len(ids) + 1
	}
	e.limitTracking(len(k.keys))
}

// limitTracking invalidates keys, at most so many, while the table is over its bound.
func (e *Engine) limitTracking(most int) (more bool) {
	k, limit := &e.tracker, int(e.Config().TrackingMaxKeys)
	if limit == 0 || len(k.readers) <= limit {
		return false
	}
	for key := range k.readers {
		if most--; most < 0 || len(k.readers) <= limit {
			break
		}
		e.invalidateReaders([]byte(key), nil)
	}
	return len(k.readers) > limit
}

// invalidate tells of a key that a client has changed, or the server itself if that is nil.
func (e *Engine) invalidate(key []byte, by *Client) {
	k := &e.tracker
	if k.clients == 0 {
		return
	}
	e.invalidateReaders(key, by)
	for prefix, b := range k.prefixes {
		if !strings.HasPrefix(string(key), prefix) {
			continue
		}
		if len(b.keys) == 0 {
			k.changed = append(k.changed, b)
		}
		if earlier, again := b.keys[string(key)]; !again {
			b.keys[string(key)] = by
		} else if earlier != by {
			b.keys[string(key)] = nil
		}
	}
}

func (e *Engine) invalidateReaders(key []byte, by *Client) {
	k := &e.tracker
	ids, found := k.readers[string(key)]
	if !found {
		return
	}
	delete(k.readers, string(key))
	k.items -= len(ids)
	k.nameBytes -= len(key)
	k.message = redcon.AppendBulk(redcon.AppendArray(k.message[:0], 1), key)
	for _, id := range ids {
		if c := e.clients[id]; c != nil && c.tracking != nil && !c.tracking.Broadcast && (c != by || !c.tracking.NoLoop) {
			c.sendInvalidation(k.message)
		}
	}
}

// sendBroadcasts ends a batch.
func (e *Engine) sendBroadcasts() {
	k := &e.tracker
	if e.overrun.busy {
		return
	}
	for _, b := range k.changed {
		names := slices.Sorted(maps.Keys(b.keys))
		all := appendNames(nil, names)
		for _, c := range b.clients {
			if !c.tracking.NoLoop {
				c.sendInvalidation(all)
			} else if others := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return b.keys[name] == c }); len(others) > 0 {
				c.sendInvalidation(appendNames(nil, others))
			}
		}
		b.keys = map[string]*Client{}
	}
	k.changed = nil
}

func appendNames(dst []byte, names []string) []byte {
	dst = redcon.AppendArray(dst, len(names))
	for _, name := range names {
		dst = redcon.AppendBulkString(dst, name)
	}
	return dst
}

// invalidateAll tells every client to drop its cache, once for a command that flushes many databases.
func (e *Engine) invalidateAll() {
	k := &e.tracker
	if k.clients == 0 || k.flushed == e.Stats.Commands+1 && len(k.readers) == 0 {
		return
	}
	k.forgetReaders()
	k.flushed = e.Stats.Commands + 1
	for _, c := range e.clients {
		if c.tracking != nil {
			c.sendInvalidation(nil)
		}
	}
}

// sendInvalidation sends an encoded array of keys, or if that is nil a null.
func (c *Client) sendInvalidation(keys []byte) {
	to := c
	if id := c.tracking.Redirect; id != 0 {
		if to = c.engine.clients[id]; to == nil {
			if c.tracking.RedirectBroken = true; c.Reply.RESP3 {
				c.Push(redcon.AppendInt([]byte(">2\r\n$21\r\ntracking-redir-broken\r\n"), id))
			}
			return
		}
	}
	head, null := ">2\r\n$10\r\ninvalidate\r\n", "_\r\n"
	if !to.Reply.RESP3 {
		if c.tracking.Redirect == 0 || !to.Subscribed() {
			return
		}
		head, null = "*3\r\n$7\r\nmessage\r\n$20\r\n__redis__:invalidate\r\n", "$-1\r\n"
	}
	if keys == nil {
		keys = []byte(null)
	}
	to.Push([]byte(head), keys)
}
