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

// An applier runs the master's stream. Only whole commands and transactions take
// effect and are counted, so a broken link never leaves half of one.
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
		peer := engine.Peer{Addr: s.conn.RemoteAddr().String(), LocalAddr: s.conn.LocalAddr().String(), FD: -1}
		// If an effect is lost, those before it in its batch leave the data at no offset of the stream.
		s.client = a.replayer.AsMaster(peer, hangUp, n.disownStream)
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
			if err := a.add(in.bytes[in.parsed:in.parsed+size], args); err != nil {
				return err
			}
		}
		if in.parsed += size; !a.inTransaction {
			in.whole = in.parsed
		}
	}
}

// add hands a command to the replayer.
func (a *applier) add(wire []byte, args [][]byte) error {
	name := args[0]
	// GETACK's answer leaves out its own bytes.
	if engine.Is(name, "replconf") {
		if err := cmp.Or(a.run(), a.acknowledge(true)); err != nil {
			return err
		}
	}
	if err := a.replayer.Add(wire, args); err != nil {
		return errors.Join(a.run(), stoppedBy(err))
	}
	a.inTransaction = a.inTransaction && !engine.Is(name, "exec") || engine.Is(name, "multi")
	return nil
}

// run runs what was added, and passes on as much of it as is whole.
func (a *applier) run() error {
	n, whole := a.node, a.input.bytes[a.input.applied:a.input.whole]
	if a.input.applied = a.input.whole; len(whole) == 0 && !a.inTransaction {
		return nil
	}
	applied := false
	err := a.replayer.Run(func() {
		applied = true
		n.extendStream(whole)
		n.streamDB, a.heard, a.congested = a.client.DB().Index, n.engine.Now(), n.store.Congested()
		a.acks.noteProgress(n)
	})
	switch {
	case err != nil:
		return stoppedBy(err)
	case !applied:
		return errors.New("the connection was killed")
	}
	return nil
}

func stoppedBy(err error) error {
	return refusal{fmt.Errorf("stopped at a command of the master's: %w", err)}
}
