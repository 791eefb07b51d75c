package engine

import (
	"slices"
	"strconv"

	"github.com/tidwall/redcon"

	"github.com/redpoll/redpoll/internal/resp"
)

// An effectLog turns changes into commands that repeat them on a copy of the data.
type effectLog struct {
	sink     func(unit []byte)
	unit     []byte // the effects of the running command or transaction
	commands int    // in unit, not counting SELECT
	db       int    // which the last SELECT chose
}

// SetLog passes sink the effects of each command or transaction from now on, in
// order and with the lock held. It must copy what it keeps.
func (e *Engine) SetLog(sink func(unit []byte)) { e.log = effectLog{sink: sink, db: -1} }

// begin starts a command, and reports whether anything is being logged.
func (l *effectLog) begin(db int) bool {
	if l.sink == nil {
		return false
	}
	if l.commands++; db != l.db {
		l.db = db
		l.unit = resp.AppendRequest(l.unit, []byte("SELECT"), strconv.AppendInt(nil, int64(db), 10))
	}
	return true
}

func (l *effectLog) add(db int, r *request) {
	switch {
	case !l.begin(db):
	case r.wire != nil:
		l.unit = append(l.unit, r.wire...)
	default:
		l.unit = resp.AppendRequest(l.unit, r.args...)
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
	if l.commands > 0 {
		l.flush()
	}
}

func (l *effectLog) flush() {
	const maxKeptBytes = 1 << 20
	if l.commands > 1 {
		l.unit = append(slices.Insert(l.unit, 0, []byte("*1\r\n$5\r\nMULTI\r\n")...), "*1\r\n$4\r\nEXEC\r\n"...)
	}
	l.sink(l.unit)
	if l.unit, l.commands = l.unit[:0], 0; cap(l.unit) > maxKeptBytes {
		l.unit = nil
	}
}
