package config

import (
	"slices"
	"strconv"
	"strings"
)

// Persistence is the settings of snapshots and the append-only file.
type Persistence struct {
	AppendOnly            bool
	AppendFsync           string
	SavePoints            []SavePoint
	LoadFrom              string
	DBFileName            string
	AppendFileName        string
	AppendDirName         string
	RewritePercentage     int64
	RewriteMinBytes       int64
	LoadTruncated         bool
	StopWritesOnSaveError bool
	ShutdownOnSigint      string
	ShutdownOnSigterm     string
}

var persistenceSettings = []setting{
	{name: "appendonly", initial: "yes", kind: yesNo, field: boolField(func(c *Config) *bool { return &c.AppendOnly }),
		help: "Log every write to the append-only file (AOF)."},
	{name: "appendfsync", initial: FsyncAlways, kind: oneOf(FsyncEverySecond, FsyncAlways, FsyncNever), field: textField(func(c *Config) *string { return &c.AppendFsync }),
		help: "When the AOF is synced to disk: before each reply, once a second, or when the system pleases."},
	{name: "save", initial: "3600 1 300 100 60 10000", kind: saveSchedule, field: saveField,
		help: "Pairs of seconds and changes: take a snapshot once both of a pair have passed. Empty takes none, not even at shutdown."},
	{name: "load-from", initial: LoadAuto, kind: oneOf(LoadAuto, LoadSnapshot, LoadLog), change: restated, field: textField(func(c *Config) *string { return &c.LoadFrom }),
		help: "Which file to load where the snapshot and the AOF disagree. The other is renamed and kept."},
	{name: "dbfilename", initial: "dump.rdb", kind: fileName, change: protected, field: textField(func(c *Config) *string { return &c.DBFileName }),
		help: "Name of the snapshot file."},
	{name: "appendfilename", initial: "appendonly.aof", kind: fileName, change: atStart, field: textField(func(c *Config) *string { return &c.AppendFileName }),
		help: "Stem of the AOF's file names."},
	{name: "appenddirname", initial: "appendonlydir", kind: fileName, change: atStart, field: textField(func(c *Config) *string { return &c.AppendDirName }),
		help: "Folder of the AOF's files, within dir."},
	{name: "auto-aof-rewrite-percentage", initial: "100", kind: count, field: intField(func(c *Config) *int64 { return &c.RewritePercentage }),
		help: "Growth that starts a rewrite of the AOF; 0 means never."},
	{name: "auto-aof-rewrite-min-size", initial: "67108864", kind: byteSize, field: intField(func(c *Config) *int64 { return &c.RewriteMinBytes }),
		help: "Smallest AOF worth rewriting."},
	{name: "aof-load-truncated", initial: "yes", kind: yesNo, field: boolField(func(c *Config) *bool { return &c.LoadTruncated }),
		help: "Cut an unfinished write from the end of the AOF at start-up, rather than stop."},
	{name: "stop-writes-on-bgsave-error", initial: "yes", kind: yesNo, field: boolField(func(c *Config) *bool { return &c.StopWritesOnSaveError }),
		help: "Refuse writes while scheduled snapshots fail."},
	{name: "shutdown-on-sigint", initial: "default", kind: shutdownOptions, field: textField(func(c *Config) *string { return &c.ShutdownOnSigint }),
		help: "SHUTDOWN options that SIGINT stands for."},
	{name: "shutdown-on-sigterm", initial: "default", kind: shutdownOptions, field: textField(func(c *Config) *string { return &c.ShutdownOnSigterm }),
		help: "SHUTDOWN options that SIGTERM stands for."},
}

// The values of appendfsync and of load-from.
const (
	FsyncAlways      = "always"
	FsyncEverySecond = "everysec"
	FsyncNever       = "no"

	LoadAuto     = "auto"
	LoadSnapshot = "rdb"
	LoadLog      = "aof"
)

// A SavePoint calls for a snapshot once so many seconds and changes have passed since the last.
type SavePoint struct{ Seconds, Changes int64 }

var saveField = field{
	get: func(c *Config) string {
		var words []string
		for _, p := range c.SavePoints {
			words = append(words, strconv.FormatInt(p.Seconds, 10), strconv.FormatInt(p.Changes, 10))
		}
		return strings.Join(words, " ")
	},
	set: func(c *Config, value string) {
		c.SavePoints = nil
		for pair := range slices.Chunk(strings.Fields(value), 2) {
			seconds, _ := parseInteger(pair[0])
			changes, _ := parseInteger(pair[1])
			c.SavePoints = append(c.SavePoints, SavePoint{seconds, changes})
		}
	},
}
