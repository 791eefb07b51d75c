// Package config declares every setting once. The command line, --help,
// CONFIG GET, CONFIG SET and the settings page all read the same table.
//
// Invariant: a Config holds only values that the server honours or that ask
// for nothing. A value that asks for missing behaviour is refused, never ignored.
package config

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/redpoll/redpoll/internal/resp"
)

// Config holds a value for every setting. Make one with Default. Once it is
// shared, treat it as read-only: Update returns a changed copy.
type Config struct {
	Port           int      // 0 means no TCP.
	Bind           []string // A leading "-" marks an address that may be missing.
	BindGiven      bool     // Bind was stated, and is not the default.
	TCPBacklog     int
	UnixSocket     string // As given; listen on its Path.
	UnixSocketPerm os.FileMode
	Dir            string // Absolute.
	Databases      int
	RequirePass    string
	ProtectedMode  bool
	MaxClients     int
	Timeout        int // Seconds; 0 means never.
	TCPKeepAlive   int // Seconds; 0 means off.

	ProtoMaxBulkLen        int64
	ClientQueryBufferLimit int64
	OutputLimits           OutputLimits

	KeyspaceEvents Events
	LogLevel       slog.Level
	EventLoops     int // 0 means chosen from the number of cores.

	Persistence
	Replication
	Data
	Access
	TLS
	Memory
	Monitoring

	// texts holds the changed settings that have no field, by name.
	texts map[string]string
}

// Default returns the configuration of a server started with no arguments.
func Default() *Config {
	c := &Config{Dir: ".", texts: map[string]string{}}
	for _, s := range settings {
		if s.field.set == nil {
			continue
		}
		// Only dir can fail here, when the working directory has been
		// removed. It then stays ".", which a server with no files can live with.
		if value, err := s.kind.parse(s.initial); err == nil {
			s.field.set(c, value)
		}
	}
	c.BindGiven = false
	return c
}

// Clone returns a copy that shares nothing with c.
func (c *Config) Clone() *Config {
	clone := *c
	clone.Bind = slices.Clone(c.Bind)
	clone.SavePoints = slices.Clone(c.SavePoints)
	clone.texts = maps.Clone(c.texts)
	return &clone
}

// Set changes one setting before the server starts, so it also takes those
// that CONFIG SET refuses. After an error, c is unchanged.
func (c *Config) Set(name, value string) error {
	s, err := findAtStart(name)
	if err != nil {
		return err
	}
	if err := s.apply(c, value); err != nil {
		return settingError(name, err)
	}
	return nil
}

// Value returns a setting as CONFIG GET shows it, or "" if there is none of that name.
func (c *Config) Value(name string) string {
	if s := find(name); s != nil {
		return s.read(c)
	}
	return ""
}

// Path returns the file that a setting names, or "" for none. Redis changes into
// dir, so a relative path starts there. An embedded server cannot do the same.
func (c *Config) Path(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(c.Dir, name)
}

func findAtStart(name string) (*setting, error) {
	if s := find(name); s != nil {
		return s, nil
	}
	if lacking, ok := unsupportedDirectives[resp.Lower(name)]; ok {
		return nil, settingError(name, errors.New("not supported, since Redpoll has no "+lacking))
	}
	if slices.Contains(listDirectives, resp.Lower(name)) {
		return nil, settingError(name, errors.New("not supported as a setting: give it in the config file or among the directives"))
	}
	return nil, fmt.Errorf("unknown setting %.*q; the nearest is %q", maxNameBytes, name, nearestName(name))
}

// settingError leaves the value out, since it may be a password.
func settingError(name string, cause error) error {
	return fmt.Errorf("setting %q: %w", name, cause)
}
