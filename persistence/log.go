package persistence

import (
	"bytes"

	"github.com/redpoll/redpoll/internal/engine"
)

// maxQueuedBytes is how far the disk may fall behind before writers wait.
const maxQueuedBytes = 32 << 20

// An appendLog writes effects to the AOF on a goroutine of its own. It takes all
// that has queued since its last write, so one sync serves everyone who waits,
// while commands go on running.
//
// Effects are queued by add, taken by drain, written by logWriter.commit, and
// answered for by report.
type appendLog struct {
	m      *Manager
	wake   chan struct{}
	done   chan struct{}
	writer logWriter

	// The engine's lock guards these.
	queued          []byte
	blocks          []block // earlier than queued
	busy            bool    // the writer has been woken
	gathering       bool    // what is queued waits for a lull, so that more can share its sync
	gathered        func()  // ends that
	passOwed        bool    // the writer must make a pass, even with nothing queued
	listed          bool    // the manifest lists it, so it counts as keeping the data
	closing         bool
	written, synced int64 // positions
	err             error // of the last write
}

// A block is effects up to a position, and what to do once they are written.
type block struct {
	effects  []byte
	position int64
	mark     string
	then     func(error)
}

// startLog starts logging from the present position. The lock is held. If inc is
// nil, the first block must open one.
func (m *Manager) startLog(inc *increment) *appendLog {
	position := m.engine.Position()
	l := &appendLog{m: m, wake: make(chan struct{}, 1), done: make(chan struct{}), written: position, synced: position}
	l.writer = logWriter{current: inc, synced: position}
	l.gathered = func() {
		l.gathering = false
		l.wakeWriter()
	}
	m.log = l
	m.engine.SetLog(l.add)
	m.running.Go(l.run)
	return l
}

// add is the engine's Sink. It leaves room for a seal, so that the writer has nothing to copy.
func (l *appendLog) add(head, tail []byte) {
	if size := len(l.queued) + len(blankLine) + len(head) + len(tail) + maxSealBytes; size > cap(l.queued) {
		l.queued = append(make([]byte, 0, size+min(size, maxQueuedBytes)), l.queued...)
	}
	if len(head) > 0 {
		if len(l.queued) == 0 && bytes.HasPrefix(head, []byte(selectPrefix)) {
			l.queued = append(l.queued, blankLine...)
		}
		l.queued = append(l.queued, head...)
	}
	if l.queued = append(l.queued, tail...); len(l.queued) > maxQueuedBytes && l.err == nil {
		l.m.engine.PauseWrites(engine.ReasonLog, true)
	}
	if !l.gathering {
		l.gathering = true
		l.m.engine.AtLull(l.gathered)
	}
}

func (l *appendLog) wakeWriter() {
	if !l.busy {
		l.busy = true
		l.m.engine.AddBackground(1)
		l.wake <- struct{}{}
	}
}

// requestPass has the writer consider anew whether to sync. The lock is held.
func (l *appendLog) requestPass() {
	l.passOwed = true
	l.wakeWriter()
}

// after has the writer call then once all effects so far are written, or writing
// them has failed. The lock is held.
func (l *appendLog) after(then func(error)) {
	l.blocks, l.queued = append(l.blocks, block{l.queued, l.m.engine.Position(), l.m.Replication.Mark(), then}), nil
	l.wakeWriter()
}

// close stops logging. The writer finishes the file by itself. The lock is held.
func (l *appendLog) close() {
	if !l.closing {
		l.closing = true
		l.m.engine.SetLog(nil)
		l.after(nil)
	}
}

// logging reports whether the AOF holds all the data.
func (m *Manager) logging() bool { return m.log != nil && m.log.listed && !m.log.closing }

// QueuedBytes returns how much waits to be written to the AOF.
func (m *Manager) QueuedBytes() int64 {
	if m.log == nil {
		return 0
	}
	return int64(len(m.log.queued))
}

// Congested reports whether the AOF has more queued than it should, or cannot be written.
func (m *Manager) Congested() bool {
	return m.log != nil && (m.log.err != nil || len(m.log.queued) > maxQueuedBytes)
}
