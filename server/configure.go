package server

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/wholefile"
	"github.com/redpoll/redpoll/persistence"
)

func (o *Options) has(setting string) bool {
	named := func(name string) bool { return strings.EqualFold(name, setting) }
	return slices.ContainsFunc(slices.Collect(maps.Keys(o.Settings)), named) || slices.ContainsFunc(slices.Collect(maps.Keys(o.fromFile)), named)
}

func (o *Options) readSources() (stated *config.Stated, err error) {
	if o.ConfigFile != "" {
		if o.ConfigFile, err = filepath.Abs(o.ConfigFile); err != nil {
			return nil, err
		}
	}
	stated, err = config.Read(config.Sources{File: o.ConfigFile, Text: o.ConfigText, Directives: o.Directives, Settings: o.Settings})
	if err == nil {
		o.fromFile = stated.Values
	}
	return stated, err
}

// configure returns the settings, and chooses the disk.
func configure(options *Options) (*config.Config, error) {
	stated, err := options.readSources()
	if err != nil {
		return nil, err
	}
	cfg := config.Default()
	switch {
	case options.Dir == "" && !options.has("dir"):
		cfg.AppendOnly, cfg.SavePoints = false, nil
	case options.disk == nil:
		options.disk = persistence.OS{}
	}
	if options.Dir != "" && !options.has("dir") {
		if err := cfg.Set("dir", options.Dir); err != nil {
			return nil, err
		}
	}
	if err := stated.Apply(cfg); err != nil {
		return nil, err
	}
	if err := persistence.Permit(options.disk, cfg); err != nil {
		return nil, err
	}
	if options.Configured == nil {
		return cfg, cfg.CheckEmbedded()
	}
	return cfg, options.Configured(cfg.Value)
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

// renameCommands applies rename-command, once every command is registered.
func (s *Server) renameCommands() error {
	for _, r := range s.engine.Config().Renames {
		if err := s.engine.Commands.Rename(r.From, r.To); err != nil {
			return fmt.Errorf("%s: rename-command: %w", r.Origin, err)
		}
	}
	return nil
}
