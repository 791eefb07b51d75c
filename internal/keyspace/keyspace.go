// Package keyspace holds the databases: their keys, values and deadlines.
//
// A command looks a key up, gets an Entry whether or not the key exists, and
// reads or edits through it. After a real change it calls Entry.Changed, the one
// point from which the log, WATCH, blocked clients and notifications learn of it.
//
// Invariant: no lookup ever returns a key or a field whose deadline has passed,
// and no collection that is empty outlives the command that emptied it.
package keyspace

import (
	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/datatypes/stream"
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/memory"
)

// An Event is something that happened to a key, as notifications name it.
type Event struct {
	Class config.Events
	Name  string
}

// Deleted is the event of a key that was removed, or left empty.
var Deleted = Event{config.EventsGeneric, "del"}

// An Observer is told what happens to keys. It must not change the keyspace.
type Observer interface {
	// KeyChanged follows a change to a key's value or deadline.
	KeyChanged(db int, key []byte)
	// KeyEvent reports an event of one of the classes in Keyspace.Events, with
	// the fields of a hash that it concerns.
	KeyEvent(db int, key []byte, event Event, fields [][]byte)
	// KeyExpired follows the removal of a key at its deadline, or to make room.
	KeyExpired(db int, key []byte)
	// FieldsExpired follows the removal of fields of a hash at their deadlines.
	FieldsExpired(db int, key []byte, fields [][]byte)
}

// Stats counts what lookups found.
type Stats struct{ Hits, Misses, Expired, Evicted, ExpiredFields, FreedLater int64 }

const maxLentEntries = 32

// A Keyspace is all the databases of a server. It is not safe for concurrent use.
type Keyspace struct {
	Store     *datatypes.Store
	Libraries Libraries
	// Changes counts the changes that commands have made.
	Changes int64
	// Watched turns on Observer.KeyChanged, and Events selects for Observer.KeyEvent.
	Watched bool
	Events  config.Events
	Stats   Stats

	now                int64
	expiredBefore      int64
	replaying, passive bool
	loading            bool
	second             uint32 // of now, as records keep it
	heap               *memory.Heap
	observer           Observer
	dbs                []DB
	larges             largeValues
	streams            stream.Store
	garbage            []releaser
	sweeper            sweeper
	defragmenter       defragmenter
	evictor            evictor
	usage              usage
	epoch              uint64 // changes whenever a record leaves its block or its database
	timedEver          int64

	recent   recentChanges
	snapshot *Snapshot
	stamp    byte // the flagStamp of the records that a snapshot has no need of

	entries     [maxLentEntries]Entry // lent to the running command
	entriesLent uint
}

// New returns a keyspace of empty databases.
func New(databases int, observer Observer) *Keyspace {
	store := datatypes.NewStore()
	ks := &Keyspace{Store: store, Libraries: noLibraries{}, heap: store.Heap, observer: observer, dbs: make([]DB, databases)}
	for i := range ks.dbs {
		ks.dbs[i] = DB{Index: i, ks: ks, contents: ks.newContents()}
	}
	return ks
}

// Close frees all memory. The keyspace is of no use after.
func (ks *Keyspace) Close() { ks.heap.Close() }

// Databases returns the number of databases.
func (ks *Keyspace) Databases() int { return len(ks.dbs) }

// Len returns the number of keys in all of them.
func (ks *Keyspace) Len() (keys int) {
	for i := range ks.dbs {
		keys += ks.dbs[i].Len()
	}
	return keys
}

// DB returns a database by its index.
func (ks *Keyspace) DB(index int) *DB { return &ks.dbs[index] }

// Now returns the time from which deadlines are counted, in Unix milliseconds.
func (ks *Keyspace) Now() int64 { return ks.now }

// SetNow moves that time.
func (ks *Keyspace) SetNow(now int64) {
	ks.now, ks.second, ks.expiredBefore = now, uint32(now/1000)&clockMask, now
	if ks.Repeating() {
		ks.expiredBefore = NoDeadline
	}
}

// SetLoading stops or restarts expiry and defragmentation. A log must meet the
// keys that its commands met, and a loader keeps an Entry across commands.
func (ks *Keyspace) SetLoading(loading bool) {
	ks.loading = loading
	ks.SetNow(ks.now)
}

// SetReplaying stops or restarts expiry alone, around a master's commands.
func (ks *Keyspace) SetReplaying(replaying bool) {
	ks.replaying = replaying
	ks.SetNow(ks.now)
}

// Repeating reports whether commands come from a log or a master.
func (ks *Keyspace) Repeating() bool { return ks.loading || ks.replaying }

// SetPassive leaves expired keys in place, hidden, until they are written or this is turned off.
func (ks *Keyspace) SetPassive(passive bool) { ks.passive = passive }

// HasPassed reports whether a key that is given a deadline goes at once.
func (ks *Keyspace) HasPassed(deadline int64) bool { return deadline <= ks.expiredBefore }

// EndCommand takes back the entries and scratch space that a command used.
func (ks *Keyspace) EndCommand() {
	ks.entriesLent = 0
	ks.Store.Scratch.Reset()
}

// ForgetNames lets go of the names that commands looked up, and so of the buffers they lay in.
func (ks *Keyspace) ForgetNames() {
	for i := 0; i < maxLentEntries && ks.entries[i].db != nil; i++ {
		ks.entries[i] = Entry{}
	}
}
