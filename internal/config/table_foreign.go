package config

import "math"

// These tables let files and tools that were written for Valkey, or for other
// versions of Redis, keep working.

// valkeyNames maps Valkey's names to ours.
var valkeyNames = map[string]string{
	"primaryauth":                       "masterauth",
	"primaryuser":                       "masteruser",
	"commandlog-execution-slower-than":  "slowlog-log-slower-than",
	"commandlog-slow-execution-max-len": "slowlog-max-len",
}

// retiredDirectives tuned what Redis itself no longer has.
var retiredDirectives = []string{
	"glueoutputbuf", "hash-max-zipmap-entries", "hash-max-zipmap-value", "list-max-ziplist-entries", "list-max-ziplist-value",
	"lua-replicate-commands", "events-per-io-thread", "vm-max-memory", "vm-max-threads", "vm-page-size", "vm-pages", "vm-swap-file",
}

var unlistedSettings = []setting{
	{name: "io-threads-do-reads", initial: "no", kind: yesNo, change: atStart, help: "Let I/O threads read as well as write."},
	{name: "aof-disable-auto-gc", initial: "no", kind: yesNo, only: only("no"), help: "Keep the AOF's old parts after a rewrite."},
	{name: "key-load-delay", initial: "0", kind: integer(math.MinInt32, math.MaxInt32), help: "Microseconds to pause after loading a key, for tests."},
	{name: "rdb-key-save-delay", initial: "0", kind: integer(math.MinInt32, math.MaxInt32), help: "Microseconds to pause after saving a key, for tests."},
	{name: "loading-process-events-interval-bytes", initial: "524288", kind: size(1024, math.MaxInt32), help: "Bytes loaded between answers to clients."},
	{name: "repl-rdb-channel", initial: "yes", kind: yesNo, help: "Send a full sync over a second connection."},
	{name: "lazyexpire-nested-arbitrary-keys", initial: "yes", kind: yesNo, help: "Let SCAN and RANDOMKEY remove expired keys inside a transaction."},
	{name: "use-exit-on-panic", initial: "no", kind: yesNo, help: "Exit after a crash, rather than abort."},
	{name: "watchdog-period", initial: "0", kind: count, help: "Milliseconds of delay after which a stack trace is logged."},
}

var valkeyTuningSettings = []setting{
	{name: "active-defrag-cycle-us", initial: "500", kind: integer(0, 100000), help: "Microseconds in one step of defragmenting."},
	{name: "availability-zone", kind: freeText, help: "Zone to report to clients."},
	{name: "commandlog-request-larger-than", initial: "1048576", kind: integer(-1, math.MaxInt64), help: "Bytes that make a request large, for COMMANDLOG."},
	{name: "commandlog-large-request-max-len", initial: "128", kind: longCount, help: "Large requests to remember."},
	{name: "commandlog-reply-larger-than", initial: "1048576", kind: integer(-1, math.MaxInt64), help: "Bytes that make a reply large, for COMMANDLOG."},
	{name: "commandlog-large-reply-max-len", initial: "128", kind: longCount, help: "Large replies to remember."},
	{name: "debug-context", kind: freeText, help: "Text to add to a crash report."},
	{name: "dual-channel-replication-enabled", initial: "no", kind: yesNo, help: "Send a full sync over a second connection."},
	{name: "enable-debug-assert", initial: "no", kind: yesNo, change: atStart, help: "Run costly internal checks."},
	{name: "extended-redis-compatibility", initial: "no", kind: yesNo, help: "Call the server Redis in replies. Redpoll always does."},
	{name: "io-threads-always-active", initial: "no", kind: yesNo, help: "Keep I/O threads running when idle."},
	{name: "min-io-threads-avoid-copy-reply", initial: "7", kind: count, help: "I/O threads from which replies are not copied."},
	{name: "min-string-size-avoid-copy-reply", initial: "16384", kind: count, help: "Size from which a reply is not copied."},
	{name: "min-string-size-avoid-copy-reply-threaded", initial: "65536", kind: count, help: "The same, with I/O threads."},
	{name: "prefetch-batch-max-size", initial: "16", kind: integer(0, 128), help: "Commands whose keys are fetched together."},
	{name: "rdb-version-check", initial: "strict", kind: oneOf("strict", "relaxed"), help: "Whether to try a snapshot of an unknown version. Redpoll never does."},
}

var foreignFeatureSettings = []setting{
	{name: "gopher-enabled", initial: "no", kind: yesNo, only: only("no"), help: "Serve the Gopher protocol."},
	{name: "vm-enabled", initial: "no", kind: yesNo, change: atStart, only: only("no"), help: "Swap values to a file."},
	{name: "hash-seed", kind: freeText, change: atStart, only: only(""), help: "Seed that makes SCAN's order the same on every node."},
	{name: "import-mode", initial: "no", kind: yesNo, only: only("no"), help: "Hold off expiry and eviction during an import."},
	{name: "lua-enable-deprecated-api", alias: "lua-enable-insecure-api", initial: "no", kind: yesNo, only: only("no"),
		help: "Give scripts getfenv, setfenv and newproxy."},
	{name: "mptcp", initial: "no", kind: yesNo, change: atStart, only: only("no"), help: "Accept Multipath TCP."},
	{name: "repl-mptcp", initial: "no", kind: yesNo, change: atStart, only: only("no"), help: "Reach the master over Multipath TCP."},
	{name: "rdma-port", initial: "0", kind: tcpPort, only: only("0"), help: "Port for RDMA clients."},
	{name: "rdma-bind", kind: addresses, help: "Addresses for RDMA clients."},
	{name: "rdma-rx-size", initial: "1048576", kind: byteSize, help: "Size of an RDMA buffer."},
	{name: "rdma-completion-vector", initial: "-1", kind: integer(-1, 1024), help: "Completion vector for RDMA."},
	{name: "tls-auto-reload-interval", initial: "0", kind: count, only: only("0"), help: "Seconds between readings of the certificates. Use CONFIG SET."},
	{name: "unixsocketgroup", kind: freeText, change: atStart, only: only(""), help: "Group to own the Unix socket."},
	{name: "cluster-announce-client-ipv4", kind: freeText, help: "IPv4 address to advertise to clients."},
	{name: "cluster-announce-client-ipv6", kind: freeText, help: "IPv6 address to advertise to clients."},
	{name: "cluster-announce-client-port", initial: "0", kind: tcpPort, help: "Port to advertise to clients."},
	{name: "cluster-announce-client-tls-port", initial: "0", kind: tcpPort, help: "TLS port to advertise to clients."},
	{name: "cluster-blacklist-ttl", initial: "60", kind: longCount, help: "Seconds that a forgotten node stays out."},
	{name: "cluster-config-save-behavior", initial: "sync", kind: oneOf("sync", "best-effort"), help: "Whether a node stops if it cannot save its view."},
	{name: "cluster-databases", initial: "1", kind: integer(1, math.MaxInt32), change: atStart, help: "Databases in a cluster."},
	{name: "cluster-manual-failover-timeout", initial: "5000", kind: longCount, help: "Milliseconds allowed for a manual failover."},
	{name: "cluster-message-gossip-perc", initial: "10", kind: integer(1, 100), help: "Percentage of nodes that a message tells of."},
	{name: "cluster-ping-interval", initial: "0", kind: longCount, help: "Milliseconds between pings to other nodes."},
	{name: "cluster-slot-migration-log-max-len", initial: "1000", kind: longCount, help: "Moves of slots to remember."},
	{name: "slot-migration-max-failover-repl-bytes", initial: "0", kind: integer(-1, math.MaxInt64), help: "Lag at which a moving slot is handed over."},
}
