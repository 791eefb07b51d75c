package config

import "math"

var listenSettings = []setting{
	{name: "port", initial: "6379", kind: tcpPort, field: intField(func(c *Config) *int { return &c.Port }),
		help: "TCP port to listen on; 0 turns TCP off."},
	{name: "bind", initial: "127.0.0.1 -::1", kind: addresses, field: bindField,
		help: "Addresses to listen on. One with a leading - is skipped if the machine lacks it. If none is given, a program that starts with a password listens on all."},
	{name: "tcp-backlog", initial: "511", kind: count, change: atStart, field: intField(func(c *Config) *int { return &c.TCPBacklog }),
		help: "Length of the queue of connections not yet accepted."},
	{name: "unixsocket", kind: freeText, change: atStart, field: textField(func(c *Config) *string { return &c.UnixSocket }),
		help: "Path of a Unix socket to listen on as well."},
	{name: "unixsocketperm", initial: "0", kind: permissions, change: atStart, field: socketPermField,
		help: "File mode of the Unix socket; 0 leaves it to the umask."},
	{name: "requirepass", kind: freeText, field: textField(func(c *Config) *string { return &c.RequirePass }),
		help: "Password that clients must give with AUTH or HELLO; empty asks for none."},
	{name: "protected-mode", initial: "yes", kind: yesNo, field: boolField(func(c *Config) *bool { return &c.ProtectedMode }),
		help: "Turn away clients from other machines while there is no password."},
}

var clientSettings = []setting{
	{name: "maxclients", initial: "10000", kind: integer(1, math.MaxUint32), field: intField(func(c *Config) *int { return &c.MaxClients }),
		help: "Most clients connected at once."},
	{name: "timeout", initial: "0", kind: count, field: intField(func(c *Config) *int { return &c.Timeout }),
		help: "Seconds of silence before a client is dropped; 0 means never."},
	{name: "tcp-keepalive", initial: "300", kind: count, field: intField(func(c *Config) *int { return &c.TCPKeepAlive }),
		help: "Seconds of silence before TCP probes a connection; 0 sends no probes."},
	{name: "proto-max-bulk-len", initial: "1073741824", kind: size(1<<20, math.MaxInt64),
		field: intField(func(c *Config) *int64 { return &c.ProtoMaxBulkLen }), help: "Largest argument or string value."},
	// Twice the largest value, so that a request that carries one still fits.
	{name: "client-query-buffer-limit", initial: "2147483648", kind: size(1<<20, math.MaxInt64),
		field: intField(func(c *Config) *int64 { return &c.ClientQueryBufferLimit }), help: "Most input held for one client before it is dropped."},
	{name: "client-output-buffer-limit", initial: "normal 0 0 0 slave 268435456 67108864 60 pubsub 33554432 8388608 60", kind: outputLimits, field: outputLimitsField,
		help: "Drop a normal, replica or pubsub client whose unsent replies reach the hard size, or stay over the soft size for that many seconds; a size of 0 is no limit."},
}

var serverSettings = []setting{
	{name: "dir", initial: ".", kind: directory, change: protected, field: textField(func(c *Config) *string { return &c.Dir }),
		help: "Directory for the server's files. It must exist."},
	{name: "databases", initial: "16", kind: integer(1, 1<<16), change: atStart, field: intField(func(c *Config) *int { return &c.Databases }),
		help: "Number of databases that SELECT can choose from."},
	{name: "notify-keyspace-events", kind: eventClasses, field: eventsField,
		help: "Which changes to keys are published, a letter for each class and channel; empty publishes none."},
	{name: "loglevel", initial: "notice", kind: oneOf(levelNames...), field: logLevelField,
		help: "Least serious kind of message to log."},
	{name: "event-loops", initial: "0", kind: integer(0, 1024), change: restated, field: intField(func(c *Config) *int { return &c.EventLoops }),
		help: "Number of loops that serve connections; 0 chooses from the number of cores."},
}
