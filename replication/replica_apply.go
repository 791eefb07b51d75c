package replication

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/resp"
)

const streamReadBytes = 128 << 10

// An applier runs the master's stream. Only whole commands and transactions are
// run and counted, so a broken link never leaves half of one.
type applier struct {
	*session
	replayer *engine.Replayer
	parser   resp.Parser
	args     [][]byte

	buffer []byte
	// Offsets in buffer: of what has run, of the last whole unit, and of what was parsed.
	ran, whole, parsed int
	inTransaction      bool
	congested          bool

	// The engine's lock guards these.
	offset   int64
	unsynced []milestone // offsets that are durable once their positions are
	durable  int64
	told     struct {
		durable int64
		at      time.Time
	}
}

// stream applies what the master sends until the connection ends.
func (s *session) stream(ctx context.Context, hangUp func()) error {
	n, e := s.node, s.node.engine
	a := &applier{session: s, parser: resp.Parser{MaxBulk: keyspace.MaxValueBytes}, durable: -1}
	if err := s.update(ctx, func() {
		a.replayer = e.NewReplayer(n.streamDB)
		s.client = a.replayer.AsMaster(engine.Peer{Addr: s.conn.RemoteAddr().String(), LocalAddr: s.conn.LocalAddr().String(), FD: -1}, hangUp)
		s.state, s.ordered, s.heard, s.problem = linkUp, false, e.Now(), ""
		a.note()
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
	if rest := a.buffer[a.ran:]; cap(a.buffer) > 4*streamReadBytes && len(rest) < streamReadBytes {
		a.buffer = slices.Clone(rest)
	} else if a.ran > 0 {
		a.buffer = append(a.buffer[:0], rest...)
	}
	a.ran, a.whole, a.parsed = 0, 0, a.parsed-a.ran
	held := len(a.buffer)
	if cap(a.buffer)-held < streamReadBytes/2 {
		a.buffer = slices.Grow(a.buffer, max(streamReadBytes, min(held, a.parser.Needed())))
	}
	n, err := a.in.Read(a.buffer[held:min(cap(a.buffer), held+streamReadBytes)])
	a.buffer = a.buffer[:held+n]
	return err
}

func (a *applier) applyAll() error {
	for {
		args, size, err := a.parser.Parse(a.buffer[a.parsed:], a.args[:0])
		switch a.args = args; {
		case err != nil || len(args) > 0 && size > 0 && !a.parser.Verbatim:
			return errors.Join(a.run(), errors.New("the master's stream is malformed"))
		case size == 0:
			// Only a Redpoll master waits to hear of each batch.
			if a.whole == a.ran {
				return nil
			}
			if err := a.run(); err != nil || a.history == "" {
				return err
			}
			return a.acknowledge(true)
		case len(args) > 0:
			if err := a.inspect(args); err != nil {
				return err
			}
		}
		if a.parsed += size; !a.inTransaction {
			a.whole = a.parsed
		}
	}
}

func (a *applier) inspect(args [][]byte) error {
	if err := a.replayer.Vet(args); err != nil {
		return errors.Join(a.run(), refusal{fmt.Errorf("stopped at a command of the master's: %w", err)})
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

// run applies the whole units that are buffered, and passes them on.
func (a *applier) run() error {
	n, commands := a.node, a.buffer[a.ran:a.whole]
	if a.ran = a.whole; len(commands) == 0 {
		return nil
	}
	applied := false
	err := a.replayer.Run(commands, func() {
		applied = true
		n.extendStream(commands)
		n.streamDB, a.heard, a.congested = a.client.DB().Index, n.engine.Now(), n.store.Congested()
		a.note()
	})
	switch {
	case err != nil:
		// Some of them ran, so the data is at no offset of the stream.
		n.engine.Do(func() {
			if n.link == a.link {
				n.disownStream()
			}
		})
		return refusal{fmt.Errorf("stopped at a command of the master's: %w", err)}
	case !applied:
		return errors.New("the connection was killed")
	}
	return nil
}

// note records how far the data has come. The lock is held.
func (a *applier) note() {
	n := a.node
	if a.offset = n.backlog.end; !n.engine.Config().AppendOnly {
		a.unsynced = a.unsynced[:0]
	} else if len(a.unsynced) < maxMilestones {
		a.unsynced = append(a.unsynced, milestone{offset: a.offset, position: n.engine.Position()})
	} else {
		a.unsynced[maxMilestones-1] = milestone{offset: a.offset, position: n.engine.Position()}
	}
}

// acknowledge tells the master the offset: now, or else if there is news of a sync or a second has passed.
func (a *applier) acknowledge(now bool) error {
	e := a.node.engine
	var words []string
	e.Do(func() {
		synced := 0
		for ; synced < len(a.unsynced) && a.node.store.IsSynced(a.unsynced[synced].position); synced++ {
			a.durable = a.unsynced[synced].offset
		}
		if a.unsynced = slices.Delete(a.unsynced, 0, synced); !now && a.durable == a.told.durable && e.Now().Sub(a.told.at).Abs() < time.Second {
			return
		}
		a.told.durable, a.told.at = a.durable, e.Now()
		if words = []string{"REPLCONF", "ACK", strconv.FormatInt(a.offset, 10)}; a.durable >= 0 {
			words = append(words, "FACK", strconv.FormatInt(a.durable, 10))
		}
	})
	if words == nil {
		return nil
	}
	return a.write(request(words...))
}
