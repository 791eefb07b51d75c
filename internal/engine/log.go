package engine

import (
	"slices"
	"strconv"

	"github.com/tidwall/redcon"

	"github.com/redpoll/redpoll/internal/resp"
)

// effectLogs turns changes into commands that repeat them on a copy of the data.
// The disk and the replicas get the same, but only replicas get messages, and
// each starts afresh with a SELECT at its own times.
type effectLogs struct {
	disk, replicas effectLog
	on             bool // either is
}

// A Sink takes the effects of one command or transaction, with the lock held. They are
// the commands in head and then in tail, either of which may be empty. It must copy what it keeps.
type Sink func(head, tail []byte)

type effectLog struct {
	sink     Sink
	unit     []byte // the effects of the running command or transaction
	tail     []byte // the last of them, while it lies in its request and not in unit
	commands int    // in both, not counting SELECT
	db       int    // which the last SELECT chose
	muted    bool   // by the running script
}

// SetLog passes sink all effects from now on, in order.
func (e *Engine) SetLog(sink Sink) { e.log.set(&e.log.disk, sink) }

// SetStream is SetLog for replicas.
func (e *Engine) SetStream(sink Sink) { e.log.set(&e.log.replicas, sink) }

func (ls *effectLogs) set(l *effectLog, sink Sink) {
	l.endUnit() // A transaction may change a setting or the role after it has written.
	*l = effectLog{sink: sink, db: -1}
	ls.on = ls.disk.sink != nil || ls.replicas.sink != nil
}

func (ls *effectLogs) add(db int, r *request) {
	if ls.disk.sink != nil {
		ls.disk.add(db, r.wire, r.args)
	}
	if ls.replicas.sink != nil {
		ls.replicas.add(db, r.wire, r.args)
	}
}

func (ls *effectLogs) addNamed(db int, name string, args [][]byte) {
	ls.disk.addNamed(db, name, args)
	ls.replicas.addNamed(db, name, args)
}

func (ls *effectLogs) endUnit() {
	if ls.disk.commands|ls.replicas.commands != 0 {
		ls.handOver()
	}
}

func (ls *effectLogs) handOver() {
	ls.disk.endUnit()
	ls.replicas.endUnit()
}

// outliveBatch copies what still lies in the batch that is ending.
func (ls *effectLogs) outliveBatch() {
	ls.disk.copyTail()
	ls.replicas.copyTail()
}

// Replicate sends the request to the replicas, although it changes no data.
func (c *Call) Replicate() { c.Engine.log.replicas.add(c.DB.Index, nil, c.Args) }

// LogApart says that the keys which the command found expired need not reach the logs as one
// transaction. Redis sends them so for the commands that come upon keys without naming them.
func (c *Call) LogApart() {
	if ls := &c.Engine.log; c.Engine.depth == 1 {
		ls.disk.commands, ls.replicas.commands = min(ls.disk.commands, 1), min(ls.replicas.commands, 1)
	}
}

// begin starts a command, and reports whether anything is being logged.
func (l *effectLog) begin(db int) bool {
	if l.sink == nil || l.muted {
		return false
	}
	l.copyTail()
	if l.commands++; db != l.db {
		l.db = db
		l.unit = resp.AppendRequest(l.unit, []byte("SELECT"), strconv.AppendInt(nil, int64(db), 10))
	}
	return true
}

func (l *effectLog) copyTail() {
	if l.tail != nil {
		l.unit, l.tail = append(l.unit, l.tail...), nil
	}
}

func (l *effectLog) add(db int, wire []byte, args [][]byte) {
	switch {
	case !l.begin(db):
	case wire != nil:
		l.tail = wire
	default:
		l.unit = resp.AppendRequest(l.unit, args...)
	}
}

func (l *effectLog) addNamed(db int, name string, args [][]byte) {
	if !l.begin(db) {
		return
	}
	l.unit = redcon.AppendBulkString(redcon.AppendArray(l.unit, 1+len(args)), name)
	for _, arg := range args {
		l.unit = redcon.AppendBulk(l.unit, arg)
	}
}

func (l *effectLog) endUnit() {
	if l.commands > 0 {
		l.handOver()
	}
}

// handOver passes the effects to the sink. Several are wrapped, so that they repeat all or not at all.
func (l *effectLog) handOver() {
	const maxKeptBytes = 1 << 20
	if l.commands > 1 {
		l.copyTail()
		l.unit = append(slices.Insert(l.unit, 0, []byte("*1\r\n$5\r\nMULTI\r\n")...), "*1\r\n$4\r\nEXEC\r\n"...)
	}
	l.sink(l.unit, l.tail)
	if l.unit, l.tail, l.commands = l.unit[:0], nil, 0; cap(l.unit) > maxKeptBytes {
		l.unit = nil
	}
}
