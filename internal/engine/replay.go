package engine

// A Replayer runs commands from a log, through the same dispatch as any client's.
// Its methods take the lock themselves.
type Replayer struct {
	lane   *Lane
	client *Client
}

// NewReplayer returns a replayer that tells failed of each command that returns an error.
func (e *Engine) NewReplayer(failed func(args [][]byte, err error)) *Replayer {
	lane := e.NewLane(func() {})
	c := lane.newClient(Peer{FD: -1})
	c.internal, c.Authenticated, c.replyMode, c.db, c.onError = true, true, ReplyOff, e.Keyspace.DB(0), failed
	return &Replayer{lane, c}
}

// Run runs whole commands: at most MaxFeedBytes of them, or a single one.
func (r *Replayer) Run(commands []byte) {
	for r.lane.Feed(r.client, commands); r.lane.Pending(); {
		r.lane.Run()
	}
}

// Close drops a transaction that was left open.
func (r *Replayer) Close() { r.lane.Disconnect(r.client) }
