package replication

import (
	"slices"
	"sort"
	"time"

	"github.com/redpoll/redpoll/internal/engine"
)

// A replica that can be promoted is "in step" while it keeps up, and then no reply
// leaves until it has the write. So promoting it loses nothing, and a client reads
// its own writes there. Replicas acknowledge offsets and the engine waits on
// positions, so milestones translate between the two.
type steps struct {
	milestones []milestone
	// frozen is the offset up to which milestones may have been seen, and must not move.
	frozen    int64
	solicited int64
	// quorum is the position that sync-replicas replicas have.
	quorum   int64
	counting bool // towards it
}

// A milestone pairs an offset of the stream with the position that it brings the data to.
type milestone struct {
	offset, position int64
	made             time.Time
}

// step is one replica's standing.
type step struct {
	gating bool  // replies wait for it
	joined int64 // the offset from which they have
	// dueBack is when it may rejoin, if it keeps up until then.
	dueBack time.Time
}

const (
	maxMilestones = 1 << 16
	probation     = 3 * time.Second
)

// addMilestone notes that the stream up to an offset covers the present position.
func (s *steps) addMilestone(offset int64, e *engine.Engine) {
	const maxSpanBytes = 32 << 10
	if last := len(s.milestones) - 1; last > 0 && s.milestones[last].offset > s.frozen && offset-s.milestones[last-1].offset < maxSpanBytes {
		s.milestones[last].offset, s.milestones[last].position = offset, e.Position()
		return
	}
	// Losing old milestones only makes a replica that is far behind seem further.
	if len(s.milestones) == maxMilestones {
		s.milestones = slices.Delete(s.milestones, 0, maxMilestones/2)
	}
	s.milestones = append(s.milestones, milestone{offset, e.Position(), e.Now()})
}

// after returns the index of the first milestone past an offset.
func (s *steps) after(offset int64) int {
	return sort.Search(len(s.milestones), func(i int) bool { return s.milestones[i].offset > offset })
}

// positionAt returns a position that the stream up to an offset is known to cover.
func (n *Node) positionAt(offset int64) int64 {
	s := &n.steps
	switch i := s.after(offset); {
	case offset < 0:
	case i == len(s.milestones) && (i > 0 || offset >= n.backlog.end):
		return n.engine.Position()
	case i > 0:
		return s.milestones[i-1].position
	}
	return -1
}

// takeAck takes a replica's word that it has applied one offset and synced another.
func (n *Node) takeAck(r *replica, applied, durable int64) {
	r.heard, r.acked = n.engine.Now(), max(r.acked, min(applied, n.backlog.end))
	if r.transfer != nil {
		r.transfer.takeAck()
	}
	r.position = max(r.position, n.positionAt(r.acked))
	r.durablePosition = max(r.durablePosition, n.positionAt(min(durable, r.acked)))
	n.checkStep(r)
	n.updateGate()
	n.resumeWaiters()
	n.advanceFailover()
}

func (r *replica) inStep() bool { return r.gating && r.acked >= r.joined }

func (n *Node) checkStep(r *replica) {
	now, timeout := n.engine.Now(), time.Duration(n.engine.Config().StepTimeoutMillis)*time.Millisecond
	var late time.Duration
	if i := n.steps.after(r.acked); i < len(n.steps.milestones) {
		late = now.Sub(n.steps.milestones[i].made)
	}
	switch {
	case !n.leading || !r.promotable || timeout == 0 || r.state != online || r.transfer != nil || r.position < 0:
		r.gating = false
	case r.gating && late > timeout:
		r.gating, r.dueBack = false, now.Add(probation)
		n.engine.Logger.Warn("a replica has fallen out of step", "replica", r.address(), "late", late.Round(time.Millisecond))
	case r.gating:
	case late > timeout/4:
		if now.Before(r.dueBack) {
			r.dueBack = now.Add(probation)
		}
	case !now.Before(r.dueBack):
		r.gating, r.joined = true, n.backlog.end
		n.engine.Logger.Info("a replica is in step", "replica", r.address())
	}
}

func (n *Node) checkSteps() {
	oldest := n.backlog.end
	for _, r := range n.replicas {
		n.checkStep(r)
		oldest = min(oldest, r.acked)
	}
	// A few seconds more are kept for acknowledgements of syncs, and for replicas that come back.
	s := &n.steps
	stale := sort.Search(s.after(oldest), func(i int) bool { return n.engine.Now().Sub(s.milestones[i].made) < 3*time.Second })
	s.milestones = slices.Delete(s.milestones, 0, max(stale-1, 0))
	n.updateGate()
}

func (n *Node) updateGate() {
	gate, needed := int64(engine.Ungated), n.engine.Config().SyncReplicas
	var buffer [8]int64
	positions := buffer[:0]
	for _, r := range n.replicas {
		if positions = append(positions, r.position); r.gating && n.leading {
			gate = min(gate, r.position)
		}
	}
	s := &n.steps
	if s.counting = s.counting && needed > 0; needed > 0 && n.leading {
		if !s.counting {
			s.counting, s.quorum = true, n.engine.Position()
		}
		if slices.Sort(positions); len(positions) >= needed {
			s.quorum = max(s.quorum, positions[len(positions)-needed])
		}
		gate = min(gate, s.quorum)
	}
	n.engine.SetSafe(engine.GateReplicas, gate)
}
