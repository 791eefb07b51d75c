package engine

import (
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/resp"
)

// A Peer describes the other end of a connection.
type Peer struct {
	Addr, LocalAddr string
	// FD is the socket's descriptor, or -1 if the transport does not know it.
	FD   int
	Unix bool
	// Local is set if the peer is on this machine.
	Local bool
	// CertificateName is the user that its TLS certificate names, if tls-auth-clients-user asks for that.
	CertificateName string
}

// A ReplyMode is a state of CLIENT REPLY.
type ReplyMode uint8

// The reply modes.
const (
	ReplyOn ReplyMode = iota
	ReplyOff
	ReplySkip // the next command's reply
)

// A Role is what a connection is for.
type Role uint8

// The roles.
const (
	RoleNormal Role = iota
	RoleReplica
	RoleMaster
)

// ClientStats counts what one client has done.
type ClientStats struct{ Commands, InputBytes, OutputBytes, Reads int64 }

// A Client is the state of one connection.
type Client struct {
	ID                        int64
	Peer                      Peer
	Name, LibName, LibVersion string
	// Authenticated is set once the client has given the password, or if none was
	// needed when it came.
	Authenticated bool
	// User is nil for a client that replays a log, which no rule binds.
	User *User
	// Subscriptions are counted here, and kept by whoever serves them.
	Subscriptions struct{ Channels, Patterns, Shards int }
	Role          Role
	// Monitoring is set by MONITOR, and the others by CLIENT NO-EVICT and NO-TOUCH.
	Monitoring, NoEvict, NoTouch bool
	// Source, if set, adds to the output whenever all before has been sent, and reports
	// whether it has more. Its owner calls Notice when it has something new.
	Source func(out *resp.Buffer) (more bool)
	Stats  ClientStats
	// LastWrite is the position of its last change.
	LastWrite int64
	// Reply is the output that the transport has not taken yet. Only the client's
	// own commands write to it; others use Push.
	Reply resp.Writer

	engine         *Engine
	db             *keyspace.DB
	created        int64
	lastActive     int64
	lastCommand    *Command
	replyMode      ReplyMode
	unmuted        bool // the running command has turned replies on
	deferredPushes resp.Buffer
	unsentAtCheck  int64
	overSoftSince  int64
	tx             *transaction
	tracking       *Tracking
	prefixBytes    int // what its tracking prefixes take
	watched        []dbKey
	watchFailed    bool
	waiter         *waiter
	overran        bool  // its script is part-way, and so is its reply
	postponed      bool  // its next request waits for a pause to end
	needs          int64 // the position that Reply depends on
	pushed         bool  // and it holds a push, which may tell of any change
	onTurn         func()
	condemned      bool // what it holds must never be sent
	internal       bool // it replays a log
	onError        func(args [][]byte, err error)
	closing        bool // it runs no more commands, and goes once its output is sent
	killed         bool // it goes even if that cannot be sent

	connection
}

// DB returns the selected database.
func (c *Client) DB() *keyspace.DB { return c.db }

// Select selects a database.
func (c *Client) Select(db *keyspace.DB) { c.db = db }

// Subscribed reports whether the client has any subscription.
func (c *Client) Subscribed() bool {
	return c.Subscriptions.Channels|c.Subscriptions.Patterns|c.Subscriptions.Shards != 0
}

// SetReplyMode takes effect after the running command, whose reply is sent if the mode is on.
func (c *Client) SetReplyMode(mode ReplyMode) {
	if c.unmuted = mode == ReplyOn; mode != ReplySkip || c.replyMode != ReplyOff {
		c.replyMode = mode
	}
}

// Unsubscribe has other packages let go of the client.
func (c *Client) Unsubscribe() {
	for _, hook := range c.engine.resetHooks {
		hook(c)
	}
}

// Reset returns the client to the state of a new connection.
func (c *Client) Reset() {
	e := c.engine
	e.endTransaction(c)
	c.Unsubscribe()
	c.SetTracking(nil)
	c.NoEvict, c.NoTouch = false, false
	c.unmuted, c.replyMode = c.replyMode == ReplyOff, ReplyOn
	c.db, c.Name, c.Reply.RESP3 = e.Keyspace.DB(0), "", false
	c.User, c.Authenticated = e.Users.Default(), e.Open()
}

// Quit closes the connection once the replies so far are sent.
func (c *Client) Quit() {
	c.closing = true
	c.engine.stopWaiting(c)
	c.lane.attend(c)
}

// Kill closes the connection without waiting for it to take its output.
func (c *Client) Kill() {
	c.killed = true
	delete(c.engine.clients, c.ID)
	c.Quit()
}

// Closing reports whether the client has quit or was killed.
func (c *Client) Closing() bool { return c.closing }

// A ClientState is what CLIENT LIST shows beyond a Client's own fields.
type ClientState struct {
	AgeSeconds, IdleSeconds  int64
	LastCommand              *Command
	Queued                   int // -1 outside a transaction
	QueuedBytes, Watched     int
	Blocked, WatchFailed     bool
	Behind                   bool // its socket takes no more for now
	InputBytes, PendingBytes int
	MemoryBytes              int64
}

// State describes the client.
func (c *Client) State() ClientState {
	now := c.engine.Keyspace.Now()
	state := ClientState{
		AgeSeconds: (now - c.created) / 1000, IdleSeconds: (now - c.lastActive) / 1000,
		LastCommand: c.lastCommand, Queued: -1, Watched: len(c.watched),
		Blocked: c.stuck(), WatchFailed: c.watchFailed,
		Behind: c.behind, InputBytes: c.inputBytes, PendingBytes: c.pendingBytes(), MemoryBytes: c.memoryBytes(),
	}
	if c.tx != nil {
		state.Queued, state.QueuedBytes = len(c.tx.queue), c.tx.size
	}
	return state
}
