package config

import "math"

var encodingSettings = []setting{
	{name: "list-compress-depth", initial: "0", kind: count, help: "Blocks left uncompressed at each end of a list."},
	{name: "array-slice-size", initial: "4096", kind: sliceSize, help: "Elements in one slice of an array."},
	{name: "array-sparse-kmax", initial: "10", kind: integer(0, 256), help: "Population at which an array slice turns dense."},
	{name: "array-sparse-kmin", initial: "5", kind: integer(0, 256), help: "Population at which an array slice turns sparse."},
}

var upkeepSettings = []setting{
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
