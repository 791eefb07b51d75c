package replication

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/rdb"
	"github.com/redpoll/redpoll/internal/resp"
	"github.com/redpoll/redpoll/persistence"
)

const transferTick = 100 * time.Millisecond

// spillBytes is how much of the stream a full sync keeps in memory. It is well
// within the buffer limit, which applies from the moment that the sync ends.
func (n *Node) spillBytes() int64 {
	const most = 4 << 20
	limit := n.engine.Config().OutputLimits.Replica
	return min(most, cmp.Or(limit.HardBytes/2, most), cmp.Or(limit.SoftBytes/2, most))
}

// A transfer is a full sync, on the master's side: a snapshot goes to a file, and
// from there to the replica. What is written meanwhile spills to a second file, so
// that however long the replica takes, the sync need not start over.
type transfer struct {
	node    *Node
	replica *replica
	cancel  context.CancelFunc
	nudged  chan struct{}

	// The engine's lock guards these.
	outgoing []byte
	acked    bool
	progress time.Time

	// The goroutine's own.
	snapshot         io.Reader // what is left to send, once there is one
	spill            persistence.File
	spilled, drained int64
	lagAtLoad        int64 // how far behind the replica was when it had loaded the snapshot
}

func (t *transfer) nudge() {
	select {
	case t.nudged <- struct{}{}:
	default:
	}
}

func (t *transfer) takeAck() {
	t.acked, t.progress = true, t.node.engine.Now()
	t.nudge()
}

// send queues bytes for the replica. The lock is held.
func (t *transfer) send(p []byte) {
	t.outgoing = append(t.outgoing, p...)
	t.replica.client.Notice()
}

func (t *transfer) pump(out *resp.Buffer) {
	if len(t.outgoing) > 0 {
		out.Append(t.outgoing)
		t.outgoing, t.progress = t.outgoing[:0], t.node.engine.Now()
		t.nudge()
	}
}

func (n *Node) startTransfer(r *replica) {
	ctx, cancel := context.WithCancel(context.Background())
	t := &transfer{node: n, replica: r, cancel: cancel, nudged: make(chan struct{}, 1), progress: n.engine.Now()}
	r.state, r.transfer = awaitingSnapshot, t
	n.engine.Logger.Info("a replica needs a full sync", "replica", r.address())
	n.running.Go(func() {
		defer cancel()
		defer n.engine.InBackground()()
		if err := t.run(ctx); err != nil {
			n.engine.Do(func() {
				if !r.client.Closing() {
					n.drop(r, "its full sync failed: "+err.Error())
				}
			})
		}
	})
}

// begin is called with the lock held, at the instant of the snapshot.
func (t *transfer) begin() []rdb.Aux {
	n, r := t.node, t.replica
	if r.client.Closing() {
		return nil
	}
	if !n.streaming {
		n.startStream(n.backlog.end)
	}
	if n.leading {
		n.engine.SetStream(n.streamEffects) // which starts with a SELECT
		n.steps.frozen = n.backlog.end
		n.steps.addMilestone(n.backlog.end, n.engine)
	}
	n.trustWithNovelties(r)
	if r.state, r.sent = receivingSnapshot, n.backlog.end; !r.silent {
		t.send(fmt.Appendf(nil, "+FULLRESYNC %s %d\r\n", n.id, r.sent))
	}
	return []rdb.Aux{{Name: auxStreamDB, Value: strconv.Itoa(n.streamDB)}}
}

const auxStreamDB = "repl-stream-db"

type exported struct {
	file      persistence.File
	size      int64
	err       error
	libraries []string // in place of a file
}

func (t *transfer) run(ctx context.Context) (err error) {
	e, store := t.node.engine, t.node.store
	if t.spill, err = store.TempFile(); err != nil {
		return err
	}
	ready := make(chan exported, 1)
	var export exported
	defer func() {
		if t.cancel(); ready != nil {
			export = <-ready
		}
		if err = errors.Join(err, t.spill.Close()); export.file != nil {
			err = errors.Join(err, export.file.Close())
		}
	}()
	go func(ready chan<- exported) {
		var x exported
		if t.replica.withoutKeys {
			e.Do(func() {
				if t.begin(); !t.replica.withoutLibraries {
					x.libraries = e.Keyspace.Libraries.Sources()
				}
			})
		} else {
			x.file, x.size, x.err = store.Export(ctx, t.replica.dialect(), t.begin)
		}
		ready <- x
	}(ready)

	ticker := time.NewTicker(transferTick)
	defer ticker.Stop()
	buffer := make([]byte, pumpBytes)
	for done, lastSign := false, time.Now(); !done && err == nil; {
		select {
		case <-ctx.Done():
			return nil
		case export = <-ready:
			ready, err = nil, export.err
			t.snapshot = export.framed()
		case <-t.nudged:
		case <-ticker.C:
			// Line feeds tell the replica that the master is still there.
			if t.snapshot == nil && time.Since(lastSign) >= time.Second {
				lastSign = time.Now()
				e.Do(func() { t.send([]byte("\n")) })
			}
		}
		if err == nil {
			done, err = t.advance(ctx, buffer)
		}
	}
	return err
}

// framed returns the snapshot as it is sent. With no file, that is one with no keys.
func (x exported) framed() io.Reader {
	var body io.Reader
	if x.file != nil {
		body = io.NewSectionReader(x.file, 0, x.size)
	} else {
		file := rdb.NewEncoder(nil, keyspace.Outline{Libraries: x.libraries}, rdb.Redis).Take(true)
		body, x.size = bytes.NewReader(file), int64(len(file))
	}
	return io.MultiReader(bytes.NewReader(fmt.Appendf(nil, "$%d\r\n", x.size)), body)
}

// advance spills what has piled up, and queues the next piece if the last has gone.
func (t *transfer) advance(ctx context.Context, buffer []byte) (done bool, err error) {
	n, r := t.node, t.replica
	var piled []byte
	var hungry bool
	n.engine.Do(func() {
		if ctx.Err() != nil || r.state == awaitingSnapshot {
			return
		}
		// A replica that is loading takes nothing, but shows that it lives with line feeds.
		if t.snapshot == nil || r.state == online && r.client.State().IdleSeconds == 0 {
			t.progress, r.heard = n.engine.Now(), n.engine.Now()
		}
		if n.engine.Now().Sub(t.progress) > n.timeout() {
			err = errors.New("it timed out")
		}
		if t.losingGround() {
			n.engine.Stats.OutputLimitDrops++
			err = errors.New("it is past its output buffer limit")
		}
		if hungry = len(t.outgoing) == 0; n.backlog.end-r.sent > n.spillBytes() {
			piled = buffer[:0]
			r.sent = n.backlog.read(r.sent, len(buffer), func(p []byte) { piled = append(piled, p...) })
			n.trim()
			t.nudge()
		} else if done = hungry && r.state == online && t.drained == t.spilled && (t.acked || r.silent || r.snapshotOnly); done {
			t.finish()
		}
	})
	if done || err != nil {
		return done, err
	}
	if len(piled) > 0 {
		if _, err := t.spill.WriteAt(piled, t.spilled); err != nil {
			return false, err
		}
		t.spilled += int64(len(piled))
	}
	if !hungry || t.snapshot == nil {
		return false, nil
	}
	size, err := io.ReadFull(t.snapshot, buffer)
	sentAll := errors.Is(err, io.EOF)
	if sentAll {
		size, err = io.NewSectionReader(t.spill, t.drained, t.spilled-t.drained).Read(buffer)
		t.drained += int64(size)
	}
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return false, err
	}
	n.engine.Do(func() {
		if t.send(buffer[:size]); sentAll && r.state != online {
			r.state, r.heard = online, n.engine.Now()
			t.nudge()
		}
	})
	return false, nil
}

// losingGround reports whether the replica has fallen a buffer limit further behind
// since it loaded the snapshot. Its spill would grow until the disk was full. The lock is held.
func (t *transfer) losingGround() bool {
	n, r := t.node, t.replica
	lag, limit := t.spilled-t.drained+n.backlog.end-r.sent, n.engine.Config().OutputLimits.Replica.HardBytes
	if !t.acked && (!r.silent || r.state != online) {
		t.lagAtLoad = lag
	}
	return limit > 0 && lag-t.lagAtLoad-n.largest.size > max(limit, n.engine.Config().BacklogBytes)
}

// finish has the replica read from the backlog. The lock is held.
func (t *transfer) finish() {
	n, r := t.node, t.replica
	if r.snapshotOnly {
		r.client.Quit()
		return
	}
	r.transfer, r.overSoftSince = nil, n.engine.Now()
	r.client.Notice()
	n.checkStep(r)
	n.updateGate()
	n.checkHealthy()
	n.engine.Logger.Info("a replica is online", "replica", r.address())
}
