package main

import (
	"context"
	"io"
	"log/slog"
	"strconv"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/server"
)

// serve runs a server until ctx ends or a client sends SHUTDOWN.
func serve(ctx context.Context, settings map[string]string, log io.Writer) error {
	// Left to itself, an embedded server picks a free port.
	if _, given := settings["port"]; !given {
		settings["port"] = strconv.Itoa(config.Default().Port)
	}
	srv, err := server.New(server.Options{Settings: settings, Logger: newLogger(log)})
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
	case <-srv.Done():
	}
	return srv.Close()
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
