package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/server"
)

// serve runs a server until a signal or a client stops it, or has a daemon do so.
func (p *process) serve(ctx context.Context, options server.Options, terminal io.Writer) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	defer signal.Stop(signals)
	loading, stopLoading := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM)
	defer stopLoading()

	bar := newProgressBar(terminal)
	options.Port, options.Dir, options.Public = config.Default().Port, ".", true
	options.Logger, options.Progress, options.Configured = p.log.Logger(), bar.show, p.configure
	srv, err := server.NewContext(loading, options)
	switch bar.clear(); {
	case errors.Is(err, errWantsDaemon):
		return startDaemon(loading, options)
	case errors.Is(err, context.Canceled):
		return nil
	case err != nil:
		return err
	}
	p.ready()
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
