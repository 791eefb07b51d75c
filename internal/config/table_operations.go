package config

import "math"

var memorySettings = []setting{
	{name: "maxmemory", initial: "0", kind: size(0, math.MaxUint64), only: only("0"), help: "Memory for data; 0 means no limit."},
	{name: "maxmemory-policy", initial: "noeviction", kind: evictionPolicy, only: withoutUseCounts, field: textField(func(c *Config) *string { return &c.MaxMemoryPolicy }),
		help: "What to evict at the limit."},
	{name: "maxmemory-samples", initial: "5", kind: integer(1, 64), help: "Keys compared for each eviction."},
	{name: "maxmemory-eviction-tenacity", initial: "10", kind: integer(0, 100), help: "How long eviction may delay commands."},
	{name: "maxmemory-clients", initial: "0", kind: sizeOrPercent, only: only("0"),
		help: "Memory for all clients' buffers; 0 means no limit."},
	{name: "lfu-decay-time", initial: "1", kind: count, help: "Minutes for a key's use count to fall by one."},
	{name: "lfu-log-factor", initial: "10", kind: count, help: "How slowly a key's use count rises."},
}

var serviceSettings = []setting{
	{name: "daemonize", initial: "no", kind: yesNo, change: atStart, only: only("no"), help: "Detach from the terminal."},
	{name: "supervised", initial: "no", kind: oneOf("upstart", "systemd", "auto", "no"), change: atStart, only: only("no"),
		help: "Service manager to tell when ready."},
	{name: "pidfile", kind: freeText, change: atStart, only: only(""), help: "File to write the process id to."},
	{name: "logfile", kind: freeText, change: atStart, only: only(""), help: "File to log to; empty means standard output."},
	{name: "syslog-enabled", initial: "no", kind: yesNo, change: atStart, only: only("no"), help: "Log to syslog as well."},
	{name: "syslog-ident", initial: "redis", kind: freeText, change: atStart, help: "Program name in syslog."},
	{name: "syslog-facility", initial: "local0", kind: syslogFacility, change: atStart, help: "Facility in syslog."},
	{name: "oom-score-adj", initial: "no", kind: oneOf("no", "yes", "relative", "absolute"), only: only("no"),
		help: "Steer the kernel's out-of-memory killer."},
	{name: "oom-score-adj-values", initial: "0 200 800", kind: oomScores, help: "Its scores for a master, a replica and a child process."},
}

var monitoringSettings = []setting{
	{name: "slowlog-log-slower-than", initial: "10000", kind: integer(-1, math.MaxInt64), only: only("10000", "-1"),
		help: "Microseconds that make a command slow; -1 turns the slow log off."},
	{name: "slowlog-max-len", initial: "128", kind: longCount, help: "Entries in the slow log."},
	{name: "slowlog-entry-max-argc", initial: "32", kind: integer(2, math.MaxInt32), help: "Arguments kept in a slow log entry."},
	{name: "slowlog-entry-max-string-len", initial: "128", kind: integer(1, math.MaxInt64), help: "Bytes kept of each such argument."},
	{name: "latency-monitor-threshold", initial: "0", kind: longCount, only: only("0"),
		help: "Milliseconds of delay that LATENCY records; 0 records none."},
	{name: "latency-tracking", initial: "yes", kind: yesNo, help: "Keep a histogram of each command's latency."},
	{name: "latency-tracking-info-percentiles", initial: "50 99 99.9", kind: percentiles, help: "Percentiles of latency that INFO shows."},
	{name: "key-memory-histograms", initial: "no", kind: yesNo, only: only("no"), help: "Keep histograms of memory per key."},
}

var featureSettings = []setting{
	{name: "aof-timestamp-enabled", initial: "no", kind: yesNo, only: only("no"), help: "Note the time in the AOF."},
	{name: "locale-collate", kind: freeText, only: only("", "C", "POSIX"), help: "Locale for ordering text. Redpoll orders by bytes."},
}

var evictionPolicy = oneOf("volatile-lru", "volatile-lfu", "volatile-random", "volatile-ttl", "volatile-lrm",
	"allkeys-lru", "allkeys-lfu", "allkeys-random", "allkeys-lrm", "noeviction")

// With no memory limit a policy evicts nothing, but an LFU one would still
// promise the counts behind OBJECT FREQ.
var withoutUseCounts = only("noeviction", "allkeys-lru", "allkeys-lrm", "allkeys-random",
	"volatile-lru", "volatile-lrm", "volatile-random", "volatile-ttl")

var syslogFacility = oneOf("user", "local0", "local1", "local2", "local3", "local4", "local5", "local6", "local7")
