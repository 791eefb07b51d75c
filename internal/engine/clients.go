package engine

import (
	"cmp"
	"maps"
	"slices"
)

// Client returns the client with an ID, or nil.
func (e *Engine) Client(id int64) *Client { return e.clients[id] }

// Clients returns all clients, oldest first.
func (e *Engine) Clients() []*Client {
	return slices.SortedFunc(maps.Values(e.clients), func(a, b *Client) int { return cmp.Compare(a.ID, b.ID) })
}

const errProtectedMode Error = "DENIED Redpoll is running in protected mode: it has no password, so it serves only " +
	"this machine. Set one with --requirepass, or from this machine with CONFIG SET requirepass. " +
	"To serve anyone who can reach the port, set protected-mode to no."

// register admits a new client, or tells it why not.
func (e *Engine) register(c *Client) {
	cfg := e.Config()
	c.db, c.User, c.Authenticated = e.Keyspace.DB(0), e.Users.Default(), e.Open()
	switch {
	case len(e.clients)+e.handshakes >= cfg.MaxClients:
		c.Reply.Error("ERR max number of clients reached")
	case cfg.ProtectedMode && e.Open() && !c.Peer.Local:
		c.Reply.Error(errProtectedMode.Error())
	default:
		if e.enrol(c); c.Peer.CertificateName != "" {
			e.Users.Certify(c)
		}
		e.Stats.Connections++
		return
	}
	e.Stats.RejectedConnections++
	c.Quit()
}

func (e *Engine) enrol(c *Client) {
	e.lastClientID++
	c.ID, c.created, c.lastActive = e.lastClientID, e.Keyspace.Now(), e.Keyspace.Now()
	e.clients[c.ID] = c
}

// checkClients drops the clients that have been idle or behind for too long.
func (e *Engine) checkClients() {
	timeout := int64(e.Config().Timeout) * 1000
	for _, c := range e.clients {
		if unsent := c.outboxBytes.Load(); unsent != c.unsentAtCheck {
			c.unsentAtCheck, c.lastActive = unsent, e.Keyspace.Now() // It is reading a long reply.
		}
		if timeout > 0 && e.Keyspace.Now()-c.lastActive > timeout && c.Role == RoleNormal && !c.stuck() && !c.held && !c.Subscribed() && !c.Monitoring {
			c.Kill()
		} else if c.overSoftSince != 0 {
			c.checkOutputLimit()
		}
	}
}

// BeginHandshake keeps a place under maxclients for a connection that is not yet a client,
// or counts it as rejected. It takes the lock, and does not wait for a script to end.
func (e *Engine) BeginHandshake() (admitted bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.clients)+e.handshakes >= e.Config().MaxClients {
		e.Stats.RejectedConnections++
		return false
	}
	e.handshakes++
	return true
}

// EndHandshake gives the place up. It takes the lock.
func (e *Engine) EndHandshake() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.handshakes--
}
