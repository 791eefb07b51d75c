// Package commands holds the handlers of the data and connection commands, a
// file for each family with its table at the top.
//
// A handler reads its arguments, calls the keyspace and writes a reply. It checks
// everything before it changes anything, and in Redis's order, since that decides
// which error a client sees. Dispatch does the rest.
package commands

import (
	"slices"

	"github.com/redpoll/redpoll/internal/engine"
)

// Register adds the commands to a table.
func Register(t *engine.Table) {
	t.Register(engine.GroupString, slices.Concat(stringCommands, comparingCommands, setStringCommands, counterCommands, lcsCommands))
	t.Register(engine.GroupBitmap, slices.Concat(bitmapCommands, bitfieldCommands))
	t.Register(engine.GroupList, slices.Concat(listCommands, listPopCommands))
	t.Register(engine.GroupHash, slices.Concat(hashCommands, hsetexCommands, fieldDeadlineCommands))
	t.Register(engine.GroupSet, slices.Concat(setCommands, setAlgebraCommands))
	t.Register(engine.GroupSortedSet, slices.Concat(zsetCommands, zsetRangeCommands, zsetPopCommands, zsetAlgebraCommands))
	t.Register(engine.GroupStream, streamCommands)
	t.Register(engine.GroupGeo, geoCommands)
	t.Register(engine.GroupHyperLogLog, hyperLogLogCommands)
	t.Register(engine.GroupGeneric, slices.Concat(keyCommands, expireCommands, scanCommands, sortCommands, objectCommands, dumpCommands, migrateCommands))
	t.Register(engine.GroupConnection, slices.Concat(connectionCommands, clientCommands))
	t.Register(engine.GroupServer, slices.Concat(databaseCommands, aboutCommands, introspectionCommands, restoreAskingCommands))
	t.Register(engine.GroupCluster, clusterCommands())
}

// Short names keep each entry of a table on two lines.
type (
	call    = engine.Call
	command = engine.Command
	handler = func(*call) error
)

const (
	reads    = engine.ReadOnly
	writes   = engine.Write
	grows    = engine.Write | engine.DenyOOM // refused when memory is full
	fast     = engine.Fast                   // as Redis flags it
	brief    = engine.Brief                  // not fast to Redis, yet as cheap as its request and reply are short
	blocks   = engine.Blocking
	anytime  = engine.Loading | engine.Stale
	noScript = engine.NoScript

	// What a command does with a key. Access is showing its contents, which takes the right to read it.
	inspect   = engine.RO // reads only its type, size or deadline
	access    = engine.RO | engine.Access
	insert    = engine.RW | engine.Insert // adds, and changes nothing that is there
	update    = engine.RW | engine.Update
	modify    = engine.RW | engine.Access | engine.Update // updates and shows
	remove    = engine.RW | engine.Delete                 // some of its contents
	take      = engine.RW | engine.Access | engine.Delete // removes and shows
	overwrite = engine.OW | engine.Update                 // whatever it held
	destroy   = engine.RM | engine.Delete                 // the whole key

	onKeys          = engine.CatKeyspace
	onKeysDangerous = onKeys | engine.CatDangerous
)

func key(flags engine.KeyFlags) []engine.KeySpec { return engine.Key(1, flags) }

func keysFrom(index int, flags engine.KeyFlags) []engine.KeySpec {
	return engine.KeyRange(index, -1, 1, flags)
}

func twoKeys(first, second engine.KeyFlags) []engine.KeySpec {
	return append(engine.Key(1, first), engine.Key(2, second)...)
}
