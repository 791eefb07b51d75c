package config

import "math"

// Features are the settings of scripts, streams, HyperLogLogs and client-side caching.
type Features struct {
	BusyThreshold     int64 // Milliseconds.
	ScriptMaxMemory   int64
	StreamNodeBytes   int64 // 0 means no limit.
	StreamNodeEntries int64 // 0 means no limit.
	StreamIdmpSeconds int
	StreamIdmpMaxSize int
	HLLSparseMaxBytes int64
	TrackingMaxKeys   int64 // 0 means no limit.
}

var dataSettings = []setting{
	{name: "busy-reply-threshold", alias: "lua-time-limit", initial: "5000", kind: longCount,
		field: intField(func(c *Config) *int64 { return &c.BusyThreshold }), help: "Milliseconds that a script runs before other clients get BUSY; 0 means never."},
	{name: "script-max-memory", initial: "1073741824", kind: size(1<<20, math.MaxInt64),
		field: intField(func(c *Config) *int64 { return &c.ScriptMaxMemory }), help: "Memory that one script may hold before it is stopped."},
	{name: "stream-node-max-bytes", initial: "4096", kind: byteSize,
		field: intField(func(c *Config) *int64 { return &c.StreamNodeBytes }), help: "Largest block of a stream, the unit of trimming with ~."},
	{name: "stream-node-max-entries", initial: "100", kind: longCount,
		field: intField(func(c *Config) *int64 { return &c.StreamNodeEntries }), help: "Most entries in one block of a stream."},
	{name: "stream-idmp-duration", initial: "100", kind: integer(1, 86400),
		field: intField(func(c *Config) *int { return &c.StreamIdmpSeconds }), help: "Seconds that a new stream remembers a producer's message ids."},
	{name: "stream-idmp-maxsize", initial: "100", kind: integer(1, 10000),
		field: intField(func(c *Config) *int { return &c.StreamIdmpMaxSize }), help: "Message ids that a new stream remembers for each producer."},
	{name: "hll-sparse-max-bytes", initial: "3000", kind: byteSize,
		field: intField(func(c *Config) *int64 { return &c.HLLSparseMaxBytes }), help: "Largest HyperLogLog kept in the sparse form."},
	{name: "tracking-table-max-keys", initial: "1000000", kind: longCount,
		field: intField(func(c *Config) *int64 { return &c.TrackingMaxKeys }), help: "Keys remembered for client-side caching; 0 means no limit."},
}
