package logging

import (
	"context"
	"log/slog"
	"regexp"
)

// Errors quote whatever they show of keys, values and commands. Redis's single
// quotes have no escapes, so all that follows the first must go.
var quoted = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"?|(?:^|\B)'.*`)

const redacted = "*redacted*"

// Redacting returns a logger that leaves out users' data whenever hide says so.
func Redacting(logger *slog.Logger, hide func() bool) *slog.Logger {
	return slog.New(redactor{logger.Handler(), hide})
}

type redactor struct {
	slog.Handler
	hide func() bool
}

func (h redactor) Handle(ctx context.Context, r slog.Record) error {
	if !h.hide() {
		return h.Handler.Handle(ctx, r)
	}
	clean := slog.NewRecord(r.Time, r.Level, r.Message, r.PC)
	for attr := range r.Attrs {
		switch attr.Key {
		case "command", "key":
			attr.Value = slog.StringValue(redacted)
		case "error", "why":
			attr.Value = slog.StringValue(quoted.ReplaceAllString(attr.Value.String(), redacted))
		}
		clean.AddAttrs(attr)
	}
	return h.Handler.Handle(ctx, clean)
}

func (h redactor) WithAttrs(attrs []slog.Attr) slog.Handler {
	return redactor{h.Handler.WithAttrs(attrs), h.hide}
}

func (h redactor) WithGroup(name string) slog.Handler {
	return redactor{h.Handler.WithGroup(name), h.hide}
}
