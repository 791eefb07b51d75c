package replication

import "github.com/redpoll/redpoll/internal/engine"

// streamEffects is the engine's Sink on a master.
func (n *Node) streamEffects(head, tail []byte) {
	n.steps.addMilestone(n.backlog.end+int64(len(head)+len(tail)), n.engine)
	if len(head) > 0 {
		n.extendStream(head)
	}
	if len(tail) > 0 {
		n.extendStream(tail)
	}
}

// extendStream adds whole commands to the stream.
func (n *Node) extendStream(commands []byte) {
	n.noteNovelties()
	b := &n.backlog
	before := b.end
	if keep := n.engine.Config().BacklogBytes; len(n.replicas) == 0 && int64(len(commands)) > keep {
		b.restartWithEndOf(commands, keep)
	} else {
		b.append(commands)
	}
	for _, r := range n.replicas {
		if r.state == online && r.transfer == nil {
			r.client.Notice()
		}
	}
	if before/blockBytes == b.end/blockBytes {
		return
	}
	if size := int64(len(commands)); size > pumpBytes && (size >= n.largest.size || n.largest.end <= n.slowest()) {
		n.largest.size, n.largest.end = size, b.end
	}
	for _, r := range n.replicas {
		n.checkLag(r)
	}
	n.trim()
}

// slowest returns the lowest offset that a replica still needs.
func (n *Node) slowest() int64 {
	offset := n.backlog.end
	for _, r := range n.replicas {
		if r.state != awaitingSnapshot {
			offset = min(offset, r.sent)
		}
	}
	return offset
}

func (n *Node) trim() { n.backlog.trim(min(n.slowest(), n.backlog.end-n.engine.Config().BacklogBytes)) }

func (n *Node) startStream(offset int64) {
	n.streaming, n.backlog, n.aloneSince = true, backlog{start: offset, end: offset}, n.engine.Now()
	n.steps.milestones, n.lastPing, n.novelties.past = nil, n.engine.Now(), [noveltyCount]int64{}
}

// renameStream goes on under a new id. Those who knew the old one may still join up to here.
func (n *Node) renameStream(id string) {
	n.formerID, n.formerEnd, n.id = n.id, n.backlog.end, id
	n.dropReplicas() // so that they learn it
}

// disownStream is for data that is at no offset of the stream, so that no one may ever continue it.
func (n *Node) disownStream() {
	n.streaming, n.id, n.formerID = false, engine.NewID(), ""
	n.dropReplicas()
}
