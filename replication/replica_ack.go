package replication

import (
	"slices"
	"strconv"
	"time"
)

// acks is how far a replica has come, and how much of that it has told its master.
// The engine's lock guards it.
type acks struct {
	applied, durable int64       // offsets
	unsynced         []milestone // offsets that are durable once their positions are
	toldDurable      int64
	toldAt           time.Time
}

// noteProgress records how far the data has come. The lock is held.
func (k *acks) noteProgress(n *Node) {
	if k.applied = n.backlog.end; !n.engine.Config().AppendOnly {
		k.unsynced = k.unsynced[:0]
		return
	}
	// A full list has its last entry replaced.
	k.unsynced = append(k.unsynced[:min(len(k.unsynced), maxMilestones-1)], milestone{offset: k.applied, position: n.engine.Position()})
}

// next returns the acknowledgement to send: if it is urgent, there is news of a
// sync or a second has passed, and otherwise nil. The lock is held.
func (k *acks) next(n *Node, urgent bool) (words []string) {
	synced, now := 0, n.engine.Now()
	for ; synced < len(k.unsynced) && n.store.IsSynced(k.unsynced[synced].position); synced++ {
		k.durable = k.unsynced[synced].offset
	}
	k.unsynced = slices.Delete(k.unsynced, 0, synced)
	if !urgent && k.durable == k.toldDurable && now.Sub(k.toldAt).Abs() < time.Second {
		return nil
	}
	k.toldDurable, k.toldAt = k.durable, now
	if words = []string{"REPLCONF", "ACK", strconv.FormatInt(k.applied, 10)}; k.durable >= 0 {
		words = append(words, "FACK", strconv.FormatInt(k.durable, 10))
	}
	return words
}

func (a *applier) acknowledge(urgent bool) error {
	var words []string
	if a.node.engine.Do(func() { words = a.acks.next(a.node, urgent) }); words == nil {
		return nil
	}
	return a.write(request(words...))
}
