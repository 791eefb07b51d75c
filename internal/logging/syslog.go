package logging

import (
	"context"
	"io"
	"log/slog"
	"log/syslog"
	"time"
)

// Syslog is the part of syslog.Writer that a Log uses.
type Syslog interface {
	Debug(string) error
	Info(string) error
	Notice(string) error
	Warning(string) error
	Err(string) error
}

// OpenSyslog connects to this machine's syslog. facility is "user", or "local0" to "local7".
func OpenSyslog(ident, facility string) (*syslog.Writer, error) {
	priority := syslog.LOG_USER
	if facility != "user" {
		const step = syslog.LOG_LOCAL1 - syslog.LOG_LOCAL0
		priority = syslog.LOG_LOCAL0 + step*syslog.Priority(facility[len(facility)-1]-'0')
	}
	return syslog.New(priority, ident)
}

type sender func(string) error

func (send sender) Write(line []byte) (int, error) { return len(line), send(string(line)) }

// bySeverity has a handler for each of syslog's severities, from debug to error.
type bySeverity [5]slog.Handler

func newSyslogHandler(system Syslog, style Style) (h bySeverity) {
	for i, w := range []io.Writer{sender(system.Debug), sender(system.Info), sender(system.Notice), sender(system.Warning), sender(system.Err)} {
		h[i] = style.handler(w)
	}
	return h
}

func (bySeverity) Enabled(context.Context, slog.Level) bool { return true }

func (h bySeverity) Handle(ctx context.Context, r slog.Record) error {
	r.Time = time.Time{} // Syslog adds its own.
	severity := 0
	for _, level := range []slog.Level{slog.LevelDebug + 1, slog.LevelInfo, slog.LevelWarn, slog.LevelError} {
		if r.Level >= level {
			severity++
		}
	}
	return h[severity].Handle(ctx, r)
}

func (h bySeverity) WithAttrs(attrs []slog.Attr) slog.Handler {
	for i := range h {
		h[i] = h[i].WithAttrs(attrs)
	}
	return h
}

func (h bySeverity) WithGroup(name string) slog.Handler {
	for i := range h {
		h[i] = h[i].WithGroup(name)
	}
	return h
}
