package config

import "math"

var encodingSettings = []setting{
	{name: "list-compress-depth", initial: "0", kind: count, help: "Blocks left uncompressed at each end of a list."},
	{name: "array-slice-size", initial: "4096", kind: sliceSize, help: "Elements in one slice of an array."},
	{name: "array-sparse-kmax", initial: "10", kind: integer(0, 256), help: "Population at which an array slice turns dense."},
	{name: "array-sparse-kmin", initial: "5", kind: integer(0, 256), help: "Population at which an array slice turns sparse."},
}

var upkeepSettings = []setting{
	{name: "maxmemory-eviction-tenacity", initial: "10", kind: integer(0, 100), help: "How long eviction may hold clients up. Redpoll's always keeps pace with writes."},
	{name: "hz", initial: "10", kind: count.clamped(1, 500), help: "Rounds of background work a second."},
	{name: "dynamic-hz", initial: "yes", kind: yesNo, help: "Raise hz with the number of clients."},
	{name: "activerehashing", initial: "yes", kind: yesNo, help: "Resize hash tables in the background."},
	{name: "active-expire-effort", initial: "1", kind: integer(1, 10), help: "How hard to look for expired keys."},
	{name: "lazyfree-lazy-eviction", initial: "no", kind: yesNo, help: "Free evicted values in the background."},
	{name: "lazyfree-lazy-expire", initial: "no", kind: yesNo, help: "Free expired values in the background."},
	{name: "lazyfree-lazy-server-del", initial: "no", kind: yesNo, help: "Free replaced values in the background."},
	{name: "lazyfree-lazy-user-del", initial: "no", kind: yesNo, help: "Treat DEL as UNLINK."},
	{name: "lazyfree-lazy-user-flush", initial: "no", kind: yesNo, help: "Treat a plain flush as ASYNC."},
	{name: "replica-lazy-flush", alias: "slave-lazy-flush", initial: "no", kind: yesNo, help: "Free a replica's old data in the background."},
	{name: "activedefrag", initial: "no", kind: yesNo, help: "Move values to reduce fragmentation."},
	{name: "active-defrag-cycle-min", initial: "1", kind: integer(1, 99), help: "Least share of CPU for defragmenting, in percent."},
	{name: "active-defrag-cycle-max", initial: "25", kind: integer(1, 99), help: "Greatest share of CPU for defragmenting, in percent."},
	{name: "active-defrag-ignore-bytes", initial: "104857600", kind: size(1, math.MaxInt64), help: "Waste too small to defragment."},
	{name: "active-defrag-max-scan-fields", initial: "1000", kind: integer(1, math.MaxInt64),
		help: "Largest collection defragmented in one step."},
	{name: "active-defrag-threshold-lower", initial: "10", kind: integer(0, 1000), help: "Percentage of waste at which defragmenting starts."},
	{name: "active-defrag-threshold-upper", initial: "100", kind: integer(0, 1000), help: "Percentage of waste at which it works hardest."},
	{name: "jemalloc-bg-thread", initial: "yes", kind: yesNo, help: "Let jemalloc return pages on its own thread."},
}

var processSettings = []setting{
	{name: "io-threads", initial: "1", kind: integer(1, 128), change: atStart, help: "Threads for socket I/O; see event-loops."},
	{name: "lookahead", initial: "16", kind: integer(1, math.MaxInt32), help: "Pipelined commands parsed ahead of time."},
	{name: "max-new-connections-per-cycle", initial: "10", kind: integer(1, 1000), help: "Connections accepted in one round."},
	{name: "max-new-tls-connections-per-cycle", initial: "1", kind: integer(1, 1000), help: "TLS connections accepted in one round."},
	{name: "server-cpulist", alias: "server_cpulist", kind: freeText, change: atStart, help: "Cores for the main and I/O threads."},
	{name: "bio-cpulist", alias: "bio_cpulist", kind: freeText, change: atStart, help: "Cores for background threads."},
	{name: "aof-rewrite-cpulist", alias: "aof_rewrite_cpulist", kind: freeText, change: atStart,
		help: "Cores for the process that rewrites the AOF."},
	{name: "bgsave-cpulist", alias: "bgsave_cpulist", kind: freeText, change: atStart, help: "Cores for the process that saves a snapshot."},
	{name: "disable-thp", initial: "yes", kind: yesNo, change: atStart, help: "Opt out of transparent huge pages."},
	{name: "always-show-logo", initial: "no", kind: yesNo, change: atStart, help: "Print the logo even without a terminal."},
	{name: "set-proc-title", initial: "yes", kind: yesNo, change: atStart, help: "Rewrite the name that ps shows."},
	{name: "proc-title-template", initial: "{title} {listen-addr} {server-mode}", kind: titleTemplate,
		help: "Form of the name that ps shows."},
	{name: "crash-log-enabled", initial: "yes", kind: yesNo, help: "Write a report after a crash."},
	{name: "crash-memcheck-enabled", initial: "yes", kind: yesNo, help: "Test memory after a crash."},
	{name: "ignore-warnings", kind: freeText, help: "Start-up checks to pass over."},
	{name: "vset-force-single-threaded-execution", initial: "no", kind: yesNo, help: "Keep vector set commands on the main thread."},
}

var fileTuningSettings = []setting{
	{name: "rdbcompression", initial: "yes", kind: yesNo, help: "Compress strings in snapshots. Redpoll never does."},
	{name: "rdbchecksum", initial: "yes", kind: yesNo, change: atStart, help: "End each snapshot with a checksum. Redpoll always does."},
	{name: "rdb-del-sync-files", initial: "no", kind: yesNo, help: "Remove snapshots made only for replication."},
	{name: "rdb-save-incremental-fsync", initial: "yes", kind: yesNo, help: "Sync a snapshot piece by piece as it is written."},
	{name: "sanitize-dump-payload", initial: "no", kind: oneOf("no", "yes", "clients"), help: "Check loaded and restored values in depth. Redpoll always does."},
	{name: "no-appendfsync-on-rewrite", initial: "no", kind: yesNo, help: "Skip syncs while a save or rewrite runs. Redpoll never does."},
	{name: "aof-load-corrupt-tail-max-size", initial: "0", kind: longCount, help: "Most damaged bytes to drop from the end of an AOF. Use redpoll check --fix."},
	{name: "aof-rewrite-incremental-fsync", initial: "yes", kind: yesNo, help: "Sync a rewrite piece by piece as it is written."},
	{name: "aof-use-rdb-preamble", initial: "yes", kind: yesNo, help: "Write the AOF's base as a snapshot. Redpoll always does."},
}

var syncTuningSettings = []setting{
	{name: "replica-ignore-maxmemory", alias: "slave-ignore-maxmemory", initial: "yes", kind: yesNo, only: only("yes"), help: "Leave eviction to the master."},
	{name: "replica-ignore-disk-write-errors", initial: "no", kind: yesNo, help: "Keep following the master when the disk fails. Redpoll waits for the disk."},
	{name: "replica-full-sync-buffer-limit", initial: "0", kind: byteSize, help: "Most of the master's stream held during a full sync."},
	{name: "repl-disable-tcp-nodelay", initial: "no", kind: yesNo, help: "Let TCP gather small packets to replicas."},
	{name: "repl-diskless-load", initial: "disabled", kind: oneOf("disabled", "on-empty-db", "swapdb", "flushdb"),
		help: "When to load a full sync straight from the socket. Redpoll never does."},
	{name: "repl-diskless-sync", initial: "yes", kind: yesNo, help: "Send a full sync without writing a file. Redpoll never does."},
	{name: "repl-diskless-sync-delay", initial: "5", kind: count, help: "Seconds to wait for more replicas before a full sync."},
	{name: "repl-diskless-sync-max-replicas", initial: "0", kind: count, help: "Number of replicas that ends that wait early."},
}

var tlsTuningSettings = []setting{
	{name: "tls-dh-params-file", kind: freeText, help: "Parameters for Diffie-Hellman. Redpoll exchanges keys only on elliptic curves."},
	{name: "tls-prefer-server-ciphers", initial: "no", kind: yesNo, help: "Let the server choose among the allowed ciphers. Redpoll always does."},
	{name: "tls-session-cache-size", initial: "20480", kind: count, help: "TLS sessions that the server keeps. Redpoll's clients keep their own, as tickets."},
}
