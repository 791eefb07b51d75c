package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"

	"github.com/redpoll/redpoll/server"
)

// Go cannot fork, so the program runs itself again in a session of its own. The
// first process waits on a pipe for the second to say how its start went.

const (
	// daemonVariable marks the second process, and says whether it has a config file to read.
	daemonVariable = "REDPOLL_DAEMON"
	withFile       = "with-file"
	withoutFile    = "without-file"

	reportFD    = 3
	reportReady = "\x00"
)

func isDaemon() bool { return os.Getenv(daemonVariable) != "" }

// startDaemon returns once the daemon has loaded its data, or has failed.
func startDaemon(ctx context.Context, options server.Options) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	reports, theirEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = reports.Close() }() // It was only read.
	mark := withFile
	if options.ConfigFile == "" {
		mark = withoutFile
	}
	daemon := &exec.Cmd{
		Path: program, Args: os.Args, Env: append(os.Environ(), daemonVariable+"="+mark),
		Stdin: bytes.NewReader(options.ConfigText), ExtraFiles: []*os.File{theirEnd}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := errors.Join(daemon.Start(), theirEnd.Close()); err != nil {
		return err
	}
	// Whoever gives up waiting wants no server left behind.
	defer context.AfterFunc(ctx, func() { _ = daemon.Process.Signal(syscall.SIGTERM) })()
	report, err := io.ReadAll(reports)
	if err != nil || string(report) == reportReady {
		return err
	}
	if err = daemon.Wait(); len(report) > 0 {
		return errors.New(string(report))
	} else if err != nil {
		return fmt.Errorf("the server ended before it was ready: %w", err)
	}
	return nil
}

// A starter is the first process, as a daemon sees it. It is nil in any other.
type starter struct{ pipe *os.File }

func findStarter() *starter {
	if !isDaemon() {
		return nil
	}
	return &starter{os.NewFile(reportFD, "starter")}
}

// report tells of the start, once.
func (s *starter) report(failure error) {
	if s == nil || s.pipe == nil {
		return
	}
	text := reportReady
	if failure != nil {
		text = failure.Error()
	}
	// If the starter has gone, the server goes on.
	_, _ = s.pipe.WriteString(text)
	_ = s.pipe.Close()
	s.pipe = nil
}
