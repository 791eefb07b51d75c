package engine

import (
	"slices"

	"github.com/redpoll/redpoll/internal/keyspace"
)

const transactionFlags = NoScript | Loading | Stale

var transactionCommands = []Command{
	{Name: "multi", Arity: 1, Flags: transactionFlags | Fast | AllowBusy | Immediate, Run: multi,
		Since: "1.2.0", Summary: "Queues the commands that follow, until EXEC."},
	{Name: "exec", Arity: 1, Flags: transactionFlags | SkipSlowlog | Immediate | Brief, Run: exec,
		Since: "1.2.0", Summary: "Runs the queued commands as one atomic unit."},
	{Name: "discard", Arity: 1, Flags: transactionFlags | Fast | AllowBusy | Immediate, Run: discard,
		Since: "2.0.0", Summary: "Drops the queued commands."},
	{Name: "watch", Arity: -2, Flags: transactionFlags | Fast | AllowBusy | Immediate, Keys: KeyRange(1, -1, 1, RO), Run: watch,
		Since: "2.2.0", Syntax: "key:key ...", Summary: "Makes the next EXEC fail if one of the keys changes first."},
	{Name: "unwatch", Arity: 1, Flags: transactionFlags | Fast | AllowBusy, Run: unwatch,
		Since: "2.2.0", Summary: "Stops watching all keys."},
}

// savedArgs holds copies of requests that outlive the buffer they arrived in.
type savedArgs struct {
	bytes []byte
	args  [][]byte
	size  int
}

// save copies arguments. Earlier copies stay where they are when a slice grows.
func (s *savedArgs) save(args [][]byte) [][]byte {
	first := len(s.args)
	for _, arg := range args {
		if cap(s.bytes)-len(s.bytes) < len(arg) {
			s.bytes = make([]byte, 0, max(len(arg), min(2*s.size+64, 64<<10)))
		}
		start := len(s.bytes)
		s.bytes = append(s.bytes, arg...)
		s.args = append(s.args, s.bytes[start:len(s.bytes):len(s.bytes)])
		s.size += len(arg) + len("$0\r\n\r\n")
	}
	return s.args[first:]
}

// A transaction is the state between MULTI and EXEC.
type transaction struct {
	savedArgs
	queue    []request
	saved    int   // how many of those were copied out of their batch
	flags    Flags // of all its commands
	rejected bool  // a command could not be queued
}

func (t *transaction) enqueue(r *request) {
	t.flags |= r.flags()
	queued := extend(&t.queue)
	queued.command, queued.args, queued.wire, queued.hints = r.command, r.args, r.wire, r.hints
}

// outliveBatch copies what was queued in the batch that is ending. Most
// transactions arrive whole, and are never copied.
func (t *transaction) outliveBatch() {
	for ; t.saved < len(t.queue); t.saved++ {
		r := &t.queue[t.saved]
		r.args, r.wire, r.hints = t.save(r.args), nil, nil
	}
}

func multi(c *Call) error {
	if c.Client.tx != nil {
		return Error("ERR MULTI calls can not be nested")
	}
	if c.Client.tx, c.Engine.spareTx = c.Engine.spareTx, nil; c.Client.tx == nil {
		c.Client.tx = new(transaction)
	}
	c.Reply.OK()
	return nil
}

func discard(c *Call) error {
	if c.Client.tx == nil {
		return Error("ERR DISCARD without MULTI")
	}
	c.Engine.endTransaction(c.Client)
	c.Reply.OK()
	return nil
}

func exec(c *Call) error {
	e, client, tx := c.Engine, c.Client, c.Client.tx
	if tx == nil {
		return Error("ERR EXEC without MULTI")
	}
	defer e.endTransaction(client)
	c.logged = true
	if tx.rejected {
		return Error("EXECABORT Transaction discarded because of previous errors.")
	}
	// A watched key whose deadline has passed has changed, swept or not.
	for _, key := range client.watched {
		e.keyExists(key.db, key.name)
	}
	if client.watchFailed {
		client.needs = e.Position() // The failure tells of another's write.
		c.Reply.NullArray()
		return nil
	}
	e.unwatchAll(client)
	c.Reply.Array(len(tx.queue))
	for i := range tx.queue {
		if err := client.permit(InTransaction, &tx.queue[i]); err != nil {
			e.refused(client, &tx.queue[i], errRevoked(err))
		} else {
			e.call(client, &tx.queue[i])
		}
	}
	return nil
}

func (e *Engine) endTransaction(c *Client) {
	const maxSpareRequests = 256
	if tx := c.tx; tx != nil && tx.saved == 0 && len(tx.queue) <= maxSpareRequests {
		tx.queue, tx.flags, tx.rejected = tx.queue[:0], 0, false
		e.spareTx = tx
	}
	c.tx = nil
	e.unwatchAll(c)
}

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
