package replication

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/resp"
)

// An applier runs the master's stream. Only whole commands and transactions are
// run and counted, so a broken link never leaves half of one.
type applier struct {
	*session
	replayer *engine.Replayer
	parser   resp.Parser

	input         streamBuffer
	inTransaction bool
	congested     bool
	acks          acks
}

// stream applies what the master sends until the connection ends.
func (s *session) stream(ctx context.Context, hangUp func()) error {
	n, e := s.node, s.node.engine
	a := &applier{session: s, parser: resp.Parser{MaxBulk: keyspace.MaxValueBytes}, acks: acks{durable: -1}}
	if err := s.update(ctx, func() {
		a.replayer = e.NewReplayer(n.streamDB)
		s.client = a.replayer.AsMaster(engine.Peer{Addr: s.conn.RemoteAddr().String(), LocalAddr: s.conn.LocalAddr().String(), FD: -1}, hangUp)
		s.state, s.ordered, s.heard, s.problem = linkUp, false, e.Now(), ""
		a.acks.noteProgress(n)
		n.Reconfigure()
	}); err != nil {
		return err
	}
	defer a.replayer.Close()
	defer s.every(transferTick, func() error { return a.acknowledge(false) })()
	defer hangUp() // or an acknowledgement that is stuck would hold up the rest
	err := a.acknowledge(true)
	for err == nil {
		if err = a.read(ctx); err == nil {
			err = a.applyAll()
		}
	}
	return err
}

func (a *applier) read(ctx context.Context) error {
	// The master's buffer is the place for what this disk cannot take yet.
	for a.congested {
		time.Sleep(time.Millisecond)
		if err := a.update(ctx, func() { a.congested = a.node.store.Congested() }); err != nil {
			return err
		}
	}
	return a.input.fill(a.in, a.parser.Needed())
}

// applyAll applies the commands that have come in full.
func (a *applier) applyAll() error {
	in, args := &a.input, make([][]byte, 0, 16) // Kept, they would keep a large buffer alive.
	for {
		var size int
		var err error
		switch args, size, err = a.parser.Parse(in.bytes[in.parsed:], args[:0]); {
		case err != nil || len(args) > 0 && size > 0 && !a.parser.Verbatim:
			return errors.Join(a.run(), errors.New("the master's stream is malformed"))
		case size == 0:
			// Only a Redpoll master waits to hear of each batch.
			awaited := in.whole > in.applied && a.history != ""
			if err := a.run(); err != nil || !awaited {
				return err
			}
			return a.acknowledge(true)
		case len(args) > 0:
			if err := a.inspect(args); err != nil {
				return err
			}
		}
		if in.parsed += size; !a.inTransaction {
			in.whole = in.parsed
		}
	}
}

func (a *applier) inspect(args [][]byte) error {
	if err := a.replayer.Vet(args); err != nil {
		return errors.Join(a.run(), stoppedBy(err))
	}
	switch name := args[0]; {
	case engine.Is(name, "multi"):
		a.inTransaction = true
	case engine.Is(name, "exec"):
		a.inTransaction = false
	case engine.Is(name, "replconf"):
		// GETACK's answer leaves out its own bytes.
		return cmp.Or(a.run(), a.acknowledge(true))
	}
	return nil
}

func stoppedBy(err error) error {
	return refusal{fmt.Errorf("stopped at a command of the master's: %w", err)}
}

// run applies the whole units that are buffered, and passes them on.
func (a *applier) run() error {
	n, commands := a.node, a.input.bytes[a.input.applied:a.input.whole]
	if a.input.applied = a.input.whole; len(commands) == 0 {
		return nil
	}
	applied := false
	err := a.replayer.Run(commands, func() {
		applied = true
		n.extendStream(commands)
		n.streamDB, a.heard, a.congested = a.client.DB().Index, n.engine.Now(), n.store.Congested()
		a.acks.noteProgress(n)
	})
	switch {
	case err != nil:
		// Some of them ran, so the data is at no offset of the stream.
		n.engine.Do(func() {
			if n.link == a.link {
				n.disownStream()
			}
		})
		return stoppedBy(err)
	case !applied:
		return errors.New("the connection was killed")
	}
	return nil
}
