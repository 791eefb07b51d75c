package main

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/redpoll/redpoll/persistence"
)

func checkCommand() *cli.Command {
	return &cli.Command{
		Name:            "check",
		Usage:           "verifies a snapshot, or an AOF by its directory, manifest or file",
		ArgsUsage:       "[--fix] PATH",
		HideHelpCommand: true,
		Flags:           []cli.Flag{&cli.BoolFlag{Name: "fix", Usage: "cut an AOF at its first damage, and keep what is cut beside it"}},
		Action: func(c *cli.Context) error {
			// The flag package stops at the first path, and people put flags after it too.
			paths := slices.DeleteFunc(c.Args().Slice(), func(arg string) bool { return arg == "--fix" })
			if len(paths) != 1 {
				return errors.New("usage: redpoll check [--fix] PATH")
			}
			fix := c.Bool("fix") || slices.Contains(c.Args().Slice(), "--fix")
			return persistence.Check(persistence.OS{}, paths[0], fix, c.App.Writer)
		},
	}
}
