package commands

import (
	"github.com/redpoll/redpoll/internal/engine"
)

// clusterCommands answers as a Redis without cluster mode does: clients probe for
// it, and tell a standalone server by the error.
func clusterCommands() []command {
	const (
		admin  = engine.Admin | engine.Stale | engine.NoAsyncLoading
		varies = engine.TipVaries
	)
	refused := func(name string, arity int, flags engine.Flags, tips string) command {
		return command{Name: name, Arity: arity, Flags: flags, Tips: tips, Since: "3.0.0", Summary: "Needs cluster mode, and so is refused.",
			Run: func(*call) error { return engine.Error("ERR This instance has cluster support disabled") }}
	}
	commands := []command{refused("asking", 1, fast, ""), refused("readonly", 1, anytime|fast, ""), refused("readwrite", 1, anytime|fast, "")}
	for i := range commands {
		commands[i].Categories = engine.CatConnection
	}
	trimSlots := refused("trimslots", -5, writes, "")
	trimSlots.Categories = onKeysDangerous
	return append(commands, trimSlots, command{Name: "cluster", Arity: -2, Since: "3.0.0", Summary: "Needs cluster mode, and so is refused.", Subcommands: []command{
		refused("addslots", -3, admin, ""),
		refused("addslotsrange", -4, admin, ""),
		refused("bumpepoch", 2, admin, varies),
		refused("count-failure-reports", 3, anytime|engine.Admin, varies),
		refused("countkeysinslot", 3, engine.Stale, ""),
		refused("delslots", -3, admin, ""),
		refused("delslotsrange", -4, admin, ""),
		refused("failover", -2, admin, ""),
		refused("flushslots", 2, admin, ""),
		refused("forget", 3, admin, ""),
		refused("getkeysinslot", 4, engine.Stale, varies),
		refused("help", 2, anytime, ""),
		refused("info", 2, anytime, varies),
		refused("keyslot", 3, anytime, ""),
		refused("links", 2, anytime, varies),
		refused("meet", -4, admin, ""),
		refused("migration", -4, admin, ""),
		refused("myid", 2, anytime, ""),
		refused("myshardid", 2, anytime, varies),
		refused("nodes", 2, anytime, varies),
		refused("replicas", 3, anytime|engine.Admin, varies),
		refused("replicate", 3, admin, ""),
		refused("reset", -2, engine.Admin|noScript|engine.Stale, ""),
		refused("saveconfig", 2, admin, ""),
		refused("set-config-epoch", 3, admin, ""),
		refused("setslot", -4, admin, ""),
		refused("shards", 2, anytime, varies),
		refused("slaves", 3, anytime|engine.Admin, varies),
		refused("slot-stats", -4, anytime, "nondeterministic_output request_policy:all_shards"),
		refused("slots", 2, anytime, varies),
		refused("syncslots", -3, admin, varies),
	}})
}
