package engine

import "strings"

// A Command is everything that is known of a command, declared beside its handler.
type Command struct {
	// Name is in lower case. Register turns a subcommand's into "parent|name".
	Name string
	// Arity counts the arguments with the name. If negative, it is a minimum.
	Arity int
	Flags Flags
	Keys  []KeySpec
	// FindKeys is for the few commands whose keys or their use depend on options.
	FindKeys func(args [][]byte) []KeyUse
	// Member is the position of an argument that is looked up inside the only
	// key, and so worth prefetching. If negative, it counts from the end.
	Member int
	// SecondMember is the position of another.
	SecondMember int
	Run          func(*Call) error
	Subcommands  []Command
	// ScriptFlags is for a Scripted command, and returns those of the script that a request names.
	ScriptFlags func(args [][]byte) ScriptFlags

	// Categories are those that the group and the flags do not imply.
	Categories Categories
	// Tips tell cluster clients how to route the command, separated by spaces.
	Tips string
	// Since is the version of Redis that introduced it.
	Since string
	// ReplacedBy is set if it is deprecated.
	ReplacedBy string
	// Syntax shows the arguments: [optional], <one | of>, a TOKEN, repeated ... .
	// A value's type follows a colon, as in count:int; without one it is a string.
	Syntax  string
	Summary string

	// Secrets returns the positions of the arguments that SLOWLOG and MONITOR must not show.
	Secrets func(args [][]byte) []int

	// Group and ID, which counts commands and subcommands from 0, are filled in by Register.
	ID      int
	Group   Group
	onlyKey int // the position of its key, if it always has just one
}

// Accepts reports whether the command takes that many arguments, with its name.
func (c *Command) Accepts(args int) bool { return args == c.Arity || c.Arity < 0 && args >= -c.Arity }

// Flags say how dispatch treats a command.
type Flags uint32

// COMMAND shows the flags up to AllowBusy, in this order.
const (
	Write Flags = 1 << iota
	ReadOnly
	DenyOOM
	Admin
	PubSub
	NoScript
	Blocking
	Loading
	Stale
	SkipMonitor
	SkipSlowlog
	Fast
	NoAuth
	NoMandatoryKeys
	NoAsyncLoading
	NoMulti
	MovableKeys
	AllowBusy

	// Brief commands are not Fast to Redis, yet take time only in proportion to
	// their request and reply. The clock is not read after a small one.
	Brief
	// Immediate commands run inside MULTI, instead of being queued.
	Immediate
	// WhileSubscribed commands are open to a RESP2 client that has subscribed.
	WhileSubscribed
	// Replicated commands change no data but reach the replicas, so a pause of writes holds them too.
	Replicated
	// Pushes marks commands whose replies are pushes, which CLIENT REPLY lets through.
	Pushes
	// Scripted commands run a script.
	Scripted
	// Protected commands run only where enable-debug-command allows.
	Protected
)

// Names returns the flags that COMMAND shows.
func (f Flags) Names() []string {
	return namesOf(uint32(f), "write readonly denyoom admin pubsub noscript blocking loading stale skip_monitor "+
		"skip_slowlog fast no_auth no_mandatory_keys no_async_loading no_multi movablekeys allow_busy")
}

func namesOf(set uint32, names string) (present []string) {
	for bit, name := range strings.Fields(names) {
		if set&(1<<bit) != 0 {
			present = append(present, name)
		}
	}
	return present
}

// Categories are the ACL categories of a command.
type Categories uint32

// The categories, in the order in which COMMAND shows them.
const (
	CatKeyspace Categories = 1 << iota
	CatRead
	CatWrite
	CatSet
	CatSortedSet
	CatList
	CatHash
	CatString
	CatArray
	CatBitmap
	CatHyperLogLog
	CatGeo
	CatStream
	CatPubSub
	CatAdmin
	CatFast
	CatSlow
	CatBlocking
	CatDangerous
	CatConnection
	CatTransaction
	CatScripting
)

// Names returns the categories without their "@".
func (c Categories) Names() []string {
	return namesOf(uint32(c), "keyspace read write set sortedset list hash string array bitmap hyperloglog geo stream "+
		"pubsub admin fast slow blocking dangerous connection transaction scripting")
}

func (f Flags) categories() (implied Categories) {
	for flag, category := range map[Flags]Categories{
		Write: CatWrite, ReadOnly: CatRead, Admin: CatAdmin | CatDangerous, PubSub: CatPubSub, Fast: CatFast, Blocking: CatBlocking,
	} {
		if f&flag != 0 {
			implied |= category
		}
	}
	if f&Scripted != 0 {
		implied &^= CatRead // What a script reads is judged command by command.
	}
	if f&Fast == 0 {
		implied |= CatSlow
	}
	return implied
}

// A Group is a family of commands, as COMMAND DOCS names it.
type Group struct {
	Name     string
	category Categories
}

// The groups.
var (
	GroupString       = Group{"string", CatString}
	GroupBitmap       = Group{"bitmap", CatBitmap}
	GroupList         = Group{"list", CatList}
	GroupHash         = Group{"hash", CatHash}
	GroupSet          = Group{"set", CatSet}
	GroupSortedSet    = Group{"sorted-set", CatSortedSet}
	GroupStream       = Group{"stream", CatStream}
	GroupGeo          = Group{"geo", CatGeo}
	GroupHyperLogLog  = Group{"hyperloglog", CatHyperLogLog}
	GroupScripting    = Group{"scripting", CatScripting}
	GroupGeneric      = Group{"generic", 0}
	GroupTransactions = Group{"transactions", CatTransaction}
	GroupPubSub       = Group{"pubsub", 0}
	GroupConnection   = Group{"connection", CatConnection}
	GroupServer       = Group{"server", 0}
	GroupCluster      = Group{"cluster", 0}
)

// Tips that many commands share.
const (
	TipVaries    = "nondeterministic_output"
	TipUnordered = "nondeterministic_output_order"
	TipAllNodes  = "request_policy:all_nodes response_policy:all_succeeded"
	TipAllShards = "request_policy:all_shards response_policy:all_succeeded"
)
