package config

import "math"

// Monitoring is the settings of what watches the server.
type Monitoring struct {
	SlowMicros             int64 // Negative means no slow log.
	SlowLogMaxLen          int64
	SlowLogMaxArgs         int
	SlowLogMaxArgBytes     int64
	LatencyThresholdMillis int64 // 0 means off.
	LatencyTracking        bool
	LatencyPercentiles     string
	MetricsAddr            string
}

var monitoringSettings = []setting{
	{name: "slowlog-log-slower-than", initial: "10000", kind: integer(-1, math.MaxInt64), field: intField(func(c *Config) *int64 { return &c.SlowMicros }),
		help: "Microseconds that make a command slow; -1 turns the slow log off. Below 1000, every command is timed, which costs speed."},
	{name: "slowlog-max-len", initial: "128", kind: longCount, field: intField(func(c *Config) *int64 { return &c.SlowLogMaxLen }),
		help: "Entries in the slow log."},
	{name: "slowlog-entry-max-argc", initial: "32", kind: integer(2, math.MaxInt32), field: intField(func(c *Config) *int { return &c.SlowLogMaxArgs }),
		help: "Arguments kept in a slow log entry."},
	{name: "slowlog-entry-max-string-len", initial: "128", kind: integer(1, math.MaxInt64),
		field: intField(func(c *Config) *int64 { return &c.SlowLogMaxArgBytes }), help: "Bytes kept of each such argument."},
	{name: "latency-monitor-threshold", initial: "0", kind: longCount, field: intField(func(c *Config) *int64 { return &c.LatencyThresholdMillis }),
		help: "Milliseconds of delay that LATENCY records; 0 records none."},
	{name: "latency-tracking", initial: "yes", kind: yesNo, field: boolField(func(c *Config) *bool { return &c.LatencyTracking }),
		help: "Show each command's latency in INFO and LATENCY HISTOGRAM."},
	{name: "latency-tracking-info-percentiles", initial: "50 99 99.9", kind: percentiles,
		field: textField(func(c *Config) *string { return &c.LatencyPercentiles }), help: "Percentiles of latency that INFO shows."},
	{name: "metrics-addr", kind: freeText, change: restated, field: textField(func(c *Config) *string { return &c.MetricsAddr }),
		help: "Host and port at which to serve /metrics, /healthz and /readyz over HTTP; empty serves none."},
}
