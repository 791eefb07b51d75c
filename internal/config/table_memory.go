package config

import (
	"math"
	"strconv"
	"strings"
)

// Memory is the settings of the memory limits.
type Memory struct {
	MaxMemory       int64 // 0 means derived.
	MaxMemoryPolicy string
	// MaxMemoryClients is bytes, or if negative a percentage of MaxMemory. 0 means no limit.
	MaxMemoryClients int64
	MaxMemorySamples int
	LFUDecayMinutes  int
	LFULogFactor     int
}

var memorySettings = []setting{
	{name: "maxmemory", initial: "0", kind: byteSize, field: intField(func(c *Config) *int64 { return &c.MaxMemory }),
		help: "Memory for data and clients; 0 derives a limit from the container's or the machine's."},
	{name: "maxmemory-policy", initial: "noeviction", kind: evictionPolicy, field: textField(func(c *Config) *string { return &c.MaxMemoryPolicy }),
		help: "What to evict at the limit."},
	{name: "maxmemory-samples", initial: "5", kind: integer(1, 64), field: intField(func(c *Config) *int { return &c.MaxMemorySamples }),
		help: "How carefully to choose: twice this many keys are compared for each that is evicted."},
	{name: "maxmemory-clients", initial: "0", kind: sizeOrPercent, field: clientsMemoryField,
		help: "Memory for all clients' buffers, past which the largest are dropped; 0 means what the machine can spare."},
	{name: "lfu-decay-time", initial: "1", kind: count, field: intField(func(c *Config) *int { return &c.LFUDecayMinutes }),
		help: "Idle minutes for a key's use count to fall by one; 0 means never."},
	{name: "lfu-log-factor", initial: "10", kind: count, field: intField(func(c *Config) *int { return &c.LFULogFactor }),
		help: "How slowly a key's use count rises."},
}

var evictionPolicy = oneOf("volatile-lru", "volatile-lfu", "volatile-random", "volatile-ttl", "volatile-lrm",
	"allkeys-lru", "allkeys-lfu", "allkeys-random", "allkeys-lrm", "noeviction")

var clientsMemoryField = field{
	get: func(c *Config) string {
		if c.MaxMemoryClients < 0 {
			return strconv.FormatInt(-c.MaxMemoryClients, 10) + "%"
		}
		return strconv.FormatInt(c.MaxMemoryClients, 10)
	},
	set: func(c *Config, value string) {
		digits, percent := strings.CutSuffix(value, "%")
		n, _ := strconv.ParseUint(digits, 10, 64)
		if c.MaxMemoryClients = int64(min(n, math.MaxInt64)); percent {
			c.MaxMemoryClients = -c.MaxMemoryClients
		}
	},
}
