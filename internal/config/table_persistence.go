package config

var persistenceSettings = []setting{
	{name: "save", kind: saveSchedule, only: only(""), help: "When to take snapshots."},
	{name: "dbfilename", initial: "dump.rdb", kind: fileName, change: protected, help: "Name of the snapshot file."},
	{name: "rdbcompression", initial: "yes", kind: yesNo, help: "Compress strings in snapshots."},
	{name: "rdbchecksum", initial: "yes", kind: yesNo, change: atStart, help: "End each snapshot with a checksum."},
	{name: "rdb-del-sync-files", initial: "no", kind: yesNo, help: "Remove snapshots made only for replication."},
	{name: "rdb-save-incremental-fsync", initial: "yes", kind: yesNo, help: "Sync a snapshot piece by piece as it is written."},
	{name: "stop-writes-on-bgsave-error", initial: "yes", kind: yesNo, help: "Refuse writes after a failed snapshot."},
	{name: "sanitize-dump-payload", initial: "no", kind: oneOf("no", "yes", "clients"), help: "Check loaded and restored values in depth."},
	{name: "appendonly", initial: "no", kind: yesNo, only: only("no"), help: "Log every write to the append-only file (AOF)."},
	{name: "appendfsync", initial: "everysec", kind: oneOf("everysec", "always", "no"), help: "How often the AOF is synced to disk."},
	{name: "appendfilename", initial: "appendonly.aof", kind: fileName, change: atStart, help: "Stem of the AOF's file names."},
	{name: "appenddirname", initial: "appendonlydir", kind: fileName, change: atStart, help: "Folder of the AOF's files, within dir."},
	{name: "no-appendfsync-on-rewrite", initial: "no", kind: yesNo, help: "Skip syncs while a save or rewrite runs."},
	{name: "auto-aof-rewrite-percentage", initial: "100", kind: count, help: "Growth that starts a rewrite of the AOF; 0 means never."},
	{name: "auto-aof-rewrite-min-size", initial: "67108864", kind: byteSize, help: "Smallest AOF worth rewriting."},
	{name: "aof-load-truncated", initial: "yes", kind: yesNo, help: "Load an AOF whose last command is cut short."},
	{name: "aof-load-corrupt-tail-max-size", initial: "0", kind: longCount, help: "Most damaged bytes to drop from the end of an AOF."},
	{name: "aof-rewrite-incremental-fsync", initial: "yes", kind: yesNo, help: "Sync a rewrite piece by piece as it is written."},
	{name: "aof-timestamp-enabled", initial: "no", kind: yesNo, help: "Note the time in the AOF."},
	{name: "aof-use-rdb-preamble", initial: "yes", kind: yesNo, help: "Write the AOF's base as a snapshot."},
	{name: "shutdown-on-sigint", initial: "default", kind: shutdownOptions, only: withoutSaving,
		help: "SHUTDOWN options that SIGINT stands for."},
	{name: "shutdown-on-sigterm", initial: "default", kind: shutdownOptions, only: withoutSaving,
		help: "SHUTDOWN options that SIGTERM stands for."},
}

var withoutSaving = only("default", "nosave", "now", "force", "nosave now", "nosave force", "now force", "nosave now force")
