// Redpoll is a data-structure server that speaks Redis's protocol and takes
// redis-server's command line.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/server"
)

func main() {
	// Losing the terminal or the reader of the log must not lose the data.
	signal.Ignore(syscall.SIGHUP, syscall.SIGPIPE)
	go paceCollector()
	os.Exit(run(context.Background(), os.Args, os.Stdout, os.Stderr))
}

// run returns the process's exit code.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	app := &cli.App{
		Name:                  "redpoll",
		Usage:                 "a data-structure server that speaks Redis's protocol",
		Version:               fmt.Sprintf("%s (answers as Redis %s)", server.Version, server.RedisVersion),
		Description:           settingsHelp(),
		CustomAppHelpTemplate: helpTemplate,
		// A setting takes any number of words, in any letter case, which the
		// flag package cannot express. Subcommands still parse their own flags.
		SkipFlagParsing: true,
		HideHelpCommand: true,
		Action:          start,
		Commands:        []*cli.Command{checkCommand()},
		Writer:          stdout,
		ErrWriter:       stderr,
	}
	if err := app.RunContext(ctx, args); err != nil {
		_, _ = fmt.Fprintln(stderr, "redpoll:", err)
		return 1
	}
	return 0
}

func start(c *cli.Context) error {
	line, err := parseCommandLine(c.Args().Slice())
	switch {
	case err != nil:
		return err
	case line.help:
		return cli.ShowAppHelp(c)
	case line.version:
		cli.ShowVersion(c)
		return nil
	}
	options := server.Options{ConfigFile: line.configFile, Directives: line.directives}
	if err := readStreams(&options, line.readsStdin, c.App.Reader); err != nil {
		return err
	}
	p := newProcess(c.App.Writer)
	err = p.serve(c.Context, options, c.App.ErrWriter)
	p.end(err)
	return err
}

// readStreams reads what can be read only once: standard input, and a config file
// that is a pipe. A daemon gets all of that on its own standard input.
func readStreams(options *server.Options, readsStdin bool, stdin io.Reader) error {
	var streams []io.Reader
	if info, err := os.Stat(options.ConfigFile); err == nil && !info.Mode().IsRegular() && !isDaemon() {
		f, err := os.Open(options.ConfigFile)
		if err != nil {
			return err
		}
		defer func() { _ = f.Close() }() // It was only read.
		streams, options.ConfigFile = append(streams, f, strings.NewReader("\n")), ""
	} else if os.Getenv(daemonVariable) == withoutFile {
		options.ConfigFile = ""
	}
	if readsStdin || isDaemon() {
		streams = append(streams, stdin)
	}
	var err error
	options.ConfigText, err = io.ReadAll(io.LimitReader(io.MultiReader(streams...), config.MaxTextBytes+1))
	return err
}
