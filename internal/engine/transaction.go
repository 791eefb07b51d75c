package engine

const transactionFlags = NoScript | Loading | Stale

var transactionCommands = []Command{
	{Name: "multi", Arity: 1, Flags: transactionFlags | Fast | AllowBusy | Immediate, Run: multi,
		Since: "1.2.0", Summary: "Queues the commands that follow, until EXEC."},
	{Name: "exec", Arity: 1, Flags: transactionFlags | SkipSlowlog | Immediate | Brief, Run: exec,
		Since: "1.2.0", Summary: "Runs the queued commands as one atomic unit."},
	{Name: "discard", Arity: 1, Flags: transactionFlags | Fast | AllowBusy | Immediate, Run: discard,
		Since: "2.0.0", Summary: "Drops the queued commands."},
	{Name: "watch", Arity: -2, Flags: transactionFlags | Fast | AllowBusy | Immediate, Keys: KeyRange(1, -1, 1, RO), Run: watch,
		Since: "2.2.0", Syntax: "key:key ...", Summary: "Makes the next EXEC fail if one of the keys changes first."},
	{Name: "unwatch", Arity: 1, Flags: transactionFlags | Fast | AllowBusy, Run: unwatch,
		Since: "2.2.0", Summary: "Stops watching all keys."},
}

// A transaction is the state between MULTI and EXEC.
type transaction struct {
	savedArgs
	queue    []request
	saved    int   // how many of those were copied out of their batch
	flags    Flags // of all its commands
	rejected bool  // a command could not be queued
}

func (t *transaction) enqueue(r *request) {
	t.flags |= r.flags()
	queued := extend(&t.queue)
	queued.command, queued.args, queued.wire, queued.hints = r.command, r.args, r.wire, r.hints
}

// outliveBatch copies what was queued in the batch that is ending. Most
// transactions arrive whole, and are never copied.
func (t *transaction) outliveBatch() {
	for ; t.saved < len(t.queue); t.saved++ {
		r := &t.queue[t.saved]
		r.args, r.wire, r.hints = t.save(r.args), nil, hintRange{}
	}
}

func multi(c *Call) error {
	if c.Client.tx != nil {
		return Error("ERR MULTI calls can not be nested")
	}
	if c.Client.tx, c.Engine.spareTx = c.Engine.spareTx, nil; c.Client.tx == nil {
		c.Client.tx = new(transaction)
	}
	c.Reply.OK()
	return nil
}

func discard(c *Call) error {
	if c.Client.tx == nil {
		return Error("ERR DISCARD without MULTI")
	}
	c.Engine.endTransaction(c.Client)
	c.Reply.OK()
	return nil
}

func exec(c *Call) error {
	e, client, tx := c.Engine, c.Client, c.Client.tx
	if tx == nil {
		return Error("ERR EXEC without MULTI")
	}
	defer e.endTransaction(client)
	c.logged = true
	if tx.rejected {
		return Error("EXECABORT Transaction discarded because of previous errors.")
	}
	// A watched key whose deadline has passed has changed, swept or not.
	for _, key := range client.watched {
		e.keyExists(key.db, key.name)
	}
	if client.watchFailed {
		client.needs = e.Position() // The failure tells of another's write.
		c.Reply.NullArray()
		return nil
	}
	e.unwatchAll(client)
	c.Reply.Array(len(tx.queue))
	for i := range tx.queue {
		if err := client.permit(InTransaction, &tx.queue[i]); err != nil {
			e.refused(client, &tx.queue[i], errRevoked(err))
		} else {
			e.call(client, &tx.queue[i])
		}
	}
	return nil
}

func (e *Engine) endTransaction(c *Client) {
	const maxSpareRequests = 256
	if tx := c.tx; tx != nil && tx.saved == 0 && len(tx.queue) <= maxSpareRequests {
		tx.queue, tx.flags, tx.rejected = tx.queue[:0], 0, false
		e.spareTx = tx
	}
	c.tx = nil
	e.unwatchAll(c)
}
