package replication

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Status passes add the lines of INFO's replication section.
func (n *Node) Status(add func(name, value string)) {
	number := func(name string, x int64) { add(name, strconv.FormatInt(x, 10)) }
	cfg := n.engine.Config()
	if cfg.Master.Host == "" {
		add("role", "master")
	} else {
		n.linkStatus(add, number)
	}
	number("connected_slaves", int64(len(n.replicas)))
	if cfg.MinReplicas > 0 && cfg.MaxLagSeconds > 0 {
		number("min_slaves_good_slaves", int64(n.healthy()))
	}
	var inStep int64
	for i, r := range n.replicas {
		state := [...]string{awaitingSnapshot: "wait_bgsave", receivingSnapshot: "send_bulk", online: "online"}[r.state]
		add("slave"+strconv.Itoa(i), fmt.Sprintf("ip=%s,port=%d,state=%s,offset=%d,lag=%d,in_step=%d",
			r.host, r.port, state, r.acked, n.lagSeconds(r), digit(r.inStep())))
		inStep += digit(r.inStep())
	}
	number("replicas_in_step", inStep)
	failover, formerEnd, firstByte := "no-failover", int64(-1), int64(0)
	if n.failover != nil {
		failover = map[bool]string{true: "waiting-for-sync", false: "failover-in-progress"}[n.leading]
	}
	if n.formerID != "" {
		formerEnd = n.formerEnd + 1
	}
	if n.streaming {
		firstByte = n.backlog.start + 1
	}
	add("master_failover_state", failover)
	add("master_replid", n.id)
	add("master_replid2", cmp.Or(n.formerID, strings.Repeat("0", 40)))
	number("master_repl_offset", n.backlog.end)
	number("second_repl_offset", formerEnd)
	number("repl_backlog_active", digit(n.streaming))
	number("repl_backlog_size", cfg.BacklogBytes)
	number("repl_backlog_first_byte_offset", firstByte)
	number("repl_backlog_histlen", n.backlog.end-n.backlog.start)
	add("history_id", n.history)
}

func (n *Node) linkStatus(add func(name, value string), number func(string, int64)) {
	cfg, l := n.engine.Config(), cmp.Or(n.link, &link{})
	secondsSince := func(t time.Time, known bool) int64 {
		if !known || t.IsZero() {
			return -1
		}
		return int64(n.engine.Now().Sub(t).Seconds())
	}
	add("role", "slave")
	add("master_host", cfg.Master.Host)
	number("master_port", int64(cfg.Master.Port))
	add("master_link_status", map[bool]string{true: "up", false: "down"}[l.isUp()])
	number("master_last_io_seconds_ago", secondsSince(l.heard, l.isUp()))
	number("master_sync_in_progress", digit(l.state == linkSyncing))
	number("slave_read_repl_offset", n.backlog.end)
	number("slave_repl_offset", n.backlog.end)
	if l.state == linkSyncing {
		number("master_sync_total_bytes", l.received.total)
		number("master_sync_read_bytes", l.received.done)
	}
	if !l.isUp() {
		number("master_link_down_since_seconds", secondsSince(l.downSince, true))
	}
	if l.problem != "" {
		add("master_link_error", l.problem)
	}
	number("slave_priority", int64(cfg.Priority))
	number("slave_read_only", digit(cfg.ReadOnly))
	number("replica_announced", digit(cfg.Announced))
}

// SyncCounts returns how many full syncs were served, and how many partial ones were served and refused.
func (n *Node) SyncCounts() (full, partial, refused int64) {
	return n.stats.full, n.stats.partial, n.stats.refused
}

func digit(set bool) int64 {
	if set {
		return 1
	}
	return 0
}
