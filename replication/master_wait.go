package replication

import (
	"context"
	"slices"
	"time"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/numeric"
	"github.com/redpoll/redpoll/internal/resp"
)

// A waiter is a WAIT or a WAITAOF.
type waiter struct {
	engine.Suspension
	position       int64
	replicas       int64
	durable, local bool
}

const errNotLogging engine.Error = "ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled."

func (n *Node) wait(c *engine.Call) error {
	if !n.leading {
		return engine.Error("ERR WAIT cannot be used with replica instances. Please also note that since Redis 4.0 if a replica is " +
			"configured to be writable (which is not the default) writes to replicas are just local and are not propagated.")
	}
	replicas, err := c.Int(1)
	if err != nil {
		return err
	}
	deadline, err := c.Deadline(2)
	if err != nil {
		return err
	}
	n.await(c, waiter{replicas: replicas}, deadline)
	return nil
}

func (n *Node) waitaof(c *engine.Call) error {
	local, err := c.Int(1)
	replicas, isCount := numeric.ParseInt(c.Args[2])
	deadline, deadlineErr := c.Deadline(3)
	switch {
	case err != nil:
		return err
	case local < 0 || local > 1:
		return engine.Error("ERR value is out of range, value must between 0 and 1")
	case !isCount || replicas < 0:
		return engine.Error("ERR value is out of range, must be positive")
	case deadlineErr != nil:
		return deadlineErr
	case !n.leading:
		return engine.Error("ERR WAITAOF cannot be used with replica instances. Please also note that writes to replicas are just local and are not propagated.")
	case local == 1 && !c.Engine.Config().AppendOnly:
		return errNotLogging
	}
	n.await(c, waiter{replicas: replicas, durable: true, local: local == 1}, deadline)
	return nil
}

func (n *Node) await(c *engine.Call, w waiter, deadline int64) {
	if w.position = c.Client.LastWrite; !c.MayBlock() || n.satisfies(w) {
		n.report(w)(c.Reply)
		return
	}
	w.Suspension = c.Suspend(deadline, n.report(w))
	if n.waiters = append(n.waiters, w); w.local {
		n.store.SyncSoon(w.position)
	}
	if n.having(w) < w.replicas {
		n.solicit()
	}
}

// having counts the replicas that have what a waiter waits for.
func (n *Node) having(w waiter) (count int64) {
	for _, r := range n.replicas {
		if r.state == online && (w.durable && r.durablePosition >= w.position || !w.durable && max(r.position, 0) >= w.position) {
			count++
		}
	}
	return count
}

func (n *Node) satisfies(w waiter) bool {
	return n.having(w) >= w.replicas && (!w.local || n.store.IsSynced(w.position))
}

func (n *Node) report(w waiter) func(*resp.Writer) {
	return func(reply *resp.Writer) {
		if w.durable {
			reply.Array(2)
			reply.Flag(n.store.IsSynced(w.position))
		}
		reply.Int(n.having(w))
	}
}

func (n *Node) resumeWaiters() {
	n.waiters = slices.DeleteFunc(n.waiters, func(w waiter) bool {
		if w.local && !n.engine.Config().AppendOnly {
			w.Resume(errNotLogging, nil)
		} else if n.satisfies(w) {
			w.Resume(nil, n.report(w))
		}
		return !w.Waiting()
	})
}

// AwaitReplicas gives the replicas until shutdown-timeout to take all of the
// stream, while writes are paused and ctx lasts. It takes the lock.
func (n *Node) AwaitReplicas(ctx context.Context) {
	e := n.engine
	var target int64
	e.Do(func() {
		if target = n.backlog.end; n.steps.solicited == target {
			n.steps.solicited = 0
		}
		n.solicit()
	})
	behind := func(r *replica) bool { return r.state == online && !r.silent && r.acked < target }
	for deadline := time.Now().Add(time.Duration(e.Config().ShutdownSeconds) * time.Second); ctx.Err() == nil; time.Sleep(time.Millisecond) {
		waiting := false
		if e.Do(func() { waiting = slices.ContainsFunc(n.replicas, behind) }); !waiting {
			return
		}
		if time.Now().After(deadline) {
			e.Logger.Warn("stopping although a replica is behind")
			return
		}
	}
}
