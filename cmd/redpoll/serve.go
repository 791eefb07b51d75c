package main

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/server"
)

// serve runs a server until a signal or a client stops it.
func serve(ctx context.Context, options server.Options, log, terminal io.Writer) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	defer signal.Stop(signals)
	loading, stopLoading := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM)
	defer stopLoading()

	bar := newProgressBar(terminal)
	options.Port, options.Dir, options.Logger, options.Progress = config.Default().Port, ".", newLogger(log), bar.show
	srv, err := server.NewContext(loading, options)
	if bar.clear(); errors.Is(err, context.Canceled) {
		return nil
	} else if err != nil {
		return err
	}
	for {
		select {
		case received := <-signals:
			// If the data cannot be saved, the server says why and goes on.
			_ = srv.Signal(received)
			continue
		case <-ctx.Done():
		case <-srv.Done():
		}
		return srv.Close()
	}
}

// newLogger passes every level, because the server filters by loglevel, which
// can change while it runs.
func newLogger(w io.Writer) *slog.Logger {
	return slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{Level: slog.LevelDebug, ReplaceAttr: nameVerbose}))
}

// nameVerbose spares readers slog's "DEBUG+2".
func nameVerbose(_ []string, attr slog.Attr) slog.Attr {
	if attr.Key == slog.LevelKey && attr.Value.Equal(slog.AnyValue(config.LevelVerbose)) {
		return slog.String(slog.LevelKey, "VERBOSE")
	}
	return attr
}
