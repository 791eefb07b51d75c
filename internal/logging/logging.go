// Package logging writes the program's log: to a stream or a file, and to syslog,
// in a form that can change while the server runs.
package logging

import (
	"context"
	"io"
	"log/slog"
	"sync/atomic"

	"github.com/redpoll/redpoll/internal/config"
)

// A Style says how lines are written.
type Style struct {
	JSON       bool // or else logfmt
	UnixMillis bool // or else ISO 8601
}

// A Log passes every level, because the server filters by loglevel.
type Log struct {
	handler atomic.Pointer[slog.MultiHandler]
}

// New returns a log that writes logfmt to w.
func New(w io.Writer) *Log {
	l := &Log{}
	l.Direct(w, nil, Style{})
	return l
}

// Direct says where and how to write from now on. system may be nil.
func (l *Log) Direct(w io.Writer, system Syslog, style Style) {
	handlers := []slog.Handler{style.handler(w)}
	if system != nil {
		handlers = append(handlers, newSyslogHandler(system, style))
	}
	l.handler.Store(slog.NewMultiHandler(handlers...))
}

// Logger returns a logger that follows Direct.
func (l *Log) Logger() *slog.Logger {
	return slog.New(derived(func() slog.Handler { return l.handler.Load() }))
}

// derived is a handler that is made anew for each record.
type derived func() slog.Handler

func (derived) Enabled(context.Context, slog.Level) bool { return true }

func (d derived) Handle(ctx context.Context, r slog.Record) error { return d().Handle(ctx, r) }

func (d derived) WithAttrs(attrs []slog.Attr) slog.Handler {
	return derived(func() slog.Handler { return d().WithAttrs(attrs) })
}

func (d derived) WithGroup(name string) slog.Handler {
	return derived(func() slog.Handler { return d().WithGroup(name) })
}

func (s Style) handler(w io.Writer) slog.Handler {
	options := &slog.HandlerOptions{Level: slog.LevelDebug, ReplaceAttr: s.restyle}
	if s.JSON {
		return slog.NewJSONHandler(w, options)
	}
	return slog.NewTextHandler(w, options)
}

func (s Style) restyle(_ []string, attr slog.Attr) slog.Attr {
	switch {
	// This spares readers slog's "DEBUG+2".
	case attr.Key == slog.LevelKey && attr.Value.Equal(slog.AnyValue(config.LevelVerbose)):
		return slog.String(attr.Key, "VERBOSE")
	case attr.Key == slog.TimeKey && attr.Value.Kind() == slog.KindTime && s.UnixMillis:
		return slog.Int64(attr.Key, attr.Value.Time().UnixMilli())
	case attr.Value.Kind() == slog.KindDuration:
		return slog.String(attr.Key, attr.Value.String()) // JSON would have a number with no unit.
	}
	return attr
}
