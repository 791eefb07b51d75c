package config

import "math"

// Monitoring is the settings of what watches the server.
type Monitoring struct{}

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
