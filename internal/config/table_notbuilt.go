package config

import "math"

var clusterSettings = []setting{
	{name: "cluster-enabled", initial: "no", kind: yesNo, change: atStart, only: only("no"), help: "Run as a node of a cluster."},
	{name: "cluster-config-file", initial: "nodes.conf", kind: freeText, change: atStart,
		help: "File that holds the node's view of the cluster."},
	{name: "cluster-port", initial: "0", kind: tcpPort, change: atStart, help: "Port for traffic between nodes."},
	{name: "cluster-node-timeout", initial: "15000", kind: longCount, help: "Milliseconds of silence before a node is suspect."},
	{name: "cluster-require-full-coverage", initial: "yes", kind: yesNo, help: "Stop serving when a slot has no owner."},
	{name: "cluster-allow-reads-when-down", initial: "no", kind: yesNo, help: "Answer reads while the cluster is down."},
	{name: "cluster-allow-pubsubshard-when-down", initial: "yes", kind: yesNo, help: "Serve shard channels while the cluster is down."},
	{name: "cluster-allow-replica-migration", initial: "yes", kind: yesNo, help: "Let replicas move to a master that has none."},
	{name: "cluster-migration-barrier", initial: "1", kind: count, help: "Replicas that a master keeps when one moves away."},
	{name: "cluster-replica-no-failover", alias: "cluster-slave-no-failover", initial: "no", kind: yesNo,
		help: "Never promote this replica automatically."},
	{name: "cluster-replica-validity-factor", alias: "cluster-slave-validity-factor", initial: "10", kind: count,
		help: "Staleness, in node timeouts, that bars promotion."},
	{name: "cluster-announce-ip", kind: freeText, help: "Address to advertise."},
	{name: "cluster-announce-hostname", kind: freeText, help: "Host name to advertise."},
	{name: "cluster-announce-human-nodename", kind: freeText, help: "Name of this node in logs."},
	{name: "cluster-announce-port", initial: "0", kind: tcpPort, help: "Client port to advertise."},
	{name: "cluster-announce-tls-port", initial: "0", kind: tcpPort, help: "TLS port to advertise."},
	{name: "cluster-announce-bus-port", initial: "0", kind: tcpPort, help: "Node-to-node port to advertise."},
	{name: "cluster-preferred-endpoint-type", initial: "ip", kind: oneOf("ip", "hostname", "unknown-endpoint"),
		help: "How redirections name a node."},
	{name: "cluster-link-sendbuf-limit", initial: "0", kind: size(0, math.MaxUint64), help: "Most unsent bytes for another node."},
	{name: "cluster-slot-migration-handoff-max-lag-bytes", initial: "1048576", kind: byteSize,
		help: "Lag at which a moving slot is handed over."},
	{name: "cluster-slot-migration-write-pause-timeout", initial: "10000", kind: longCount,
		help: "Milliseconds that writes may pause for a handover."},
	{name: "cluster-slot-stats-enabled", initial: "no", kind: slotStatistics, help: "Figures to keep for each slot."},
	{name: "cluster-compatibility-sample-ratio", initial: "0", kind: integer(0, 100),
		help: "Percentage of commands checked for keys in different slots."},
}

var featureSettings = []setting{
	{name: "key-memory-histograms", initial: "no", kind: yesNo, only: only("no"), help: "Keep histograms of memory per key."},
	{name: "aof-timestamp-enabled", initial: "no", kind: yesNo, only: only("no"), help: "Note the time in the AOF."},
	{name: "locale-collate", kind: freeText, only: only("", "C", "C.UTF-8", "POSIX"), help: "Locale for ordering text. Redpoll orders by bytes."},
}
