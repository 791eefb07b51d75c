package server

import (
	"fmt"

	"github.com/redpoll/redpoll/internal/engine"
)

// The commands that concern the whole server share these.
const (
	admin      = engine.Admin | engine.NoScript | engine.Loading | engine.Stale
	reportTips = engine.TipVaries + " request_policy:all_shards response_policy:special"
)

func (s *Server) commands() []engine.Command {
	return []engine.Command{s.infoCommand(), s.configCommand(), s.shutdownCommand(), s.memoryCommand(), s.debugCommand()}
}

// renameCommands applies rename-command, once every command is registered.
func (s *Server) renameCommands() error {
	for _, r := range s.engine.Config().Renames {
		if err := s.engine.Commands.Rename(r.From, r.To); err != nil {
			return fmt.Errorf("%s: rename-command: %w", r.Origin, err)
		}
	}
	return nil
}

func texts(args [][]byte) []string {
	converted := make([]string, len(args))
	for i, arg := range args {
		converted[i] = string(arg)
	}
	return converted
}
