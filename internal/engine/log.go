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

type effectLog struct {
	sink     func(unit []byte)
	unit     []byte // the effects of the running command or transaction
	commands int    // in unit, not counting SELECT
	db       int    // which the last SELECT chose
	muted    bool   // by the running script
}

// SetLog passes sink the effects of each command or transaction from now on, in
// order and with the lock held. It must copy what it keeps.
func (e *Engine) SetLog(sink func(unit []byte)) { e.log.set(&e.log.disk, sink) }

// SetStream is SetLog for replicas.
func (e *Engine) SetStream(sink func(unit []byte)) { e.log.set(&e.log.replicas, sink) }

func (ls *effectLogs) set(l *effectLog, sink func(unit []byte)) {
	l.endUnit() // A transaction may change a setting or the role after it has written.
	*l = effectLog{sink: sink, db: -1}
	ls.on = ls.disk.sink != nil || ls.replicas.sink != nil
}

func (ls *effectLogs) add(db int, r *request) {
	ls.disk.add(db, r.wire, r.args)
	ls.replicas.add(db, r.wire, r.args)
}

func (ls *effectLogs) addNamed(db int, name string, args [][]byte) {
	ls.disk.addNamed(db, name, args)
	ls.replicas.addNamed(db, name, args)
}

func (ls *effectLogs) endUnit() {
	if ls.on {
		ls.disk.endUnit()
		ls.replicas.endUnit()
	}
}

// Replicate sends the request to the replicas, although it changes no data.
func (c *Call) Replicate() { c.Engine.log.replicas.add(c.DB.Index, nil, c.Args) }

// begin starts a command, and reports whether anything is being logged.
func (l *effectLog) begin(db int) bool {
	if l.sink == nil || l.muted {
		return false
	}
	if l.commands++; db != l.db {
		l.db = db
		l.unit = resp.AppendRequest(l.unit, []byte("SELECT"), strconv.AppendInt(nil, int64(db), 10))
	}
	return true
}

func (l *effectLog) add(db int, wire []byte, args [][]byte) {
	switch {
	case !l.begin(db):
	case wire != nil:
		l.unit = append(l.unit, wire...)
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

// endUnit hands the effects over. Several are wrapped, so that they repeat all or not at all.
func (l *effectLog) endUnit() {
	const maxKeptBytes = 1 << 20
	if l.commands == 0 {
		return
	}
	if l.commands > 1 {
		l.unit = append(slices.Insert(l.unit, 0, []byte("*1\r\n$5\r\nMULTI\r\n")...), "*1\r\n$4\r\nEXEC\r\n"...)
	}
	l.sink(l.unit)
	if l.unit, l.commands = l.unit[:0], 0; cap(l.unit) > maxKeptBytes {
		l.unit = nil
	}
}
