// Redpoll is a data-structure server that speaks Redis's protocol and takes
// redis-server's command line.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/server"
)

func main() {
	// Losing the terminal or the reader of the log must not lose the data.
	signal.Ignore(syscall.SIGHUP, syscall.SIGPIPE)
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
	settings, err := config.Merge(line.directives)
	if err != nil {
		return err
	}
	return serve(c.Context, server.Options{ConfigFile: line.configFile, Settings: settings}, c.App.Writer, c.App.ErrWriter)
}
