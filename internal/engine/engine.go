// Package engine runs commands: it owns the command table, the clients,
// transactions, blocking and the log of effects. It does no I/O. A transport
// feeds it bytes through a Lane, and other packages register the commands.
//
// Invariant: one lock guards all of it, and the keyspace. A Lane takes that lock
// once for a whole batch of requests, so every command and transaction is atomic
// and no handler ever locks.
package engine

import (
	"crypto/rand"
	"encoding/hex"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/resp"
)

// An Engine is the state of one server. Unless a method says otherwise, it may
// be called only with the lock held, as it is in a handler, or before the first Lane runs.
type Engine struct {
	Keyspace *keyspace.Keyspace
	Commands Table
	Users    Users
	Stats    Stats
	Logger   *slog.Logger
	// OnKeyEvent publishes a keyspace event.
	OnKeyEvent func(db int, key []byte, event keyspace.Event, fields [][]byte)
	// OnCommand, unless nil, is shown each command that runs.
	OnCommand func(c *Client, command *Command, args [][]byte)
	// OnSlow follows a command that took as long as a setting of SLOWLOG or LATENCY, and OnDelay other such work.
	OnSlow  func(c *Client, command *Command, args [][]byte, took time.Duration)
	OnDelay func(event string, took time.Duration)

	mu          sync.Mutex
	config      atomic.Pointer[config.Config] // lanes read it without the lock
	open        atomic.Bool
	configHooks []ConfigHook
	lullWanted  atomic.Bool
	atLull      func()
	background  atomic.Int32
	computing   atomic.Int32
	clock       func() time.Time
	now         time.Time
	buffers     resp.Pool

	closed     bool
	replaying  bool
	clockStale bool // a command has run that may have taken long
	stopwatch  stopwatch
	timesAll   bool
	slowFrom   time.Duration

	clients      map[int64]*Client
	handshakes   int // connections that are not clients yet
	lastClientID int64
	resetHooks   []func(*Client)
	lane         *Lane   // the one that holds the lock, if it is a lane
	running      *Client // whose command is running
	calls        [maxCallDepth]Call
	began        [maxCallDepth]time.Duration // of each call that is timed
	depth        int
	retrying     bool // commands that had blocked

	admission admission
	safety    safety
	log       effectLogs
	spareTx   *transaction
	watchers  map[dbKey][]*Client
	blocking  blocking
	upkeep    upkeep

	script      Script
	overrun     overrun
	scriptEnded sync.Cond

	memory       memoryLimit
	tracker      tracker
	commandStats [maxCommands]CommandStats
}

// dbKey is a key's name in one database.
type dbKey struct {
	db   int
	name string
}

// New returns an engine with no data, and only the commands of transactions.
func New(cfg *config.Config, clock func() time.Time, logger *slog.Logger) *Engine {
	e := &Engine{
		Logger: logger, clock: clock, stopwatch: stopwatch{origin: time.Now()},
		clients:  map[int64]*Client{},
		watchers: map[dbKey][]*Client{},
		blocking: newBlocking(),
		tracker:  tracker{readers: map[string][]int64{}, prefixes: map[string]*broadcast{}},
		upkeep:   upkeep{sooner: make(chan struct{}, 1)},
	}
	e.Keyspace = keyspace.New(cfg.Databases, observer{e})
	e.scriptEnded.L = &e.mu
	e.SetConfig(cfg)
	for gate := range gateCount {
		e.safety.gates[gate] = Ungated
	}
	e.safety.safe = Ungated
	e.readClock()
	e.OnTick(e.Keyspace.SweepStreams)
	e.Commands.Register(GroupTransactions, transactionCommands)
	return e
}

// Close frees the data. No lane may run after it.
func (e *Engine) Close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed = true
	if e.overrun.stop != nil {
		e.overrun.stop()
	}
	e.Keyspace.Close()
}

// Do takes the lock and calls f, which runs between commands.
func (e *Engine) Do(f func()) {
	e.lockIdle()
	defer e.mu.Unlock()
	e.readClock()
	f()
}

// Inspect is Do for an f that changes nothing, and need not wait for a script to end.
// It does nothing once the engine is closed.
func (e *Engine) Inspect(f func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.closed {
		e.readClock()
		f()
	}
}

// Unlocked, called within Do, lets go of the lock while f runs.
func (e *Engine) Unlocked(f func()) {
	e.mu.Unlock()
	defer e.lockIdle()
	f()
}

// NewID returns 40 random hex digits, the form of Redis's ids.
func NewID() string {
	var id [20]byte
	_, _ = rand.Read(id[:]) // It never fails.
	return hex.EncodeToString(id[:])
}

// OnReset adds a function that clears what a package keeps for a client, on
// RESET and when the client goes.
func (e *Engine) OnReset(hook func(*Client)) { e.resetHooks = append(e.resetHooks, hook) }
