package server

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/persistence"
)

func (o *Options) has(setting string) bool {
	named := func(name string) bool { return strings.EqualFold(name, setting) }
	return slices.ContainsFunc(slices.Collect(maps.Keys(o.Settings)), named) || slices.ContainsFunc(slices.Collect(maps.Keys(o.fromFile)), named)
}

func (o *Options) readConfigFile() (err error) {
	if o.ConfigFile == "" {
		return nil
	}
	if o.ConfigFile, err = filepath.Abs(o.ConfigFile); err != nil {
		return err
	}
	text, err := os.ReadFile(o.ConfigFile)
	if err == nil {
		o.fromFile, err = config.ParseFile(o.ConfigFile, text, o.Settings)
	}
	return err
}

// configure returns the settings, and chooses the disk.
func configure(options *Options) (*config.Config, error) {
	if err := options.readConfigFile(); err != nil {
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
	for _, settings := range []map[string]string{options.fromFile, options.Settings} {
		for _, name := range slices.Sorted(maps.Keys(settings)) {
			if err := cfg.Set(name, settings[name]); err != nil {
				return nil, err
			}
		}
	}
	return cfg, persistence.Permit(options.disk, cfg)
}

func (s *Server) configRewrite(c *engine.Call) error {
	if s.configFile == "" {
		return engine.Error("ERR The server is running without a config file")
	}
	if err := rewriteFile(s.configFile, c.Engine.Config().Rewrite); err != nil {
		c.Engine.Logger.Warn("cannot rewrite the config file", "error", err)
		return engine.Error("ERR Rewriting config file: " + err.Error())
	}
	c.Reply.OK()
	return nil
}

// rewriteFile replaces a file whole or not at all. It keeps a link to it, and its mode.
func rewriteFile(path string, edit func([]byte) []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, statErr := os.Stat(path)
	text, readErr := os.ReadFile(path)
	if err := errors.Join(statErr, readErr); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), "temp-*.conf")
	if err != nil {
		return err
	}
	_, err = temp.Write(edit(text))
	if err = errors.Join(err, temp.Chmod(info.Mode()), temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	return persistence.OS{}.SyncDir(filepath.Dir(path))
}

// renameCommands applies rename-command, once every command is registered.
func (s *Server) renameCommands() error { return nil }
