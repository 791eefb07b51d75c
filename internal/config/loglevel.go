package config

import (
	"log/slog"
	"slices"
)

// Redis's two log levels that slog lacks.
const (
	LevelVerbose = slog.LevelDebug + 2
	LevelNothing = slog.LevelError + 100
)

var (
	levelNames = []string{"debug", "verbose", "notice", "warning", "nothing"}
	levels     = []slog.Level{slog.LevelDebug, LevelVerbose, slog.LevelInfo, slog.LevelWarn, LevelNothing}
)

var logLevelField = field{
	get: func(c *Config) string {
		i, _ := slices.BinarySearch(levels, min(c.LogLevel, LevelNothing))
		return levelNames[i]
	},
	set: func(c *Config, value string) { c.LogLevel = levels[slices.Index(levelNames, value)] },
}
