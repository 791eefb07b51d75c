package server

import (
	"context"
	"log/slog"

	"github.com/redpoll/redpoll/internal/logging"
)

// loggerFor returns a logger that follows loglevel and hide-user-data-from-log.
func (s *Server) loggerFor(host *slog.Logger) *slog.Logger {
	return logging.Redacting(filteredLogger(host, &s.logLevel), func() bool { return s.engine.Config().HideUserData })
}

// filteredLogger drops what is below a level that can change while the server runs.
func filteredLogger(logger *slog.Logger, level slog.Leveler) *slog.Logger {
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
