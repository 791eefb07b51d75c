package engine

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
