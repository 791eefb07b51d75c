package server

import (
	"os"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/wholefile"
	"github.com/redpoll/redpoll/persistence"
)

func (s *Server) configCommand() engine.Command {
	return engine.Command{Name: "config", Arity: -2, Since: "2.0.0", Summary: "Reads and changes settings.", Subcommands: []engine.Command{
		{Name: "get", Arity: -3, Flags: admin, Run: configGet,
			Since: "2.0.0", Syntax: "parameter:pattern ...", Summary: "Reads the settings whose names match."},
		{Name: "set", Arity: -4, Flags: admin, Run: s.configSet, Secrets: configSecrets, Tips: engine.TipAllNodes,
			Since: "2.0.0", Syntax: "<parameter value> ...", Summary: "Changes settings, all of them or none."},
		{Name: "resetstat", Arity: 2, Flags: admin, Run: s.configResetStat, Tips: engine.TipAllNodes,
			Since: "2.0.0", Summary: "Starts the counters of INFO again."},
		{Name: "rewrite", Arity: 2, Flags: admin, Run: s.configRewrite, Tips: engine.TipAllNodes,
			Since: "2.8.0", Summary: "Writes the settings in force to the config file."},
	}}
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
	cfg, err := c.Engine.Config().Update(texts(c.Args[2:]), c.Client.Peer.Local)
	if err == nil {
		err = s.reconfigure(cfg)
	}
	if err != nil {
		return engine.Error("ERR " + err.Error())
	}
	c.Reply.OK()
	return nil
}

// reconfigure puts new settings in force, all of them or none.
func (s *Server) reconfigure(cfg *config.Config) error {
	err := persistence.Permit(s.store.Disk, cfg)
	if err == nil && s.configured == nil {
		err = cfg.CheckEmbedded()
	}
	if err == nil {
		err = s.store.Relocate(cfg, func() error { return s.engine.Reconfigure(cfg) })
	}
	if err != nil {
		return err
	}
	s.store.Reconfigure()
	s.node.Reconfigure()
	s.logLevel.Set(cfg.LogLevel)
	if s.configured != nil {
		if err := s.configured(cfg.Value); err != nil {
			s.engine.Logger.Warn("cannot apply the new settings to the process", "error", err)
		}
	}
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

func (s *Server) configRewrite(c *engine.Call) error {
	if s.configFile == "" {
		return engine.Error("ERR The server is running without a config file")
	}
	if err := s.rewriteConfigFile(); err != nil {
		c.Engine.Logger.Warn("cannot rewrite the config file", "error", err)
		return engine.Error("ERR Rewriting config file: " + err.Error())
	}
	c.Reply.OK()
	return nil
}

func (s *Server) rewriteConfigFile() error {
	text, err := os.ReadFile(s.configFile)
	if err != nil {
		return err
	}
	accounts := config.Accounts{Now: s.users.Directives(), AtStart: s.usersAtStart, Guarded: !s.engine.Open()}
	if text, err = s.engine.Config().Rewrite(s.configFile, text, accounts); err != nil {
		return err
	}
	return wholefile.Replace(s.configFile, text)
}
