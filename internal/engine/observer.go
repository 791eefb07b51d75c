package engine

import "github.com/redpoll/redpoll/internal/keyspace"

// observer is the engine's ear on the keyspace.
type observer struct{ *Engine }

func (o observer) KeyChanged(db int, key []byte) {
	o.keyChanged(db, key, o.running)
}

func (o observer) KeyEvent(db int, key []byte, event keyspace.Event, fields [][]byte) {
	o.OnKeyEvent(db, key, event, fields)
}

func (o observer) KeyExpired(db int, key []byte) {
	o.log.addNamed(db, "DEL", [][]byte{key})
	o.keyChanged(db, key, nil)
}

func (o observer) FieldsExpired(db int, key []byte, fields [][]byte) {
	o.log.addNamed(db, "HDEL", append([][]byte{key}, fields...))
	o.keyChanged(db, key, nil)
}

// keyChanged follows a change by a client, or by the server itself if that is nil.
func (e *Engine) keyChanged(db int, key []byte, by *Client) {
	if e.Keyspace.Watched {
		e.abortWatchers(e.watchers[dbKey{db, string(key)}])
		e.blocking.signal(e.blocking.queues[dbKey{db, string(key)}])
		e.invalidate(key, by)
	}
}

// updateWatched lets the keyspace skip the observer while no one waits on a key.
func (e *Engine) updateWatched() {
	e.Keyspace.Watched = len(e.watchers) > 0 || len(e.blocking.queues) > 0 || e.tracker.clients > 0
}

// Flush empties a database.
func (e *Engine) Flush(db *keyspace.DB) {
	e.abortWatchersOf(db, db)
	db.Flush()
	e.signalAll(db, db)
	e.invalidateAll()
}

// Swap exchanges the keys of two databases.
func (e *Engine) Swap(a, b *keyspace.DB) {
	if a != b {
		e.abortWatchersOf(a, b)
		e.invalidateAll()
	}
	a.Swap(b)
	e.signalAll(a, b)
}

func (e *Engine) signalAll(a, b *keyspace.DB) {
	for key, queue := range e.blocking.queues {
		if key.db == a.Index || key.db == b.Index {
			e.blocking.signal(queue)
		}
	}
}
