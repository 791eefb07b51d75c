package logging

import (
	"context"
	"log/slog"
)

// Filtering returns a logger that drops what is below a level, which may change. If logger is nil, it drops all.
func Filtering(logger *slog.Logger, level slog.Leveler) *slog.Logger {
	if logger == nil {
		return slog.New(slog.DiscardHandler)
	}
	return slog.New(levelFilter{logger.Handler(), level})
}

type levelFilter struct {
	slog.Handler
	level slog.Leveler
}

func (f levelFilter) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= f.level.Level() && f.Handler.Enabled(ctx, level)
}

func (f levelFilter) WithAttrs(attrs []slog.Attr) slog.Handler {
	return levelFilter{f.Handler.WithAttrs(attrs), f.level}
}

func (f levelFilter) WithGroup(name string) slog.Handler {
	return levelFilter{f.Handler.WithGroup(name), f.level}
}
