package server

import (
	"log/slog"
	"net"
	"path/filepath"
	"time"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/persistence"
)

// Options say how to run a server. The zero value serves a free port on loopback.
type Options struct {
	// Port is the TCP port, or 0 for a free one. The "port" setting overrides it,
	// and there 0 means no TCP, as in Redis.
	Port int
	// Public has a server that starts with a password and no "bind" setting listen on
	// every address, as the redpoll command does. Otherwise only "bind" takes it off loopback.
	Public bool
	// Listener, if set, is served in place of a TCP port. The server closes it.
	Listener net.Listener
	// Dir is where the data is kept. The "dir" setting overrides it. With neither,
	// nothing is read from disk or written to it.
	Dir string
	// ConfigFile, if set, names a file in the form of redis.conf. Settings override
	// it, and CONFIG REWRITE updates it.
	ConfigFile string
	// ConfigText is more text in that form, read after the file.
	ConfigText []byte
	// Directives are further lines of it, each a name and its words, as in
	// {"user", "alice", "on", ">secret", "~*", "+@all"} or {"rename-command", "FLUSHALL", ""}.
	Directives [][]string
	// Settings are values by name, as the command line takes them.
	Settings map[string]string
	// Logger gets the messages that the loglevel setting lets through. If nil, nothing is logged.
	Logger *slog.Logger
	// Progress, if set, is told how many bytes of the data on disk are loaded.
	Progress func(loaded, total int64)
	// Configured, if set, is shown the settings before anything is opened, and after each
	// CONFIG SET. An error stops the start, and is only logged later. It takes on the settings
	// that concern the whole process, such as pidfile and logfile, which are refused without it.
	Configured func(setting func(name string) string) error
	// Now is the clock by which keys expire and waits time out. It defaults to
	// time.Now, and is called from several goroutines.
	Now func() time.Time

	disk persistence.Disk // in place of the real one
	// These are set if a setting overrides Dir or Port.
	dirStated, portStated bool
}

// resolve returns the settings that the options come to, and notes in them what it has found.
func (o *Options) resolve() (cfg *config.Config, err error) {
	if o.ConfigFile != "" {
		if o.ConfigFile, err = filepath.Abs(o.ConfigFile); err != nil {
			return nil, err
		}
	}
	stated, err := config.Read(config.Sources{File: o.ConfigFile, Text: o.ConfigText, Directives: o.Directives, Settings: o.Settings})
	if err != nil {
		return nil, err
	}
	o.dirStated, o.portStated = stated.Gives("dir"), stated.Gives("port")
	cfg = config.Default()
	if o.Dir != "" && !o.dirStated {
		if err := cfg.Set("dir", o.Dir); err != nil {
			return nil, err
		}
	}
	switch {
	case o.Dir == "" && !o.dirStated:
		cfg.AppendOnly, cfg.SavePoints = false, nil
	case o.disk == nil:
		o.disk = persistence.OS{}
	}
	if err := stated.Apply(cfg); err != nil {
		return nil, err
	}
	if err := persistence.Permit(o.disk, cfg); err != nil {
		return nil, err
	}
	if o.Configured == nil {
		return cfg, cfg.CheckEmbedded()
	}
	return cfg, o.Configured(cfg.Value)
}
