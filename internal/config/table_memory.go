package config

import "math"

// Memory is the settings of the memory limits.
type Memory struct{}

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

var evictionPolicy = oneOf("volatile-lru", "volatile-lfu", "volatile-random", "volatile-ttl", "volatile-lrm",
	"allkeys-lru", "allkeys-lfu", "allkeys-random", "allkeys-lrm", "noeviction")

// With no memory limit a policy evicts nothing, but an LFU one would still
// promise the counts behind OBJECT FREQ.
var withoutUseCounts = only("noeviction", "allkeys-lru", "allkeys-lrm", "allkeys-random",
	"volatile-lru", "volatile-lrm", "volatile-random", "volatile-ttl")
