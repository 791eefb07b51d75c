package server

import (
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
)

func (s *Server) commands() []engine.Command {
	const admin = engine.Admin | engine.NoScript | engine.Loading | engine.Stale
	return []engine.Command{
		{Name: "info", Arity: -1, Flags: engine.Loading | engine.Stale, Run: s.info, Categories: engine.CatDangerous,
			Tips:  engine.TipVaries + " request_policy:all_shards response_policy:special",
			Since: "1.0.0", Syntax: "[section ...]", Summary: "Reports the server's state and statistics."},
		{Name: "config", Arity: -2, Since: "2.0.0", Summary: "Reads and changes settings.", Subcommands: []engine.Command{
			{Name: "get", Arity: -3, Flags: admin, Run: configGet,
				Since: "2.0.0", Syntax: "parameter:pattern ...", Summary: "Reads the settings whose names match."},
			{Name: "set", Arity: -4, Flags: admin, Run: s.configSet, Secrets: configSecrets, Tips: engine.TipAllNodes,
				Since: "2.0.0", Syntax: "<parameter value> ...", Summary: "Changes settings, all of them or none."},
			{Name: "resetstat", Arity: 2, Flags: admin, Run: s.configResetStat, Tips: engine.TipAllNodes,
				Since: "2.0.0", Summary: "Starts the counters of INFO again."},
			{Name: "rewrite", Arity: 2, Flags: admin, Run: s.configRewrite, Tips: engine.TipAllNodes,
				Since: "2.8.0", Summary: "Writes the settings in force to the config file."},
		}},
		{Name: "shutdown", Arity: -1, Flags: admin | engine.NoMulti | engine.AllowBusy, Run: s.shutdown,
			Since: "1.0.0", Syntax: "[NOSAVE | SAVE] [NOW] [FORCE] [ABORT]", Summary: "Puts everything on disk and stops the server."},
		s.memoryCommand(),
		s.debugCommand(),
	}
}

func texts(args [][]byte) []string {
	converted := make([]string, len(args))
	for i, arg := range args {
		converted[i] = string(arg)
	}
	return converted
}

func configGet(c *engine.Call) error {
	pairs := c.Engine.Config().Get(texts(c.Args[2:]))
	c.Reply.Map(len(pairs))
	for _, pair := range pairs {
		c.Reply.String(pair.Name)
		c.Reply.String(pair.Value)
	}
	return nil
}

func (s *Server) configSet(c *engine.Call) error {
	if len(c.Args)%2 != 0 {
		return engine.ErrSyntax
	}
	cfg, err := c.Engine.Config().UpdateFrom(c.Client.Peer.Local, texts(c.Args[2:]))
	if err == nil {
		err = s.reconfigure(cfg)
	}
	if err != nil {
		return engine.Error("ERR " + err.Error())
	}
	c.Reply.OK()
	return nil
}

func configSecrets(args [][]byte) (positions []int) {
	step := 2 - len(args)%2 // With a word missing, any may be a name.
	for i := 3; i < len(args); i += step {
		if config.IsSecret(string(args[i-1])) {
			positions = append(positions, i)
		}
	}
	return positions
}

func (s *Server) configResetStat(c *engine.Call) error {
	s.resetStats()
	c.Reply.OK()
	return nil
}
