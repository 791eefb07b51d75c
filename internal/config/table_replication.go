package config

import (
	"math"
	"net"
	"strconv"
	"strings"
)

// An Address is where a master listens. The zero value is none.
type Address struct {
	Host string
	Port int
}

func (a Address) String() string { return net.JoinHostPort(a.Host, strconv.Itoa(a.Port)) }

// Replication is the part of a Config that concerns masters and replicas.
type Replication struct {
	Master                       Address
	MasterAuth, MasterUser       string
	SourceAddr                   string
	ReadOnly, ServeStale         bool
	Priority                     int
	Announced                    bool
	AnnounceIP                   string
	AnnouncePort                 int
	RefuseNewHistory             bool
	MinReplicas, MaxLagSeconds   int
	SyncReplicas                 int
	StepTimeoutMillis            int64
	BacklogBytes, BacklogSeconds int64
	PingSeconds, TimeoutSeconds  int64
	ShutdownSeconds              int64
}

var replicationSettings = []setting{
	{name: "replicaof", alias: "slaveof", kind: masterAddress, change: atStart, field: masterField, help: "Master to follow. The REPLICAOF command changes it."},
	{name: "masterauth", kind: freeText, field: textField(func(c *Config) *string { return &c.MasterAuth }), help: "Password to give the master."},
	{name: "masteruser", kind: freeText, field: textField(func(c *Config) *string { return &c.MasterUser }), help: "User to log in to the master as."},
	{name: "bind-source-addr", kind: freeText, field: textField(func(c *Config) *string { return &c.SourceAddr }), help: "Local address of the connection to the master."},
	{name: "replica-read-only", alias: "slave-read-only", initial: "yes", kind: yesNo, field: boolField(func(c *Config) *bool { return &c.ReadOnly }),
		help: "Refuse clients' writes on a replica."},
	{name: "replica-serve-stale-data", alias: "slave-serve-stale-data", initial: "yes", kind: yesNo, field: boolField(func(c *Config) *bool { return &c.ServeStale }),
		help: "Answer reads while cut off from the master."},
	{name: "replica-priority", alias: "slave-priority", initial: "100", kind: count, field: intField(func(c *Config) *int { return &c.Priority }),
		help: "Rank for promotion, lowest first. With 0 a replica is never promoted, and its master does not wait for it."},
	{name: "replica-announced", initial: "yes", kind: yesNo, field: boolField(func(c *Config) *bool { return &c.Announced }), help: "Let Sentinel list this replica."},
	{name: "replica-announce-ip", alias: "slave-announce-ip", kind: freeText, field: textField(func(c *Config) *string { return &c.AnnounceIP }),
		help: "Address to report to the master."},
	{name: "replica-announce-port", alias: "slave-announce-port", initial: "0", kind: tcpPort, field: intField(func(c *Config) *int { return &c.AnnouncePort }),
		help: "Port to report to the master."},
	{name: "replica-refuse-new-history", initial: "yes", kind: yesNo, field: boolField(func(c *Config) *bool { return &c.RefuseNewHistory }),
		help: "Keep a replica's data when its master comes back without that data, until the next REPLICAOF."},
	{name: "replica-step-timeout", initial: "1000", kind: count, field: intField(func(c *Config) *int64 { return &c.StepTimeoutMillis }),
		help: "Milliseconds that a reply waits for a replica that is in step; 0 makes replication asynchronous."},
	{name: "sync-replicas", initial: "0", kind: count, field: intField(func(c *Config) *int { return &c.SyncReplicas }),
		help: "Replicas that must have a write before it is acknowledged, however long that takes."},
	{name: "min-replicas-to-write", alias: "min-slaves-to-write", initial: "0", kind: count, field: intField(func(c *Config) *int { return &c.MinReplicas }),
		help: "Refuse writes with fewer healthy replicas than this."},
	{name: "min-replicas-max-lag", alias: "min-slaves-max-lag", initial: "10", kind: count, field: intField(func(c *Config) *int { return &c.MaxLagSeconds }),
		help: "Seconds of lag within which a replica is healthy."},
	{name: "repl-backlog-size", initial: "1048576", kind: size(1, math.MaxInt64).clamped(16<<10, math.MaxInt64),
		field: intField(func(c *Config) *int64 { return &c.BacklogBytes }), help: "Recent writes kept for replicas that reconnect."},
	{name: "repl-backlog-ttl", initial: "3600", kind: longCount, field: intField(func(c *Config) *int64 { return &c.BacklogSeconds }),
		help: "Seconds that a master keeps the backlog with no replica; 0 means for ever."},
	{name: "repl-ping-replica-period", alias: "repl-ping-slave-period", initial: "10", kind: integer(1, math.MaxInt32),
		field: intField(func(c *Config) *int64 { return &c.PingSeconds }), help: "Seconds between pings to replicas."},
	{name: "repl-timeout", initial: "60", kind: integer(1, math.MaxInt32), field: intField(func(c *Config) *int64 { return &c.TimeoutSeconds }),
		help: "Seconds of silence that break a replication link."},
	{name: "shutdown-timeout", initial: "10", kind: count, field: intField(func(c *Config) *int64 { return &c.ShutdownSeconds }),
		help: "Seconds that a shutdown waits for replicas to catch up."},
	{name: "propagation-error-behavior", initial: "ignore", kind: oneOf("ignore", "panic", "panic-on-replicas"),
		help: "Whether a command that fails ends the loading of the AOF, or the link to the master. On a read-only replica it always ends the link."},
}

// StopsAtFailedCommand reports whether a replay, of the AOF or of a master's stream, must end at a command that fails.
func (c *Config) StopsAtFailedCommand(fromMaster bool) bool {
	behaviour := c.Value("propagation-error-behavior")
	return behaviour == "panic" || behaviour == "panic-on-replicas" && fromMaster
}

var masterField = field{
	get: func(c *Config) string {
		if c.Master.Host == "" {
			return ""
		}
		return c.Master.Host + " " + strconv.Itoa(c.Master.Port)
	},
	set: func(c *Config, value string) {
		host, port, _ := strings.Cut(value, " ")
		c.Master.Host = host
		c.Master.Port, _ = strconv.Atoi(port)
	},
}
