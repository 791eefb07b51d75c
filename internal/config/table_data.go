package config

import "math"

// Data is the settings of scripts, streams, HyperLogLogs and client-side caching.
type Data struct {
	BusyThreshold     int64 // Milliseconds.
	ScriptMaxMemory   int64
	StreamNodeBytes   int64 // 0 means no limit.
	StreamNodeEntries int64 // 0 means no limit.
	StreamIdmpSeconds int
	StreamIdmpMaxSize int
	HLLSparseMaxBytes int64
	TrackingMaxKeys   int64 // 0 means no limit.

	// These decide what OBJECT ENCODING reports, and not how values are held.
	HashLimits, SetLimits, SortedSetLimits ListpackLimits
	IntsetEntries                          int64
	ListNodeSize                           int64 // Elements, or if negative a size class from -1 for 4 KiB.
}

// ListpackLimits bound a collection that Redis would keep compact.
type ListpackLimits struct{ Entries, ItemBytes int64 }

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
	{name: "hash-max-listpack-entries", alias: "hash-max-ziplist-entries", initial: "512", kind: longCount,
		field: intField(func(c *Config) *int64 { return &c.HashLimits.Entries }), help: "Most fields in a hash that OBJECT ENCODING calls a listpack."},
	{name: "hash-max-listpack-value", alias: "hash-max-ziplist-value", initial: "64", kind: byteSize,
		field: intField(func(c *Config) *int64 { return &c.HashLimits.ItemBytes }), help: "Longest field or value in a hash that OBJECT ENCODING calls a listpack."},
	{name: "list-max-listpack-size", alias: "list-max-ziplist-size", initial: "-2", kind: integer(math.MinInt32, math.MaxInt32),
		field: intField(func(c *Config) *int64 { return &c.ListNodeSize }), help: "Capacity of a list that OBJECT ENCODING calls a listpack."},
	{name: "set-max-intset-entries", initial: "512", kind: longCount,
		field: intField(func(c *Config) *int64 { return &c.IntsetEntries }), help: "Most members in a set of integers that OBJECT ENCODING calls an intset."},
	{name: "set-max-listpack-entries", initial: "128", kind: longCount,
		field: intField(func(c *Config) *int64 { return &c.SetLimits.Entries }), help: "Most members in a set that OBJECT ENCODING calls a listpack."},
	{name: "set-max-listpack-value", initial: "64", kind: longCount,
		field: intField(func(c *Config) *int64 { return &c.SetLimits.ItemBytes }), help: "Longest member of a set that OBJECT ENCODING calls a listpack."},
	{name: "zset-max-listpack-entries", alias: "zset-max-ziplist-entries", initial: "128", kind: longCount,
		field: intField(func(c *Config) *int64 { return &c.SortedSetLimits.Entries }), help: "Most members in a sorted set that OBJECT ENCODING calls a listpack."},
	{name: "zset-max-listpack-value", alias: "zset-max-ziplist-value", initial: "64", kind: byteSize,
		field: intField(func(c *Config) *int64 { return &c.SortedSetLimits.ItemBytes }), help: "Longest member of a sorted set that OBJECT ENCODING calls a listpack."},
}
